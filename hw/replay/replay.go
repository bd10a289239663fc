// Package replay plays recordings, and standard input, each as a hw.Source.
//
// A file format only parses its header into a description: what the samples are, and at which bytes they lie. One
// reader serves them all.
package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// Options say how to play.
type Options struct {
	Rate      float64 // frames a second; unless 0, it overrides the files
	Frequency float64 // Hz at the centre; likewise
	Live      bool    // play at the recording's own pace rather than flat out
	Loop      bool    // begin again at the end of the shortest, with indices that keep growing

	// What standard input holds, having no header to say so:
	Format   *dsp.Format
	Channels int
}

// Open returns a source for each recording, and the headers and samples that they are read from, which no output may
// replace. An error is one line that names the file and the cause.
//
// Blocks may point into read-only maps of the file: writing to one is fatal.
func Open(paths []string, o Options) (sources []hw.Source, files []string, err error) {
	parts, err := describeAll(paths, o)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range parts {
		source, err := d.open(o)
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
	shortest := int64(endless)
	for i, path := range paths {
		if path == Stdin && slices.Contains(paths[:i], Stdin) {
			return nil, errors.New("standard input can be read only once: name it once, with --channels for all that it holds")
		}
		d, err := describe(path, o)
		if err != nil {
			return nil, err
		}
		parts, shortest = append(parts, d), min(shortest, d.segments[len(d.segments)-1].end())
	}
	if o.Loop {
		for _, d := range parts {
			d.period = shortest
		}
	}
	return parts, nil
}

// describe finds the format of a recording and parses its header.
func describe(path string, o Options) (*description, error) {
	parse := describeSigMF
	if path == Stdin {
		parse = describeStdin
	}
	d, err := parse(path, o)
	if err != nil {
		return nil, plain(err)
	}
	return d, d.settle(o)
}

func (d *description) open(o Options) (hw.Source, error) {
	switch {
	case d.rate == 0:
		return nil, fmt.Errorf("%s: the sample rate is not recorded: give it with --rate", d.name)
	case o.Loop && d.pipe:
		return nil, fmt.Errorf("%s: a pipe cannot be looped", d.name)
	}
	r, err := newReader(d, !o.Live)
	switch {
	case err != nil:
		return nil, err
	case !o.Live:
		return r, nil
	case d.pipe:
		return hw.Capped(r), nil
	default:
		return hw.Paced(r), nil
	}
}

// plain drops the name of the system call from an error about a file.
func plain(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", e.Path, e.Err)
	}
	return err
}
