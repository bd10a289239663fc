package ica

import (
	"slices"
	"sort"

	"github.com/unmix-sdr/unmix/dsp"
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
