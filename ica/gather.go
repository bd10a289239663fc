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
	if cost := gatherCost * dst.Channels() * dst.Len(); cost <= worthHalving { // as for the watch, which allocates nothing
		g.stages[0].fill(*dst, g.backlog, c, 0)
	} else {
		g.pair.halve(dst.Len(), vectors, cost, func(part, from, to int) { g.stages[part].fill(dst.Slice(from, to), g.backlog, c, from) })
	}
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
	if c.width == 1 && !scattered {
		return s.pick(b.blocks[block:], c, first, n, size)
	}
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

// pick is fetch for single frames of the given size that lie close together.
func (s *stage) pick(blocks []held, c comb, first, n, size int) []byte {
	const moved = 16 // bytes that are copied without a call
	s.raw = resize(s.raw, n*size+moved)
	raw, h := s.raw, blocks[0]
	for k := range n {
		at := c.tooth(first + k)
		for at >= h.to {
			blocks, h = blocks[1:], blocks[1]
		}
		if frame := h.Data[int(at-h.from)*size:]; size <= moved && len(frame) >= moved {
			*(*[moved]byte)(raw[k*size:]) = [moved]byte(frame) // the next frame overwrites the excess
		} else {
			copy(raw[k*size:], frame[:size])
		}
	}
	return raw[:n*size]
}
