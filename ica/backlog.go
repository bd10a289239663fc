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
	batch := staged / b.layout.Channels &^ 15
	for done := 0; done < dst.Len(); done += batch {
		n := min(batch, dst.Len()-done)
		s.frames = resize(s.frames, n*dst.Channels())
		b.layout.Format.Decode(s.frames, b.fetch(s, c, first+done, n))
		dst.Slice(done, done+n).Load(s.frames)
	}
}

// fetch returns the bytes of n of the frames that c picks, from the given one on.
func (b *backlog) fetch(s *stage, c comb, first, n int) []byte {
	const followed = 256 // bytes from tooth to tooth, up to which the processor fetches ahead by itself
	size, tooth, skip := b.layout.FrameSize(), first/c.width, first%c.width
	block, scattered := b.find(c.tooth(tooth)), c.teeth > 1 && c.pitch*size > followed
	s.pieces = s.pieces[:0]
	for wanted := n; wanted > 0; tooth, skip = tooth+1, 0 {
		at := c.tooth(tooth) + int64(skip)
		for end := at + int64(min(c.width-skip, wanted)); at < end; {
			for at >= b.blocks[block].to {
				block++
			}
			h := &b.blocks[block]
			frames := int(min(end, h.to) - at)
			piece := h.Data[int(at-h.from)*size:][:frames*size]
			if scattered { // each misses the cache, and so they wait together rather than in turn
				vec.Prefetch(piece)
			}
			s.pieces, at, wanted = append(s.pieces, piece), at+int64(frames), wanted-frames
		}
	}
	if len(s.pieces) == 1 {
		return s.pieces[0]
	}
	s.raw = resize(s.raw, n*size)
	rest := s.raw
	for _, piece := range s.pieces {
		rest = rest[copy(rest, piece):]
	}
	return s.raw
}
