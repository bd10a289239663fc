package replay

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/unmix-sdr/unmix/hw/kraken"
)

func isIQF(path string) bool { return extension(path) == ".iqf" }

// framesIn returns the .iqf files of a folder, which may be too many for a command line.
func framesIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // what is no folder has none
	for _, entry := range entries {
		if name := entry.Name(); isIQF(name) && name[0] != '.' {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// A run is a KrakenSDR's frames, which are being joined into one recording.
type run struct {
	*description
	good     kraken.Header // the latest usable frame
	index    uint32        // of the latest frame
	next     int64         // the index in the stream that the next frame would have
	unusable bool          // there was a frame of another kind
}

// describeFrames joins the .iqf files among the paths, in the order of their numbers.
func describeFrames(paths []string, o Options) (*description, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isIQF(path) })
	slices.SortFunc(paths, naturally)
	paths = slices.Compact(paths)
	r := &run{description: &description{options: o, name: paths[0], kind: "kraken", planar: true, files: paths}}
	if len(paths) > 1 {
		r.name += " to " + filepath.Base(paths[len(paths)-1])
	}
	for _, r.path = range paths {
		e, err := disk{}.find(r.path)
		if err != nil {
			return nil, err
		} else if e.pipe {
			return nil, fmt.Errorf("%s: frames cannot be read from a pipe: save them to a file", r.path)
		}
		if err := e.use(r.addFile); err != nil {
			return nil, about(r.path, err)
		}
	}
	if r.unusable && len(r.segments) == 0 {
		return nil, fmt.Errorf("%s: no samples, since no frame is calibrated data: record once the KrakenSDR is in sync", r.name)
	}
	return r.description, nil
}

// addFile adds the one or more frames of a file.
func (r *run) addFile(file *io.SectionReader) error {
	var data [kraken.HeaderSize]byte
	for at := int64(0); at < file.Size(); {
		_, err := file.ReadAt(data[:], at)
		if errors.Is(err, io.EOF) {
			warnCut(r.path)
			return nil
		} else if err != nil {
			return err
		}
		h, err := kraken.ParseHeader(&data)
		if errors.Is(err, kraken.ErrNoFrame) {
			return fmt.Errorf("there is no KrakenSDR frame at byte %d: cut the file there", at)
		} else if err != nil {
			return err
		}
		from := at + kraken.HeaderSize
		if at = from + int64(h.PayloadSize()); at > file.Size() {
			warnCut(r.path)
			h.Usable = false // its last channels are missing
		}
		if err := r.addFrame(&h, from, at); err != nil {
			return err
		}
	}
	return nil
}

// addFrame adds a usable frame's payload. Frames that are unusable, or were not recorded, leave a gap.
func (r *run) addFrame(h *kraken.Header, from, to int64) error {
	good, o := &r.good, r.options
	if step := int32(h.Index - r.index); step > 1 {
		r.skip(float64(step-1) * float64(good.Length))
	} else if step < 0 { // the server was restarted, and no one knows how long that took
		r.skip(float64(good.Length))
	}
	r.index = h.Index
	switch {
	case !h.Usable:
		r.skip(h.Span(good))
		r.unusable = true
		return nil
	case !good.Usable:
		r.rate, r.frequency = h.Rate, h.Frequency
		stored, _ := ParseSampleType(h.Layout.Format.String())
		if err := r.setLayout(stored, int64(h.Layout.Channels)); err != nil {
			return err
		}
	case h.Layout != good.Layout:
		return errors.New("the channels or the sample type change: name the frames of one run")
	case h.Rate != good.Rate && o.Rate == 0:
		return errors.New("the sample rate changes: name the frames of one run, or give --rate")
	case h.Frequency != good.Frequency && o.Frequency == 0:
		return errors.New("the frequency changes: name the frames of one run, or give --frequency to read it all as one band")
	case r.next >= endless:
		return errors.New("the frames are numbered too far apart: name those of one run")
	}
	*good = *h
	start := r.next
	r.next += (to - from) / r.frameSize()
	return r.add(from, to, start)
}

func (r *run) skip(frames float64) {
	r.next += int64(min(math.Round(frames), float64(max(endless-r.next, 0))))
}
