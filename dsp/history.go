package dsp

import (
	"slices"
	"sort"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// History holds a stream's recent blocks as they came, so that any stretch of them can be read. Set Layout before use.
type History struct {
	Layout Layout
	Oldest int64 // frames before it were never there, or are forgotten
	End    int64 // of the last block
	Ended  bool  // no more blocks will come

	blocks []*Block
	frames []complex64
}

// Add takes the next block, and with it the caller's hold.
func (h *History) Add(b *Block) { h.blocks, h.End = append(h.blocks, b), b.End() }

// Has reports whether all that will ever come before a frame has come.
func (h *History) Has(frame int64) bool { return h.Ended || h.End >= frame }

// find returns the index of the first block that ends after a frame.
func (h *History) find(frame int64) int {
	return sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].End() > frame })
}

// Forget releases the blocks that end by a frame.
func (h *History) Forget(before int64) {
	n := h.find(before)
	for _, b := range h.blocks[:n] {
		h.Oldest = b.End()
		b.Release()
	}
	h.blocks = slices.Delete(h.blocks, 0, n)
}

// Unbroken returns the first frames without a gap that are held from a frame on. It looks no further than a limit.
func (h *History) Unbroken(frame, limit int64) (from, to int64) {
	i := h.find(frame)
	if i == len(h.blocks) {
		return h.End, h.End
	}
	from, to = max(frame, h.blocks[i].Start), h.blocks[i].End()
	for i++; i < len(h.blocks) && h.blocks[i].Start == to && to < limit; i++ {
		to = h.blocks[i].End()
	}
	return from, to
}

// Read fills dst with the frames from the given one on, and with zeros for any that are not held or not finite. It
// returns how many I or Q values are clipped, and how many are not finite.
func (h *History) Read(dst Tile, from int64) (clipped, invalid int) {
	const cached = 2048 // samples that stay in the first cache between decoding and loading
	channels, to := h.Layout.Channels, from+int64(dst.Len())
	h.frames = slices.Grow(h.frames[:0], cached)
	part := func(first, last int64) Tile { return dst.Slice(int(first-from), int(last-from)) }
	done := from
	for _, b := range h.blocks[h.find(from):] {
		if b.Start >= to {
			break
		}
		first, last := max(b.Start, from), min(b.End(), to)
		part(done, first).Clear()
		for done = first; done < last; {
			n := min(cached/channels&^15, int(last-done))
			frames, at := h.frames[:n*channels], int(done-b.Start)
			clipped += h.Layout.Format.Decode(frames, b.Frames(at, at+n))
			if h.Layout.Format == CF32 {
				if bad := vec.CountOver(Floats(frames), Absurd); bad > 0 {
					vec.Blank(Floats(frames), Floats(frames), Absurd)
					invalid += bad
				}
			}
			part(done, done+int64(n)).Load(frames)
			done += int64(n)
		}
	}
	part(done, to).Clear()
	return clipped, invalid
}
