// Package replay plays recordings, and standard input, each as a hw.Source.
//
// A file format only parses its header into a description: what the samples are, and at which bytes they lie. One
// table of sample types and one reader serve them all.
package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// Options say how to play.
type Options struct {
	// Unless zero, these override what the files say.
	Rate      float64 // frames a second
	Frequency float64 // Hz at the centre
	Format    *SampleType
	Channels  int // in each file

	// Start is how far into the recordings to begin, gaps included. The stream's frames count from 0 there. What is
	// skipped is not read, unless it is in a pipe.
	Start time.Duration

	Live bool // play at the recording's own pace rather than flat out
	Loop bool // at the end of the shortest, go back to the very beginning, with indices that keep growing
}

var errNoRate = errors.New("the sample rate is not recorded: give it with --rate")

// Open returns a source for each recording, and the headers and samples that they are read from, which no output may
// replace. A collection or an archive may hold several recordings, and all the .iqf files make one. An error is one
// line that names the file and the cause.
//
// Blocks may point into read-only maps of the file: writing to one is fatal.
func Open(paths []string, o Options) (sources []hw.Source, files []string, err error) {
	parts, err := describeAll(paths, o)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range parts {
		source, err := d.open()
		if err != nil {
			_ = hw.CloseAll(sources)
			return nil, nil, plain(err)
		}
		sources, files = append(sources, source), append(files, d.files...)
	}
	return sources, files, nil
}

// Describe returns what Open would play, without reading a sample. A rate is 0 if unknown.
func Describe(paths []string, o Options) (infos []hw.Info, err error) {
	parts, err := describeAll(paths, o)
	for _, d := range parts {
		infos = append(infos, d.info())
	}
	return infos, err
}

func describeAll(paths []string, o Options) (parts []*description, err error) {
	firstIQF := slices.IndexFunc(paths, isIQF)
	for i, path := range paths {
		var found []*description
		switch {
		case path == stdin && slices.Contains(paths[:i], stdin):
			return nil, errors.New("standard input can be read only once: name it once, with --channels for all that it holds")
		case path == stdin:
			found, err = one(describeStdin(o))
		case i == firstIQF:
			found, err = one(describeFrames(paths, o))
		case !isIQF(path):
			found, err = describe(path, o)
		}
		if err != nil {
			return nil, plain(err)
		}
		if parts = append(parts, found...); len(parts) > dsp.MaxChannels {
			return nil, fmt.Errorf("%s: makes more than %d channels, which is the most that unmix takes: name fewer inputs", path, dsp.MaxChannels)
		}
	}
	shortest := int64(endless)
	for _, d := range parts {
		if len(d.segments) == 0 {
			return nil, about(d.path, errNoSamples)
		}
		if err := d.settle(); err != nil {
			return nil, about(d.name, err)
		}
		shortest = min(shortest, d.end())
	}
	if o.Loop {
		for _, d := range parts {
			d.period = shortest
		}
	}
	return parts, nil
}

func one(d *description, err error) ([]*description, error) { return []*description{d}, err }

func (d *description) open() (hw.Source, error) {
	switch {
	case d.rate == 0:
		return nil, about(d.name, errNoRate)
	case d.options.Loop && d.pipe:
		return nil, fmt.Errorf("%s: a pipe cannot be looped: save it to a file, or leave out --loop", d.name)
	}
	r, err := newReader(d, !d.options.Live)
	switch {
	case err != nil:
		return nil, err
	case !d.options.Live:
		return r, nil
	case d.pipe:
		return hw.Capped(r), nil
	default:
		return hw.Paced(r), nil
	}
}

func warnCut(name string) {
	slog.Warn("the file is cut short, so it is read as far as it is whole", "file", name)
}

// about puts a file's name before an error, if there is one.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// plain drops the name of the system call from an error about a file.
func plain(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return about(e.Path, e.Err)
	}
	return err
}
