package array

import (
	"context"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// abreast joins frames that have the same index, so a gap in one source is a gap in all.
type abreast struct {
	sources []hw.Source
	held    []*dsp.Block // for each source; nil until read
	next    int64        // the first frame not yet passed on or skipped
	layout  dsp.Layout
	frames  int // the most in a block
	pool    dsp.Pool

	raw, rows []byte // one channel of a source; all of the array
}

func newAbreast(sources []hw.Source, layout dsp.Layout) *abreast {
	frames := hw.BlockFrames(layout)
	return &abreast{
		sources: sources, held: make([]*dsp.Block, len(sources)), layout: layout, frames: frames,
		raw: dsp.Bytes(make([]complex64, frames)), rows: dsp.Bytes(make([]complex64, frames*layout.Channels)),
	}
}

func (a *abreast) limit(wanted, delivered int) int {
	a.frames = min(a.frames, wanted, delivered)
	return a.frames
}

func (a *abreast) read(ctx context.Context) (*dsp.Block, error) {
	if err := a.meet(ctx); err != nil {
		return nil, err
	}
	end := a.next + int64(a.frames)
	for _, b := range a.held {
		end = min(end, b.End())
	}
	joined := a.pool.Get(a.layout, a.next, int(end-a.next))
	rows, pitch := a.rows, joined.Len()*a.layout.Format.Size()
	for _, b := range a.held {
		part := dsp.Block{Layout: b.Layout, Data: b.Frames(int(a.next-b.Start), int(end-b.Start))}
		for i := range b.Layout.Channels {
			a.channel(rows[:pitch], &part, i)
			rows = rows[pitch:]
		}
	}
	joined.SetChannels(a.rows, pitch)
	a.next = end
	return joined, nil
}

// meet reads on until every source's block holds the frame next.
func (a *abreast) meet(ctx context.Context) (err error) {
	for i := 0; i < len(a.held); {
		switch b := a.held[i]; {
		case b == nil:
			if a.held[i], err = a.sources[i].Read(ctx); err != nil {
				return err
			}
		case b.End() <= a.next:
			b.Release()
			a.held[i] = nil
		case b.Start > a.next:
			a.next, i = b.Start, 0
		default:
			i++
		}
	}
	return nil
}

// channel copies one channel of a block to dst, in the array's format.
func (a *abreast) channel(dst []byte, b *dsp.Block, i int) {
	if b.Layout.Format == a.layout.Format {
		b.Channel(dst, i)
		return
	}
	b.Channel(a.raw, i)
	b.Layout.Format.Decode(dsp.View[complex64](dst), a.raw)
}

func (a *abreast) close() {
	for _, b := range a.held {
		if b != nil {
			b.Release()
		}
	}
	clear(a.held)
}
