// Package feed makes a hw.Source of a radio that hands over samples on a thread of its own and cannot be kept waiting.
package feed

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

const (
	queueSeconds = 1
	queueBlocks  = 4096 // bounds the queue when transfers are very short
)

// Queue carries frames from a radio's thread to a reader. It holds a second of them; past that it drops whole
// transfers, which the reader sees as a jump in Start.
type Queue struct {
	layout   dsp.Layout
	capacity int64 // frames
	blocks   chan *dsp.Block
	queued   atomic.Int64 // frames
	pool     dsp.Pool

	mu      sync.Mutex
	next    int64  // index of the next frame to arrive
	partial []byte // the start of that frame, if a transfer ended within it
	err     error  // why blocks was closed

	limit  int        // frames in a block that is read
	held   *dsp.Block // passed on up to used
	used   int
	pieces dsp.Pool
}

// NewQueue returns a queue for a stream that comes in transfers of up to the given number of frames.
func NewQueue(info hw.Info, transfer int) *Queue {
	return &Queue{
		layout:   info.Layout,
		capacity: max(int64(info.Rate*queueSeconds), int64(transfer)),
		blocks:   make(chan *dsp.Block, queueBlocks),
		limit:    transfer,
	}
}

// Push copies a transfer, and never waits for the reader.
func (q *Queue) Push(data []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	frames := (len(q.partial) + len(data)) / q.layout.FrameSize()
	if frames > 0 {
		taken := frames*q.layout.FrameSize() - len(q.partial)
		if q.err == nil && len(q.blocks) < queueBlocks && q.queued.Load()+int64(frames) <= q.capacity {
			b := q.pool.Get(q.layout, q.next, frames)
			copy(b.Data[copy(b.Data, q.partial):], data)
			q.queued.Add(int64(frames))
			q.blocks <- b
		}
		q.next += int64(frames)
		q.partial, data = q.partial[:0], data[taken:]
	}
	q.partial = append(q.partial, data...)
}

// Skip marks frames that the radio has lost.
func (q *Queue) Skip(frames int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.next += frames
}

// Received returns how many frames the radio has delivered or lost.
func (q *Queue) Received() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.next
}

// End ends the stream with err, once what is queued has been read. The first error stands.
func (q *Queue) End(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err == nil {
		q.err = err
		close(q.blocks)
	}
}

// LimitBlocks implements hw.Divisible.
func (q *Queue) LimitBlocks(frames int) int {
	q.limit = min(q.limit, frames)
	return q.limit
}

// Read waits for the next block.
func (q *Queue) Read(ctx context.Context) (*dsp.Block, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if q.held == nil {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case b, ok := <-q.blocks:
			if !ok {
				return nil, q.err
			}
			q.queued.Add(-int64(b.Len()))
			if b.Len() <= q.limit {
				return b, nil
			}
			q.held, q.used = b, 0
		}
	}
	piece := q.pieces.Get(q.layout, q.held.Start+int64(q.used), min(q.limit, q.held.Len()-q.used))
	copy(piece.Data, q.held.Frames(q.used, q.held.Len()))
	if q.used += piece.Len(); q.used == q.held.Len() {
		q.held.Release()
		q.held = nil
	}
	return piece, nil
}

// Callbacks are never freed and C may hold no Go pointer, so each driver has one callback, which finds its queue here.
var (
	queues     sync.Map
	lastHandle atomic.Uintptr
)

// Handle returns a number by which Deliver finds the queue, until release is called.
func (q *Queue) Handle() (handle uintptr, release func()) {
	handle = lastHandle.Add(1)
	queues.Store(handle, q)
	return handle, func() { queues.Delete(handle) }
}

// Deliver pushes a transfer to the queue that has the handle, if one still does.
func Deliver(handle uintptr, data []byte) {
	if q, ok := queues.Load(handle); ok {
		q.(*Queue).Push(data)
	}
}
