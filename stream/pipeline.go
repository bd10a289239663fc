// Package stream runs a source through the separator into sinks, on goroutines joined by bounded channels:
//
//	read ─▶ learn ─▶ apply (one for each core) ─▶ sinks, in order
//
// A recording waits for its sinks and loses nothing. A live source never waits: when the queue behind it is full, whole
// blocks are dropped and counted, and the sinks see a gap.
package stream

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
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
}

// Pipeline separates one source. It runs once.
type Pipeline struct {
	source  hw.Source
	info    hw.Info
	method  ica.Method
	learner *ica.Learner
	lanes   dsp.Layout
	queue   int // blocks between the source and the learner
	monitor *monitor
}

// New prepares a pipeline. The source remains the caller's, to close after Run.
func New(source hw.Source, o Options) (*Pipeline, error) {
	info := source.Info()
	t, err := fitLatency(source, o.Latency)
	if err != nil {
		return nil, err
	}
	learner, err := ica.NewLearner(ica.Options{Channels: info.Layout.Channels, Lanes: o.Lanes, LookAhead: t.lookAhead, Method: o.Method})
	if err != nil {
		return nil, err
	}
	return &Pipeline{
		source:  source,
		info:    info,
		method:  o.Method,
		learner: learner,
		lanes:   dsp.Layout{Format: dsp.CF32, Channels: learner.Lanes()},
		queue:   t.queue,
		monitor: newMonitor(source, State{Source: info, Lanes: learner.Lanes(), LookAhead: t.lookAhead}),
	}, nil
}

// Info describes the source.
func (p *Pipeline) Info() hw.Info { return p.info }

// Method returns the method that separates.
func (p *Pipeline) Method() ica.Method { return p.method }

// Lanes returns the number of outputs.
func (p *Pipeline) Lanes() int { return p.lanes.Channels }

// Counts returns the tally of frames so far. Any goroutine may call it at any time.
func (p *Pipeline) Counts() Counts { return p.monitor.current().Counts }

// Alignment returns how the source's receivers stand, or nil if they are not being aligned.
func (p *Pipeline) Alignment() *align.Status { return p.monitor.current().Alignment }

// Filtering returns what has been done to the source before separation, or nil if nothing has.
func (p *Pipeline) Filtering() *Filtering { return p.monitor.current().Filtering }

// Snapshot returns the present state, without waiting for the stream. Any goroutine may call it at any time.
//
// Samples are copied only on demand: each call returns the latest Excerpt and asks for another, so the first has none.
func (p *Pipeline) Snapshot() *State { return p.monitor.snapshot() }

// Run separates the source into the sinks until it ends, closes the sinks, and returns the first error.
//
// If the source fails or the context is cancelled, what was read still reaches the sinks before Run returns that error.
// Any other failure stops the stream at once.
func (p *Pipeline) Run(ctx context.Context, sinks ...Sink) error {
	workers := runtime.GOMAXPROCS(0)
	group, failed := errgroup.WithContext(context.WithoutCancel(ctx))
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	r := newRun(p, sinks, workers, failed.Done())
	start := func(stage func() error) {
		group.Go(func() error {
			err := guard(p.info.Name, stage)
			if err != nil {
				stopReading()
			}
			return err
		})
	}

	var readErr error // kept from the group, so that the later stages drain
	group.Go(func() error {
		readErr = guard(p.info.Name, func() error { return r.read(reading) })
		return nil
	})
	start(r.learn)
	for range workers {
		start(r.apply)
	}
	err := cmp.Or(group.Wait(), readErr)
	r.release()

	if errors.Is(err, ErrEnough) {
		err = nil
	}
	for _, sink := range sinks {
		// A file that could not be finished matters more than why the stream stopped early.
		if closeErr := sink.Close(); closeErr != nil && (err == nil || errors.Is(err, ctx.Err())) {
			err = closeErr
		}
	}
	return err
}
