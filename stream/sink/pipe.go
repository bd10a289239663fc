// Package sink holds the places that separated lanes go to.
package sink

import (
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/term"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/audio"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// Pipe writes lanes, interleaved, as a bare stream of samples or of audio. Such a stream cannot mark a gap, so its two
// sides simply meet.
type Pipe struct {
	encoder
	w      io.Writer
	only   int
	header []byte // that is yet to be sent
	lane   laneBuffer

	voices       []*audio.Demodulator // for each lane that is written; nil unless demodulating
	sound, mixed []float32            // a lane after another, and interleaved
}

// PipeOptions configure a Pipe.
type PipeOptions struct {
	Encoding
	Lanes  int
	Rate   float64  // frames a second
	Only   int      // the one lane to write, from 1; 0 for all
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
	p := &Pipe{w: w, only: o.Only}
	if p.Encoding = o.Encoding; o.Only > 0 {
		o.Lanes = 1
	}
	format := wavFormat{2 * o.Lanes, o.Rate}
	if o.Demod != "" {
		format = wavFormat{o.Lanes, audio.Rate}
		for range o.Lanes {
			p.voices = append(p.voices, audio.New(o.Demod, o.Rate))
		}
	}
	if o.WAV {
		p.header = format.appendHeader(nil, endless)
	}
	return p, nil
}

// Write sends a block on. It returns stream.ErrEnough once the reader has closed the pipe.
func (p *Pipe) Write(lanes *dsp.Block, spans []ica.Span) error {
	switch first := max(p.only-1, 0); {
	case p.voices != nil:
		p.sound = p.sound[:0]
		for i, voice := range p.voices {
			p.sound = p.demodulate(p.sound, voice, first+i, lanes.Start, p.lane.take(lanes, first+i), spans)
		}
		return p.sendSound()
	case p.only > 0:
		return p.send(p.encode(p.lane.take(lanes, first)))
	}
	return p.send(p.encode(lanes.Samples()))
}

// sendSound interleaves the lanes, which have all given as much, having all taken as much.
func (p *Pipe) sendSound() error {
	lanes, n := len(p.voices), len(p.sound)/len(p.voices)
	if n == 0 {
		return nil
	}
	vec.Transpose(vec.Dense(resize(&p.mixed, len(p.sound)), n, lanes), vec.Dense(p.sound, lanes, n))
	return p.send(p.pcm(p.mixed))
}

func (p *Pipe) send(data []byte) error {
	if p.header != nil {
		data, p.header = append(p.header, data...), nil
	}
	_, err := p.w.Write(data)
	const noData = syscall.Errno(232) // ERROR_NO_DATA, Windows' word for EPIPE
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && errors.Is(err, noData) {
		return stream.ErrEnough
	}
	return err
}

// Close sends the last of the audio, if anyone still reads it.
func (p *Pipe) Close() error {
	if p.voices == nil {
		return nil
	}
	p.sound = p.sound[:0]
	for _, voice := range p.voices {
		p.sound = voice.Flush(p.sound)
	}
	if err := p.sendSound(); !errors.Is(err, stream.ErrEnough) {
		return err
	}
	return nil
}
