package stream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
)

// Runner is a Pipeline or a Scan.
type Runner interface {
	Run(context.Context, ...Sink) error
	Info() hw.Info
	Method() ica.Method
	Lanes() int
	Counts() Counts
	Alignment() *align.Status
	Filtering() *Filtering
	Snapshot() *State
	Freeze(bool)
}

// engine is what every Runner does alike: it reads the source, runs the stages, and says how they stand.
type engine struct {
	source  hw.Source
	info    hw.Info
	method  ica.Method
	lanes   int
	timing  timing
	monitor *monitor
	grace   time.Duration
	overdue chan struct{} // closed when the grace has run out
}

func newEngine(source hw.Source, o Options, lanes int, t timing) engine {
	info := source.Info()
	return engine{
		source: source, info: info, method: o.Method, lanes: lanes, timing: t, grace: o.Grace, overdue: make(chan struct{}),
		monitor: newMonitor(source, State{Source: info, Lanes: lanes, LookAhead: t.lookAhead}),
	}
}

func (e *engine) isOverdue() bool {
	select {
	case <-e.overdue:
		return true
	default:
		return false
	}
}

// Info describes the source.
func (e *engine) Info() hw.Info { return e.info }

// Method returns the method that separates.
func (e *engine) Method() ica.Method { return e.method }

// Lanes returns the number of outputs.
func (e *engine) Lanes() int { return e.lanes }

// Counts returns the tally of frames so far. Any goroutine may call it at any time.
func (e *engine) Counts() Counts { return e.monitor.current().Counts }

// Alignment returns how the source's receivers stand, or nil if they are not being aligned.
func (e *engine) Alignment() *align.Status { return e.monitor.current().Alignment }

// Filtering returns what has been done to the source before separation, or nil if nothing has.
func (e *engine) Filtering() *Filtering { return e.monitor.current().Filtering }

// Snapshot returns the present state, without waiting for the stream. Any goroutine may call it at any time.
//
// Samples are copied only on demand: each call returns the latest Excerpt and asks for another, so the first has none. A
// Scan never has one.
func (e *engine) Snapshot() *State { return e.monitor.snapshot() }

// Freeze holds the weights as they are, or lets them learn again. Any goroutine may call it at any time.
func (e *engine) Freeze(frozen bool) { e.monitor.frozen.Store(frozen) }

// inlet is what the stages of a run are given.
type inlet struct {
	blocks <-chan *dsp.Block // from the source; closed after the last
	failed <-chan struct{}   // closed when a stage has failed
}

// drive runs each stage on a goroutine until all have ended, then calls release and closes the sinks.
func (e *engine) drive(ctx context.Context, sinks []Sink, release func(), stages ...func(inlet) error) error {
	group, failed := errgroup.WithContext(context.WithoutCancel(ctx))
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	blocks := make(chan *dsp.Block, e.timing.queue)
	if e.grace > 0 {
		defer context.AfterFunc(ctx, func() { time.AfterFunc(e.grace, func() { close(e.overdue) }) })()
	}

	var readErr error // kept from the group, so that the later stages drain
	group.Go(func() error {
		readErr = guard(e.info.Name, func() error { return e.read(reading, blocks, failed.Done()) })
		return nil
	})
	for _, stage := range stages {
		group.Go(func() error {
			err := guard(e.info.Name, func() error { return stage(inlet{blocks, failed.Done()}) })
			if err != nil {
				stopReading()
			}
			return err
		})
	}
	err := cmp.Or(group.Wait(), readErr)
	for b := range blocks {
		b.Release()
	}
	release()
	if e.isOverdue() {
		e.monitor.dropRest()
		err = cmp.Or(err, ctx.Err())
	}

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

// read queues the source's blocks until it ends, fails or is cancelled.
func (e *engine) read(ctx context.Context, blocks chan<- *dsp.Block, failed <-chan struct{}) error {
	defer close(blocks)
	var next int64
	for ctx.Err() == nil {
		b, err := e.source.Read(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		drop := e.info.Live && len(blocks) == cap(blocks) // only this goroutine sends
		e.monitor.received(b, b.Start-next, drop)
		next = b.End()
		if drop {
			b.Release()
			continue
		}
		select {
		case blocks <- b:
		case <-failed:
			b.Release()
			return nil
		}
	}
	return ctx.Err()
}
