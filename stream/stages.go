package stream

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
)

// The depths of the queues, in blocks.
const (
	readAhead          = 8  // between a recording and the learner
	leastLiveReadAhead = 64 // the same for a live source: the shorter its blocks, the more
	mostLiveReadAhead  = 4096
	jobsAhead          = 64 // between the learner and the workers: the learner decides a whole look-ahead at a time
	heldPerWorker      = 3  // applied but not yet written: few, so that they stay in cache
)

// job is a block on its way from the learner to the sinks.
type job struct {
	antennas, lanes *dsp.Block
	weights         ica.Weights
	flaws           ica.Flaws
	applied         bool // guarded by run.mu
}

// run holds what joins the stages of a running Pipeline.
type run struct {
	*Pipeline
	sinks []Sink

	vacant  chan *job     // for the learner to fill, always in the order of jobs
	decided chan *job     // for the workers
	permits chan struct{} // one for each block of lanes that may yet be made

	jobs []job // a ring

	mu      sync.Mutex
	oldest  int  // the job that the sinks get next
	writing bool // a worker is serving the sinks
}

func newRun(p *Pipeline, sinks []Sink, workers int) *run {
	held := heldPerWorker * workers
	jobs := jobsAhead + held
	r := &run{
		Pipeline: p,
		sinks:    sinks,
		vacant:   make(chan *job, jobs),
		decided:  make(chan *job, jobs),
		permits:  make(chan struct{}, held),
		jobs:     make([]job, jobs),
	}
	for i := range r.jobs {
		r.vacant <- &r.jobs[i]
	}
	for range held {
		r.permits <- struct{}{}
	}
	return r
}

// learn passes the blocks through the learner, and queues each with its weights.
func (r *run) learn(in inlet) error {
	defer close(r.decided)
	j := <-r.vacant
	for more := true; more; {
		var b *dsp.Block
		if b, more = <-in.blocks; more {
			r.learner.Freeze(r.monitor.frozen.Load())
			r.learner.Learn(b)
		} else {
			r.learner.Flush()
		}
		for j.antennas = r.learner.Next(&j.weights); j.antennas != nil; j.antennas = r.learner.Next(&j.weights) {
			r.decided <- j
			select {
			case j = <-r.vacant:
			case <-in.failed:
				return nil
			}
		}
	}
	return nil
}

// apply is a worker: it turns antennas into lanes, for whichever job is next.
func (r *run) apply(in inlet) error {
	var pool dsp.Pool // its own, so that a block stays in one core's cache
	for {
		// The permit comes first, or later jobs could take them all from the one that the sinks wait for.
		select {
		case <-r.permits:
		case <-in.failed:
			return nil
		}
		j, ok := <-r.decided
		if !ok {
			return nil
		}
		j.lanes = pool.Get(dsp.Layout{Format: dsp.CF32, Channels: r.lanes}, j.antennas.Start, j.antennas.Len())
		j.flaws = j.weights.Apply(j.lanes, j.antennas)
		for j = r.finish(j); j != nil; j = r.advance() {
			if err := r.write(j); err != nil {
				return err
			}
		}
		runtime.Gosched() // the learner goes first, or it would wait for the workers to run dry and then leave them idle
	}
}

// finish marks a job as applied. If the sinks are idle and its turn has come, the caller becomes their writer and gets
// the job back. Writing from the worker saves waking another goroutine, which can take longer than a block does.
func (r *run) finish(j *job) *job {
	r.mu.Lock()
	defer r.mu.Unlock()
	j.applied = true
	if r.writing {
		return nil
	}
	return r.claim()
}

// advance frees the job that was just written, and returns the next if it is applied.
func (r *run) advance() *job {
	r.mu.Lock()
	defer r.mu.Unlock()
	j := &r.jobs[r.oldest]
	j.applied = false
	r.vacant <- j
	r.permits <- struct{}{}
	r.oldest = (r.oldest + 1) % len(r.jobs)
	return r.claim()
}

func (r *run) claim() *job {
	j := &r.jobs[r.oldest]
	if r.writing = j.applied; !r.writing {
		return nil
	}
	return j
}

func (r *run) write(j *job) error {
	for _, sink := range r.sinks {
		if err := sink.Write(j.lanes, j.weights.Spans); err != nil {
			return err
		}
	}
	r.monitor.written(j.antennas, j.lanes, j.weights.Spans, j.flaws)
	j.release()
	return nil
}

// release gives back the blocks that a failure left in the jobs. The stages must have ended.
func (r *run) release() {
	r.learner.Close()
	for i := range r.jobs {
		r.jobs[i].release()
	}
}

func (j *job) release() {
	if j.antennas != nil {
		j.antennas.Release()
	}
	if j.lanes != nil {
		j.lanes.Release()
	}
	j.antennas, j.lanes = nil, nil
}

// guard runs a stage. Blocks may point into a mapped file, so it turns a memory fault into an error.
func guard(source string, stage func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("%s: the recording was cut short, or its disk failed, while it was being read: check both, and run again", source)
		default:
			panic(cause)
		}
	}()
	return stage()
}
