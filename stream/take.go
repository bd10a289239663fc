package stream

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
)

// reel is a source that several takes read in turn.
type reel struct {
	hw.Source
	block int  // the most frames in one, once they have been limited
	begun bool // some have been read
}

// take is a stretch of a reel over which the settings stand. As a source, it counts its frames from 0, and ends when it
// is cut.
type take struct {
	reel *reel
	info hw.Info

	band   hw.Source // what is separated of it
	runner Runner

	cut     atomic.Bool
	first   int64 // the reel's frame that is its frame 0; −1 until known
	stopped bool  // by the cut, rather than by the reel's end
}

func newTake(r *reel, s Settings) (_ *take, err error) {
	t := &take{reel: r, info: r.Info(), first: -1}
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

func (t *take) Read(ctx context.Context) (*dsp.Block, error) {
	if t.stopped = t.cut.Load(); t.stopped {
		return nil, io.EOF
	}
	b, err := t.reel.Read(ctx)
	if err != nil {
		return nil, err
	}
	if !t.reel.begun {
		t.first, t.reel.begun = 0, true
	} else if t.first < 0 {
		t.first = b.Start
	}
	b.Start -= t.first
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
