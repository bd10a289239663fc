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

	pair   Pair
	stages [2]stage // for each half of a gathering
}

// stage is frames on their way into a tile.
type stage struct {
	pieces [][]byte
	raw    []byte
	frames []complex64
	_      [64]byte // keeps the two halves off one line of cache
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

// gatherCost is that of a sample, in multiply-adds.
const gatherCost = 8

func (b *backlog) gather(dst *dsp.Tile, c comb) dsp.Tile {
	dst.Resize(b.layout.Channels, c.teeth*c.width)
	b.pair.halve(dst.Len(), vectors, gatherCost*dst.Channels()*dst.Len(), func(part, from, to int) {
		b.gatherPart(&b.stages[part], dst.Slice(from, to), c, from)
	})
	return *dst
}

// oneStage is a backlog for one half of some larger work.
type oneStage struct {
	*backlog
	part int
}

func (o oneStage) gather(dst *dsp.Tile, c comb) dsp.Tile {
	dst.Resize(o.layout.Channels, c.teeth*c.width)
	o.gatherPart(&o.stages[o.part], *dst, c, 0)
	return *dst
}

// gatherPart fills dst with the frames that c picks, from the given one on.
func (b *backlog) gatherPart(s *stage, dst dsp.Tile, c comb, first int) {
	const staged = 2048 // samples converted at a time, so that they stay in cache
	size, batch := b.layout.FrameSize(), staged/b.layout.Channels&^15
	if dst.Len() == 0 {
		return
	}
	block, waiting, done := b.find(c.from), 0, 0
	for k, skip := first/c.width, first%c.width; done < dst.Len(); k, skip = k+1, 0 {
		for at, left := c.tooth(k)+int64(skip), min(c.width-skip, dst.Len()-done-waiting); left > 0; {
			for at >= b.blocks[block].to {
				block++
			}
			h := &b.blocks[block]
			n := min(left, int(h.to-at), batch-waiting)
			piece := h.Data[int(at-h.from)*size:][:n*size]
			vec.Prefetch(piece) // scattered frames each miss the cache, and so wait together rather than in turn
			s.pieces = append(s.pieces, piece)
			at, left, waiting = at+int64(n), left-n, waiting+n
			if waiting == batch || done+waiting == dst.Len() {
				s.convert(dst.Slice(done, done+waiting), b.layout.Format)
				done, waiting = done+waiting, 0
			}
		}
	}
}

// convert fills dst from the pieces that are waiting.
func (s *stage) convert(dst dsp.Tile, format dsp.Format) {
	raw := s.pieces[0]
	if len(s.pieces) > 1 {
		s.raw = s.raw[:0]
		for _, piece := range s.pieces {
			s.raw = append(s.raw, piece...)
		}
		raw = s.raw
	}
	s.pieces = s.pieces[:0]
	s.frames = resize(s.frames, dst.Len()*dst.Channels())
	format.Decode(s.frames, raw)
	dst.Load(s.frames)
}
