package ica

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// stretch is the frames from up to to. Frames are counted as they were received, so gaps leave no hole.
type stretch struct{ from, to int64 }

func (s stretch) len() int { return int(s.to - s.from) }

// comb picks frames: teeth of width consecutive frames, one somewhere in each pitch frames.
type comb struct {
	from                int64
	teeth, width, pitch int
	phase               int // combs that differ in phase alone share no frame
}

// whole picks every frame of s.
func (s stretch) whole() comb { return comb{from: s.from, teeth: 1, width: s.len(), pitch: s.len()} }

// thin picks one frame of s in each stride, in teeth of the given width.
func (s stretch) thin(stride, width, phase int) comb {
	if stride == 1 {
		return s.whole()
	}
	return comb{from: s.from, teeth: s.len() / (stride * width), width: width, pitch: stride * width, phase: phase}
}

// snippets picks at most the given number of runs of width frames, spread over s.
func (s stretch) snippets(most, width int) comb {
	teeth := min(most, s.len()/width)
	return comb{from: s.from, teeth: teeth, width: width, pitch: s.len() / max(teeth, 1)}
}

// tooth returns where tooth k begins. Teeth are jittered, so that no two carriers alias onto each other.
func (c comb) tooth(k int) int64 {
	const golden = 0x9E3779B97F4A7C15 // 2⁶⁴/φ
	slots := c.pitch / c.width
	jitter, _ := bits.Mul64(uint64(k)*uint64(k)*golden, uint64(slots))
	slot := int(jitter) + c.phase
	if slot >= slots {
		slot -= slots
	}
	return c.from + int64(k*c.pitch+slot*c.width)
}

// frames is something to learn from.
type frames interface {
	// gather converts the frames that c picks into dst, with zeros for values that are not finite, and returns dst.
	gather(dst *dsp.Tile, c comb) dsp.Tile
}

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
	if b.layout.Format == dsp.CF32 {
		vec.Blank(dsp.Floats(b.frames), dsp.Floats(b.frames), dsp.Absurd)
	}
	dst.Load(b.frames)
}
