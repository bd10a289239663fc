// Package array makes one hw.Source of several receivers: aligned into a coherent array, or side by side as they come.
package array

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
)

// Mode says when to align.
type Mode int

// The modes.
const (
	Auto Mode = iota // unless the channels are those of one coherent source
	On               // always: of a single source, each channel is taken for a receiver
	Off              // never: the sources stand side by side, in their own sample type if they share one
)

// Options configure an Array. The zero value is right for separation.
type Options struct {
	Align    Mode
	Duration time.Duration // of the stream, gaps included; 0 for all of it
}

// end returns the frame at which to stop.
func (o Options) end(rate float64) int64 {
	if o.Duration <= 0 {
		return math.MaxInt64
	}
	return int64(min(max(math.Round(o.Duration.Seconds()*rate), 1), 1<<62))
}

// Array is the channels of its sources, in order. It is a hw.Divisible, a hw.Tuner and a hw.Aligned.
type Array struct {
	sources []hw.Source
	info    hw.Info
	joiner  joiner
	end     int64 // the frame at which to stop
	next    int64
}

// A joiner makes the blocks of an Array.
type joiner interface {
	// limit bounds the blocks, given the most frames that the user wants and that the sources deliver, and returns the bound.
	limit(wanted, delivered int) int
	read(ctx context.Context) (*dsp.Block, error)
	close()
}

// New joins sources, which it takes over: they are closed with the Array, or at once if there is an error.
func New(sources []hw.Source, o Options) (*Array, error) {
	a := &Array{sources: sources, joiner: single{sources[0]}}
	infos := make([]hw.Info, len(sources))
	for i, source := range sources {
		infos[i] = source.Info()
	}
	var err error
	if a.info, err = Describe(infos, o); err != nil {
		a.Close()
		return nil, err
	}
	switch {
	case a.info.Layout.Channels > 1 && (o.Align == On || o.Align == Auto && !a.info.Coherent):
		a.info.Layout.Format, a.info.Coherent = dsp.CF32, true
		a.joiner = newAligned(sources, a.info)
	case len(sources) > 1:
		a.joiner = newAbreast(sources, a.info.Layout)
	}
	a.end = o.end(a.info.Rate)
	return a, nil
}

// Info describes the joined stream.
func (a *Array) Info() hw.Info { return a.info }

// LimitBlocks shortens the blocks, and those of every source that allows it.
func (a *Array) LimitBlocks(frames int) int {
	most := 0
	for _, source := range a.sources {
		n := frames
		if divisible, ok := source.(hw.Divisible); ok {
			n = divisible.LimitBlocks(frames)
		}
		most = max(most, n)
	}
	return a.joiner.limit(frames, most)
}

// Read returns the next block. The stream ends, or fails, with the first source that does.
func (a *Array) Read(ctx context.Context) (*dsp.Block, error) {
	if a.next >= a.end {
		return nil, io.EOF
	}
	b, err := a.joiner.read(ctx)
	if err != nil {
		return nil, err
	}
	if a.next = b.End(); b.Start >= a.end {
		b.Release()
		return nil, io.EOF
	}
	b.Data = b.Frames(0, int(min(a.next, a.end)-b.Start))
	return b, nil
}

// Alignment returns how the receivers stand, or nil if they are not being aligned.
func (a *Array) Alignment() (status *align.Status, clipped int64) {
	if j, ok := a.joiner.(*aligned); ok {
		return j.alignment()
	}
	return nil, 0
}

// Tune retunes every source.
func (a *Array) Tune(hz float64) error {
	return a.eachTuner(func(t hw.Tuner, _ int) error { return t.Tune(hz) })
}

// SetGains sets one gain for all channels, or one for each.
func (a *Array) SetGains(dB []float64) error {
	if len(dB) == 1 {
		return a.eachTuner(func(t hw.Tuner, _ int) error { return t.SetGains(dB) })
	}
	if len(dB) != a.info.Layout.Channels {
		return fmt.Errorf("%d gains for %d channels: give one for all, or one for each", len(dB), a.info.Layout.Channels)
	}
	return a.eachTuner(func(t hw.Tuner, channels int) error {
		own := dB[:channels]
		dB = dB[channels:]
		return t.SetGains(own)
	})
}

// eachTuner changes all the sources, or none if any is not a tuner.
func (a *Array) eachTuner(change func(t hw.Tuner, channels int) error) error {
	if i := slices.IndexFunc(a.sources, func(s hw.Source) bool { _, ok := s.(hw.Tuner); return !ok }); i >= 0 {
		return fmt.Errorf("%s cannot be tuned from here: tune it at its source", a.sources[i].Info().Name)
	}
	for _, source := range a.sources {
		if err := change(source.(hw.Tuner), source.Info().Layout.Channels); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the sources.
func (a *Array) Close() error {
	a.joiner.close()
	return hw.CloseAll(a.sources)
}

// single passes on one source's blocks as they are.
type single struct{ source hw.Source }

func (single) limit(_, delivered int) int                     { return delivered }
func (s single) read(ctx context.Context) (*dsp.Block, error) { return s.source.Read(ctx) }
func (single) close()                                         {}
