package redial

import (
	"context"
	"io"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

const (
	// MaxPayload is the most bytes that a server may announce at once.
	MaxPayload = 256 << 20

	// longestSkip is the most loss that a server's counter is believed about. Beyond it, the counter has restarted.
	longestSkip = time.Minute
)

// burst is frames on their way from the connection to Read.
type burst struct {
	*dsp.Block
	planar bool // Data holds channel after channel
}

// Output numbers the frames that a Protocol receives, and passes them to the Source's reader.
type Output struct {
	info   hw.Info
	frames int // in a whole block
	bursts chan burst
	pool   dsp.Pool
	ctx    context.Context

	next    int64      // index of the next frame
	filling *dsp.Block // interleaved frames short of a whole block, or nil
	heard   time.Time  // when frames last arrived
	broken  bool       // an unknown number of frames is missing before the next
	resumed func()     // unless nil, called once when frames next arrive
}

// Interleaved passes on so many frames from r, gathered into whole blocks.
func (o *Output) Interleaved(r io.Reader, frames int) error {
	size := o.info.Layout.FrameSize()
	for frames > 0 {
		if o.filling == nil {
			o.filling = o.pool.Get(o.info.Layout, 0, o.frames)
			o.filling.Data = o.filling.Data[:0]
		}
		b := o.filling
		have := b.Len()
		n, err := io.ReadFull(r, b.Frames(have, min(have+frames, o.frames)))
		if n /= size; n > 0 {
			b.Start, b.Data = o.number(n)-int64(have), b.Frames(0, have+n)
			frames -= n
		}
		if err != nil {
			return err
		}
		if b.Len() == o.frames {
			o.flush()
		}
	}
	return nil
}

// Planar passes on so many frames, which r gives channel after channel.
func (o *Output) Planar(r io.Reader, frames int) error {
	b := o.pool.Get(o.info.Layout, 0, frames)
	if _, err := io.ReadFull(r, b.Data); err != nil {
		b.Release()
		return err
	}
	b.Start = o.number(frames)
	o.send(burst{b, true})
	return nil
}

// Skip marks a gap of so many frames, by the server's count.
func (o *Output) Skip(frames float64) {
	switch {
	case frames < 0 || frames > longestSkip.Seconds()*o.info.Rate:
		o.Break()
	case frames > 0 && !o.broken:
		o.flush()
		o.next += int64(frames + 0.5)
	}
}

// Break marks a gap that only the clock can measure.
func (o *Output) Break() {
	o.flush()
	o.broken = o.next > 0
}

// number returns the index of the first of so many frames that have just arrived.
func (o *Output) number(frames int) int64 {
	now := time.Now()
	if o.broken {
		o.next += max(int64(now.Sub(o.heard).Seconds()*o.info.Rate)-int64(frames), 1)
	}
	if o.resumed != nil {
		o.resumed()
	}
	o.heard, o.broken, o.resumed = now, false, nil
	o.next += int64(frames)
	return o.next - int64(frames)
}

func (o *Output) flush() {
	if o.filling != nil {
		o.send(burst{Block: o.filling})
		o.filling = nil
	}
}

// send drops its burst once the source is closed, which also fails the protocol's next read.
func (o *Output) send(b burst) {
	if b.Len() > 0 {
		select {
		case o.bursts <- b:
			return
		case <-o.ctx.Done():
		}
	}
	b.Release()
}
