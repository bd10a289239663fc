package ica

import (
	"slices"
	"sort"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// held is a block, and the count of frames received before it.
type held struct {
	*dsp.Block
	stretch
}

// backlog holds the blocks that can still be learned from, so that nothing is converted until it is needed.
type backlog struct {
	layout dsp.Layout
	blocks []held
	from   int64 // the first frame that may be asked for
	end    int64 // frames received

	pieces [][]byte
	raw    []byte
	frames []complex64
}

func (b *backlog) add(block *dsp.Block) held {
	h := held{block, stretch{b.end, b.end + int64(block.Len())}}
	b.layout, b.blocks, b.end = block.Layout, append(b.blocks, h), h.to
	return h
}

// forget releases the blocks that end by the given frame.
func (b *backlog) forget(before int64) {
	n := b.find(before)
	b.from = max(b.from, before)
	for _, h := range b.blocks[:n] {
		h.Release()
	}
	b.blocks = slices.Delete(b.blocks, 0, n)
}

// find returns the index of the block that holds a frame.
func (b *backlog) find(frame int64) int {
	return sort.Search(len(b.blocks), func(i int) bool { return b.blocks[i].to > frame })
}

func (b *backlog) format() dsp.Format { return b.layout.Format }

func (b *backlog) gather(dst *dsp.Tile, c comb) dsp.Tile {
	const staged = 2048 // samples converted at a time, so that they stay in cache
	dst.Resize(b.layout.Channels, c.teeth*c.width)
	size, batch := b.layout.FrameSize(), staged/b.layout.Channels

	block, waiting, done := b.find(c.from), 0, 0
	for k := range c.teeth {
		for at, left := c.tooth(k), c.width; left > 0; {
			for at >= b.blocks[block].to {
				block++
			}
			h := &b.blocks[block]
			n := min(left, int(h.to-at), batch-waiting)
			piece := h.Data[int(at-h.from)*size:][:n*size]
			vec.Prefetch(piece) // scattered frames each miss the cache, and so wait together rather than in turn
			b.pieces = append(b.pieces, piece)
			at, left, waiting = at+int64(n), left-n, waiting+n
			if waiting == batch || done+waiting == dst.Len() {
				b.convert(dst.Slice(done, done+waiting))
				done, waiting = done+waiting, 0
			}
		}
	}
	return *dst
}

// convert fills dst from the pieces that are waiting.
func (b *backlog) convert(dst dsp.Tile) {
	b.raw = b.raw[:0]
	for _, piece := range b.pieces {
		b.raw = append(b.raw, piece...)
	}
	b.pieces = b.pieces[:0]
	b.frames = resize(b.frames, dst.Len()*dst.Channels())
	b.layout.Format.Decode(b.frames, b.raw)
	dst.Load(b.frames)
}
