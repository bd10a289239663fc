package align

import (
	"slices"
	"sort"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// history is one receiver's recent blocks, as they came.
type history struct {
	layout dsp.Layout
	blocks []*dsp.Block
	oldest int64 // frames before it were never there, or are forgotten
	end    int64 // of the last block
	ended  bool

	frames []complex64
}

func (h *history) add(b *dsp.Block) { h.blocks, h.end = append(h.blocks, b), b.End() }

// has reports whether all that will ever come before a frame has come.
func (h *history) has(frame int64) bool { return h.ended || h.end >= frame }

// find returns the index of the first block that ends after a frame.
func (h *history) find(frame int64) int {
	return sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].End() > frame })
}

// forget releases the blocks that end by a frame.
func (h *history) forget(before int64) {
	n := h.find(before)
	for _, b := range h.blocks[:n] {
		h.oldest = b.End()
		b.Release()
	}
	h.blocks = slices.Delete(h.blocks, 0, n)
}

// unbroken returns the first frames without a gap that are held from a frame on, up to a limit.
func (h *history) unbroken(frame, limit int64) (from, to int64) {
	i := h.find(frame)
	if i == len(h.blocks) {
		return h.end, h.end
	}
	from, to = max(frame, h.blocks[i].Start), h.blocks[i].End()
	for i++; i < len(h.blocks) && h.blocks[i].Start == to && to < limit; i++ {
		to = h.blocks[i].End()
	}
	return from, to
}

// read fills dst with the frames from the given one on, and with zeros for any that are not held or not finite.
func (h *history) read(dst dsp.Tile, from int64) {
	channels := h.layout.Channels
	h.frames = slices.Grow(h.frames[:0], dst.Len()*channels)[:dst.Len()*channels]
	done, to := from, from+int64(dst.Len())
	at := func(frame int64) int { return int(frame-from) * channels }
	for _, b := range h.blocks[h.find(from):] {
		if b.Start >= to {
			break
		}
		first, last := max(b.Start, from), min(b.End(), to)
		clear(h.frames[at(done):at(first)])
		h.layout.Format.Decode(h.frames[at(first):at(last)], b.Frames(int(first-b.Start), int(last-b.Start)))
		done = last
	}
	clear(h.frames[at(done):])
	if h.layout.Format == dsp.CF32 {
		vec.Blank(dsp.Floats(h.frames), dsp.Floats(h.frames), dsp.Absurd)
	}
	dst.Load(h.frames)
}

// first returns the first channel of n frames, mean-free and scaled to unit power, and the power that it had.
func (h *history) first(scratch *dsp.Tile, from int64, n int) (dsp.Tile, float64) {
	scratch.Resize(h.layout.Channels, n)
	h.read(*scratch, from)
	y := scratch.Select(0, 1)
	return y, standardize(y)
}
