package replay

import (
	"cmp"
	"fmt"
	"os"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// endless is more frames or bytes than any file has, yet few enough to add and scale without overflow.
const endless = 1 << 53

// A description is all that the reader needs to know of a recording.
type description struct {
	name, kind      string
	layout          dsp.Layout
	rate, frequency float64 // 0 if unknown
	incoherent      bool    // its channels are receivers that have yet to be aligned

	files    []string // all that the recording is made of, headers included
	path     string   // of the file that holds the samples
	pipe     bool     // it can be read only once, and its last segment is endless
	segments []segment
	period   int64 // the index at which it begins again; 0 to play once
}

// A segment is consecutive frames that lie together in the file. Segments are in order and never empty.
type segment struct {
	offset int64 // bytes into the file
	start  int64 // index in the stream
	frames int64
}

func (s segment) end() int64 { return s.start + s.frames }

// setLayout checks a header's channel count before anything is sized by it.
func (d *description) setLayout(format dsp.Format, channels int64) error {
	if channels < 1 || channels > dsp.MaxChannels {
		return fmt.Errorf("%s: %d channels, but unmix takes 1 to %d", d.name, channels, dsp.MaxChannels)
	}
	d.layout = dsp.Layout{Format: format, Channels: int(channels)}
	return nil
}

// setFile names the file that holds the samples, and returns its size.
func (d *description) setFile(path string) (size int64, err error) {
	stat, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if stat.IsDir() {
		return 0, fmt.Errorf("%s: is a folder, not a recording", path)
	}
	d.files = append(d.files, path)
	d.path, d.pipe = path, !stat.Mode().IsRegular()
	if d.pipe {
		return endless, nil
	}
	return stat.Size(), nil
}

// add appends the whole frames between two bytes of the file, the first of which has the index start.
func (d *description) add(from, to, start int64) {
	size := int64(d.layout.FrameSize())
	s := segment{offset: from, start: start, frames: (to - from) / size}
	if s.frames <= 0 {
		return
	}
	if n := len(d.segments); n > 0 {
		if last := &d.segments[n-1]; last.end() == start && last.offset+last.frames*size == from {
			last.frames += s.frames
			return
		}
	}
	d.segments = append(d.segments, s)
}

// settle applies the options, checks what every format must satisfy, and counts frames from the first.
func (d *description) settle(o Options) error {
	d.rate, d.frequency = cmp.Or(o.Rate, d.rate), cmp.Or(o.Frequency, d.frequency)
	if d.rate != 0 && !(d.rate >= 1 && d.rate < endless) {
		return fmt.Errorf("%s: %g is no sample rate: give the right one with --rate", d.name, d.rate)
	}
	if len(d.segments) == 0 {
		return noSamples(d.path)
	}
	first := d.segments[0].start
	for i := range d.segments {
		d.segments[i].start -= first
	}
	return nil
}

func noSamples(path string) error { return fmt.Errorf("%s: the file holds no samples", path) }

func (d *description) info() hw.Info {
	info := hw.Info{Name: d.name, Kind: d.kind, Layout: d.layout, Rate: d.rate, Frequency: d.frequency, Coherent: !d.incoherent}
	if !d.pipe && d.period == 0 {
		for _, s := range d.segments {
			info.Samples += s.frames
		}
	}
	return info
}
