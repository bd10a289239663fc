package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// gatherCost is that of a sample, in multiply-adds.
const gatherCost = 8

// gatherer converts frames of a backlog into tiles, for one goroutine.
type gatherer struct {
	*backlog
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

func (g *gatherer) gather(dst *dsp.Tile, c comb) dsp.Tile {
	dst.Resize(g.layout.Channels, c.teeth*c.width)
	g.pair.halve(dst.Len(), vectors, gatherCost*dst.Channels()*dst.Len(), func(part, from, to int) {
		g.stages[part].fill(dst.Slice(from, to), g.backlog, c, from)
	})
	return *dst
}

// fill converts the frames that c picks into dst, from the given one on.
func (s *stage) fill(dst dsp.Tile, b *backlog, c comb, first int) {
	const staged = 2048 // samples converted at a time, so that they stay in cache
	batch := staged / b.layout.Channels &^ 15
	for done := 0; done < dst.Len(); done += batch {
		n := min(batch, dst.Len()-done)
		s.frames = resize(s.frames, n*dst.Channels())
		b.layout.Format.Decode(s.frames, s.fetch(b, c, first+done, n))
		dst.Slice(done, done+n).Load(s.frames)
	}
}

// fetch returns the bytes of n of the frames that c picks, from the given one on.
func (s *stage) fetch(b *backlog, c comb, first, n int) []byte {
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
