package sink

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

const (
	// MaxQueue is the most bytes that wait in a Queue: an SD card can stall for seconds.
	MaxQueue = 128 << 20

	entrySize = 256                    // bytes that an entry counts for beyond its samples, which bounds their number
	farewell  = 300 * time.Millisecond // that a reader gets to take the rest, once the user has stopped the run
	patience  = 5 * time.Second        // the same, if the stream has ended by itself
)

// Queue runs a sink on a goroutine of its own, so that it cannot hold up a live stream. What does not fit in the queue is
// lost to that sink alone, which sees a gap.
type Queue struct {
	sink    stream.Sink
	options QueueOptions
	pool    dsp.Pool
	done    chan error // what closing the sink gave

	mu          sync.Mutex
	changed     sync.Cond
	first, last *entry // waiting, or being written
	spare       *entry
	bytes       int
	closed      bool
	stopped     bool  // the sink takes no more
	unwanted    bool  // since its reader has gone
	err         error // for the stream, once it has stopped
	lost        int64
	lostUntil   int64 // the parts of a scan overlap in time, which is counted once
}

// QueueOptions configure a Queue.
type QueueOptions struct {
	Bytes int // of samples that may wait

	// Failed gets the error of a sink, which has then been closed, and returns the one that the stream is to get. If that
	// is nil, the stream goes on without the sink.
	Failed func(error) error

	// Hurry, unless nil, lets Close give up on a sink that is stuck: soon after Hurry has ended, and else a little later.
	Hurry context.Context
}

// entry is a copy of one call: Write, WritePart if it has a channel, or Forget if it has no lanes.
type entry struct {
	stream.Part
	spans []ica.Span
	next  *entry
}

// NewQueue starts serving a sink.
func NewQueue(sink stream.Sink, o QueueOptions) *Queue {
	q := &Queue{sink: sink, options: o, done: make(chan error, 1)}
	q.changed.L = &q.mu
	go q.serve()
	return q
}

// Sink returns what the stream is to be given, which is a stream.PartSink if the queue's sink is one.
func (q *Queue) Sink() stream.Sink {
	if _, ok := q.sink.(stream.PartSink); ok {
		return partQueue{q}
	}
	return q
}

// Lost returns the frames that the sink has not been given, though its reader wanted them.
func (q *Queue) Lost() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.lost
}

// Write queues a block.
func (q *Queue) Write(lanes *dsp.Block, spans []ica.Span) error {
	return q.offer(&stream.Part{Start: lanes.Start, End: lanes.End(), Lanes: lanes}, spans)
}

type partQueue struct{ *Queue }

func (q partQueue) WritePart(p *stream.Part) error { return q.offer(p, nil) }

func (q partQueue) Forget(c *stream.Channel) error { return q.offer(&stream.Part{Channel: c}, nil) }

func (q *Queue) offer(p *stream.Part, spans []ica.Span) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stopped || p.Lanes != nil && q.bytes >= q.options.Bytes {
		q.lose(p)
		return q.err
	}
	if q.spare == nil {
		q.spare = new(entry)
	}
	e := q.spare
	q.spare, e.next = e.next, nil
	e.spans, e.Part = append(e.spans[:0], spans...), stream.Part{
		Channel: p.Channel, Start: p.Start, End: p.End,
		Stations: append(e.Stations[:0], p.Stations...), Numbers: append(e.Numbers[:0], p.Numbers...), Seats: append(e.Seats[:0], p.Seats...),
	}
	if p.Lanes != nil {
		e.Lanes = q.pool.Get(p.Lanes.Layout, p.Lanes.Start, p.Lanes.Len())
		q.bytes += entrySize + cap(e.Lanes.Data)
		copy(e.Lanes.Data, p.Lanes.Data)
	}
	if q.first == nil {
		q.first = e
	} else {
		q.last.next = e
	}
	q.last = e
	q.changed.Signal()
	return nil
}

func (q *Queue) lose(p *stream.Part) {
	if q.unwanted {
		return
	}
	q.lost += max(p.End-max(p.Start, q.lostUntil), 0)
	q.lostUntil = max(q.lostUntil, p.End)
}

// stop gives up all that is waiting. It may lie before what was last lost, so it is counted by itself.
func (q *Queue) stop(err error, wanted bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stopped {
		return
	}
	until := q.lostUntil
	q.stopped, q.unwanted, q.err, q.lostUntil = true, !wanted, err, 0
	for e := q.first; e != nil; e = e.next {
		q.lose(&e.Part)
	}
	q.lostUntil = max(q.lostUntil, until)
}

func (q *Queue) serve() {
	for e := q.advance(nil); e != nil; e = q.advance(e) {
		if err := q.deliver(e); err != nil {
			_ = q.sink.Close() // the first error is the cause
			wanted := !errors.Is(err, stream.ErrEnough)
			err = q.options.Failed(err)
			q.stop(err, wanted)
			q.done <- err
			return
		}
	}
	q.done <- q.sink.Close()
}

// advance frees the entry that has been written, if any, and waits for the next. It returns nil if there will be none.
func (q *Queue) advance(written *entry) *entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := written; e != nil {
		if q.first, e.next, q.spare = e.next, q.spare, e; e.Lanes != nil {
			q.bytes -= entrySize + cap(e.Lanes.Data)
			e.Lanes.Release()
		}
	}
	for q.first == nil && !q.closed {
		q.changed.Wait()
	}
	if q.stopped {
		return nil
	}
	return q.first
}

func (q *Queue) deliver(e *entry) error {
	switch {
	case e.Channel == nil:
		return q.sink.Write(e.Lanes, e.spans)
	case e.Lanes == nil:
		return q.sink.(stream.PartSink).Forget(e.Channel)
	}
	return q.sink.(stream.PartSink).WritePart(&e.Part)
}

// Close waits until the sink has taken the rest and is closed.
func (q *Queue) Close() error {
	q.mu.Lock()
	q.closed = true
	q.changed.Signal()
	q.mu.Unlock()

	var tooLate <-chan time.Time
	if hurry := q.options.Hurry; hurry != nil {
		timer := time.NewTimer(patience)
		defer context.AfterFunc(hurry, func() { timer.Reset(farewell) })()
		tooLate = timer.C
	}
	select {
	case err := <-q.done:
		if !errors.Is(err, stream.ErrEnough) {
			return err
		}
	case <-tooLate:
		q.stop(nil, true)
	}
	return nil
}
