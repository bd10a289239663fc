// Package stream runs a source through the separator into sinks, on goroutines joined by bounded channels:
//
//	read ─▶ learn ─▶ apply (one for each core) ─▶ sinks, in order
//
// A Scan does the same for each occupied channel of the band.
//
// A recording waits for its sinks and loses nothing. A live source never waits: when the queue behind it is full, whole
// blocks are dropped and counted, and the sinks see a gap.
package stream

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
)

// Sink takes the separated stream. Its methods are called one at a time, though not always from one goroutine.
type Sink interface {
	// Write takes the next CF32 block of the lanes, and the stations that are on them. A jump in Start is a gap. The
	// block and the slice of spans are lent for the call only.
	Write(lanes *dsp.Block, spans []ica.Span) error

	// Close finishes what was written.
	Close() error
}

// ErrEnough is what a Sink's Write returns to end the run early, but well: its reader has all that it wants.
var ErrEnough = errors.New("the reader of the output has gone")

// Options configure a Pipeline. The zero value is right for most uses.
type Options struct {
	Lanes  int        // outputs; 0 for as many as the source has channels
	Method ica.Method // the zero value is automatic, and best

	// Latency bounds the time for which a frame waits for later ones. If 0, it is 100 ms for a live source, and whatever
	// serves a recording best. A source that is not a hw.Divisible must keep its blocks to a sixteenth of it.
	Latency time.Duration

	// Grace bounds the time for which a run that is cancelled goes on separating what it has read. The rest counts as
	// dropped. If 0, there is no bound.
	Grace time.Duration
}

// Pipeline separates one source. It runs once.
type Pipeline struct {
	engine
	learner *ica.Learner
}

// New prepares a pipeline. The source remains the caller's, to close after Run.
func New(source hw.Source, o Options) (*Pipeline, error) {
	channels := source.Info().Layout.Channels
	t, err := fitLatency(source, o.Latency)
	if err != nil {
		return nil, err
	}
	t.lookAhead = min(t.lookAhead, ica.DefaultLookAhead)
	e := newEngine(source, o, cmp.Or(o.Lanes, channels), t)
	options := ica.Options{Channels: channels, Lanes: e.lanes, LookAhead: t.lookAhead, Method: o.Method, Abandon: e.overdue}
	if f := e.Filtering(); f != nil && f.Bandwidth > 0 {
		options.Bandwidth = min(f.Bandwidth/e.info.Rate, 1)
	}
	if runtime.GOMAXPROCS(0) > 1 {
		options.Pair = newHelper(source.Info().Live).pair
	}
	learner, err := ica.NewLearner(options)
	if err != nil {
		return nil, err
	}
	return &Pipeline{e, learner}, nil
}

// Run separates the source into the sinks until it ends, closes the sinks, and returns the first error.
//
// If the source fails or the context is cancelled, what was read still reaches the sinks, within the grace, before Run
// returns that error. Any other failure stops the stream at once.
func (p *Pipeline) Run(ctx context.Context, sinks ...Sink) error {
	workers := runtime.GOMAXPROCS(0)
	r := newRun(p, sinks, workers)
	return p.drive(ctx, sinks, r.release, append(slices.Repeat([]func(inlet) error{r.apply}, workers), r.learn)...)
}
