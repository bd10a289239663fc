package stream

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
)

// reel is a source that several takes read in turn.
type reel struct {
	hw.Source
	began time.Duration // into its recording
	owned bool          // and still open
	block int           // the most frames in one, once they have been limited
	read  atomic.Int64  // the frame after the last
}

func (r *reel) position() time.Duration {
	info := r.Info()
	at := r.began + time.Duration(float64(r.read.Load())/info.Rate*float64(time.Second))
	if info.Length > 0 {
		at %= info.Length
	}
	return at
}

func (r *reel) close() {
	if r.owned {
		_ = r.Close() // it was only read
	}
	r.owned = false
}

// take is a stretch of a reel over which the settings stand. As a source, it counts its frames from 0, and ends when it
// is cut.
type take struct {
	receiver *Receiver
	reel     *reel
	info     hw.Info

	band   hw.Source // what is separated of it
	runner Runner

	cut, paused atomic.Bool
	woken       chan struct{}
	first       int64 // the reel's frame that is its frame 0; −1 until known
	stopped     bool  // by the cut, rather than by the reel's end
}

func newTake(receiver *Receiver, r *reel, s Settings) (_ *take, err error) {
	t := &take{receiver: receiver, reel: r, info: r.Info(), first: -1, woken: make(chan struct{}, 1)}
	t.info.Frequency = s.Frequency
	if t.band, err = s.Filter(t); err != nil {
		return nil, err
	}
	if t.runner, err = s.Separate(t.band); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *take) Info() hw.Info { return t.info }

// LimitBlocks has effect for a reel's first take only.
func (t *take) LimitBlocks(frames int) int {
	if source, ok := t.reel.Source.(hw.Divisible); !ok {
		return frames
	} else if t.reel.block == 0 {
		t.reel.block = source.LimitBlocks(frames)
	}
	return t.reel.block
}

func (t *take) pause(paused bool) {
	t.paused.Store(paused)
	select {
	case t.woken <- struct{}{}:
	default:
	}
}

func (t *take) Read(ctx context.Context) (*dsp.Block, error) {
	for t.paused.Load() {
		select {
		case <-t.woken:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if t.stopped = t.cut.Load(); t.stopped {
		return nil, io.EOF
	}
	b, err := t.reel.Read(ctx)
	if err != nil {
		return nil, err
	}
	if before := t.reel.read.Swap(b.End()); t.first < 0 {
		t.first = before
	}
	if b.Start -= t.first; t.receiver.Tap != nil {
		t.receiver.Tap(t.info, b)
	}
	return b, nil
}

func (t *take) Alignment() (*align.Status, int64) { return alignmentOf(t.reel.Source) }

// Close leaves the reel open.
func (*take) Close() error { return nil }

func alignmentOf(source hw.Source) (status *align.Status, clipped int64) {
	if source, ok := source.(hw.Aligned); ok {
		return source.Alignment()
	}
	return nil, 0
}
