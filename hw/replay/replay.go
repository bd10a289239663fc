// Package replay plays recordings as a hw.Source.
//
// A file format only parses its header into a description: what the samples are, and at which bytes they lie. One
// reader serves them all.
package replay

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/unmix-sdr/unmix/hw"
)

// Options say how to play.
type Options struct {
	Rate      float64 // frames a second; unless 0, it overrides the files
	Frequency float64 // Hz at the centre; likewise
	Live      bool    // play at the recording's own pace rather than flat out
	Loop      bool    // begin again at the end, with indices that keep growing
}

// Recording is an open source, and the files that it is read from.
type Recording struct {
	hw.Divisible
	Files []string // headers and samples, which no output may replace
}

// Open plays one recording, or several as the channels of one array, in order. An error is one line that names the
// file and the cause.
//
// Blocks may point into read-only maps of the file: writing to one is fatal.
func Open(paths []string, o Options) (*Recording, error) {
	a, err := describeArray(paths, o)
	if err != nil {
		return nil, err
	}
	if a.info.Rate == 0 {
		return nil, fmt.Errorf("%s: the sample rate is not recorded: give it with --rate", a.info.Name)
	}
	if o.Loop {
		if a.info.Samples == 0 {
			return nil, fmt.Errorf("%s: a pipe cannot be looped", a.info.Name)
		}
		a.info.Samples = 0
	}
	src, err := a.open(o)
	if err != nil {
		return nil, plain(err)
	}
	if o.Live {
		src = hw.Paced(src)
	}
	r := &Recording{Divisible: src}
	for _, d := range a.parts {
		r.Files = append(r.Files, d.files...)
	}
	return r, nil
}

// Describe returns what Open would play, without reading a sample. The rate is 0 if unknown.
func Describe(paths []string, o Options) (hw.Info, error) {
	a, err := describeArray(paths, o)
	return a.info, err
}

// describe finds the format of a recording and parses its header.
func describe(path string, o Options) (*description, error) {
	d, err := describeSigMF(path, o)
	if err != nil {
		return nil, plain(err)
	}
	return d, d.settle(o)
}

// plain drops the name of the system call from an error about a file.
func plain(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", e.Path, e.Err)
	}
	return err
}
