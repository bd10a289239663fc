// Package sink holds the places that separated lanes go to.
package sink

import (
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/term"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// Pipe writes lanes as a bare stream of CF32 samples. Such a stream cannot mark a gap, so its two sides simply meet.
type Pipe struct {
	w    io.Writer
	only int
	lane laneBuffer
}

// PipeOptions configure a Pipe.
type PipeOptions struct {
	Only   int      // the one lane to write, from 1; 0 for all, interleaved
	Inputs []string // files that must not be written to
}

// NewPipe returns a Pipe to w, which must be neither a terminal nor an input. It never closes w.
func NewPipe(w io.Writer, o PipeOptions) (*Pipe, error) {
	if file, ok := w.(*os.File); ok {
		if term.IsTerminal(int(file.Fd())) {
			return nil, errors.New("samples would garble the terminal: pipe them into a program, or give -o a folder")
		}
		if info, err := file.Stat(); err == nil {
			if err := Protect(o.Inputs, info); err != nil {
				return nil, err
			}
		}
	}
	return &Pipe{w: w, only: o.Only}, nil
}

// Write sends a block on. It returns stream.ErrEnough once the reader has closed the pipe.
func (p *Pipe) Write(lanes *dsp.Block, _ []ica.Span) error {
	data := lanes.Data
	if p.only > 0 {
		data = p.lane.take(lanes, p.only-1)
	}
	_, err := p.w.Write(data)
	const noData = syscall.Errno(232) // ERROR_NO_DATA, Windows' word for EPIPE
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && errors.Is(err, noData) {
		return stream.ErrEnough
	}
	return err
}

// Close does nothing, since nothing is held back.
func (*Pipe) Close() error { return nil }

// laneBuffer is room for one lane of a block.
type laneBuffer []byte

// take returns a lane's samples, which are valid until the next call.
func (buf *laneBuffer) take(lanes *dsp.Block, lane int) []byte {
	if lanes.Layout.Channels == 1 {
		return lanes.Data
	}
	size := lanes.Len() * dsp.CF32.Size()
	*buf = slices.Grow((*buf)[:0], size)[:size]
	lanes.Channel(*buf, lane)
	return *buf
}
