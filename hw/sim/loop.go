package sim

import (
	"context"
	"io"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// loop plays a recording over and over, from memory.
type loop struct {
	info  hw.Info
	whole *dsp.Block
	block int // frames, at most
	next  int64
	pool  dsp.Pool
}

// Loop returns a source that repeats the recording for so many frames, or for ever if that is 0. It costs a copy, as a
// driver does, where simulating would cost more than separating.
func (r *Recording) Loop(frames int64) hw.Divisible {
	info := r.Scene.info()
	info.Samples = frames
	return &loop{info: info, whole: r.whole, block: hw.BlockFrames(info.Layout)}
}

func (l *loop) Info() hw.Info { return l.info }

func (l *loop) LimitBlocks(frames int) int {
	l.block = min(l.block, frames)
	return l.block
}

func (l *loop) Read(ctx context.Context) (*dsp.Block, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	from := int(l.next % l.whole.End())
	n := min(l.block, l.whole.Len()-from)
	if l.info.Samples > 0 {
		n = int(min(int64(n), l.info.Samples-l.next))
	}
	if n == 0 {
		return nil, io.EOF
	}
	b := l.pool.Get(l.info.Layout, l.next, n)
	copy(b.Data, l.whole.Frames(from, from+n))
	l.next += int64(n)
	return b, nil
}

func (*loop) Close() error { return nil }
