package replay

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

const (
	// endless is more frames or bytes than any file has, yet few enough to add and scale without overflow.
	endless = 1 << 53

	maxSegments = 1 << 20
)

var errNoSamples = errors.New("the file holds no samples: check that it was recorded and copied whole")

// A description is all that the reader needs to know of a recording.
type description struct {
	options Options

	name, kind      string
	stored          *SampleType
	layout          dsp.Layout // as delivered
	planar          bool       // each piece of a segment holds one channel after another
	rate, frequency float64    // 0 if unknown
	incoherent      bool       // its channels are receivers that have yet to be aligned

	files    []string // all that the recording is made of, headers included
	path     string   // of the file whose samples are being added
	pipe     bool     // it can be read only once, and its last segment is endless
	segments []segment
	first    int64 // the index at which to begin
	period   int64 // the index at which to go back to 0; 0 to play once
}

// A segment is consecutive frames that lie in one file, in evenly spaced pieces of one length, but for the last. So a
// file that is cut up by a million headers takes no more memory than a plain one. Segments are in order and never empty.
type segment struct {
	path           string
	offset, stride int64 // bytes: into the file, and from one piece to the next
	start          int64 // index in the stream
	frames, piece  int64 // in all, and in a piece
}

func (s *segment) end() int64 { return s.start + s.frames }

// locate returns where the piece that holds a frame of the stream begins in the file, and the frame's place in it.
func (s *segment) locate(index int64) (offset, frame int64) {
	return s.offset + (index-s.start)/s.piece*s.stride, (index - s.start) % s.piece
}

// frameSize returns the bytes that a frame takes in the file.
func (d *description) frameSize() int64 { return int64(d.stored.size * d.layout.Channels) }

// end returns the index after the recording's last frame.
func (d *description) end() int64 { return d.segments[len(d.segments)-1].end() }

// setLayout takes what a header says, unless the options override it, and checks it before anything is sized by it.
// The type is nil, or the channels are 0, if the header has nothing of use.
func (d *description) setLayout(stored *SampleType, channels int64) error {
	if wanted := int64(d.options.Channels); wanted != 0 && wanted != channels {
		if d.planar {
			return fmt.Errorf("its %d channels lie one after another, so --channels cannot make %d of them: leave it out", channels, wanted)
		}
		channels = wanted
	}
	if d.stored = cmp.Or(d.options.Format, stored); d.stored == nil {
		return errors.New("the sample type is unknown: give it with --format, such as cu8, cs16 or cf32")
	}
	if channels < 1 || channels > dsp.MaxChannels {
		return fmt.Errorf("%d channels, but unmix takes 1 to %d: check the header, or give --channels", channels, dsp.MaxChannels)
	}
	d.layout = dsp.Layout{Format: d.stored.format, Channels: int(channels)}
	return nil
}

// add appends the whole frames between two bytes of the file, the first of which has the index start.
func (d *description) add(from, to, start int64) error {
	frames := (to - from) / d.frameSize()
	s := segment{path: d.path, offset: from, start: start, frames: frames, piece: frames}
	switch n := len(d.segments); {
	case frames <= 0, n > 0 && d.extend(&d.segments[n-1], s):
	case n == maxSegments:
		return fmt.Errorf("the samples lie in more than %d uneven stretches: cut the recording up", maxSegments)
	default:
		d.segments = append(d.segments, s)
	}
	return nil
}

// extend adds one piece to a segment if it can, and reports whether it did.
func (d *description) extend(last *segment, s segment) bool {
	pieces, distance := last.frames/last.piece, s.offset-last.offset
	switch {
	case last.path != s.path || last.end() != s.start || last.frames%last.piece != 0:
		return false
	case pieces == 1 && !d.planar && distance == last.piece*d.frameSize():
		last.piece += s.frames
	case s.frames > last.piece || d.planar && s.frames != last.piece:
		return false
	case pieces == 1:
		last.stride = distance
	case distance != pieces*last.stride:
		return false
	}
	last.frames += s.frames
	return true
}

// settle applies the options, checks what every format must satisfy, and counts frames from the first.
func (d *description) settle() error {
	o := d.options
	d.rate, d.frequency = cmp.Or(o.Rate, d.rate), cmp.Or(o.Frequency, d.frequency)
	switch {
	case d.rate != 0 && !(d.rate >= 1 && d.rate < endless):
		return fmt.Errorf("%g is no sample rate: give the right one with --rate", d.rate)
	case !(math.Abs(d.frequency) < endless):
		return fmt.Errorf("%g is no frequency: give the right one with --frequency", d.frequency)
	case o.Start > 0 && d.rate == 0:
		return errNoRate
	}
	origin := d.segments[0].start
	for i := range d.segments {
		d.segments[i].start -= origin
	}
	d.first = int64(min(math.Round(max(o.Start, 0).Seconds()*d.rate), endless))
	if d.first >= d.end() {
		return fmt.Errorf("--start %v is past the end: the recording lasts %v, so start earlier", o.Start, d.length())
	}
	return nil
}

// length returns how long the whole recording lasts, or 0 if that is unknown.
func (d *description) length() time.Duration {
	if d.pipe || d.rate == 0 {
		return 0
	}
	return time.Duration(min(math.Round(float64(d.end())/d.rate*float64(time.Second)), 1<<62))
}

func (d *description) info() hw.Info {
	info := hw.Info{
		Name: d.name, Kind: d.kind, Layout: d.layout, Stored: d.stored.String(),
		Rate: d.rate, Frequency: d.frequency, Length: d.length(), Coherent: !d.incoherent,
	}
	if !d.pipe && d.period == 0 {
		for _, s := range d.segments {
			info.Samples += max(s.end()-max(s.start, d.first), 0)
		}
	}
	return info
}
