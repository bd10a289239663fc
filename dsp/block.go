package dsp

import (
	"slices"
	"sync"
	"sync/atomic"
)

// MaxChannels is the most antennas that an array may have.
const MaxChannels = 32

// Layout describes a stream of frames. A frame is one sample of every channel, in order.
type Layout struct {
	Format   Format
	Channels int
}

// FrameSize returns the bytes in one frame.
func (l Layout) FrameSize() int { return l.Format.Size() * l.Channels }

// Block is a stretch of consecutive frames, still in the format in which they were received.
//
// Blocks are shared by counting: whoever is handed one calls Release when done, and whoever lends it on beyond a call
// calls Retain first. Once shared, a block is read-only.
type Block struct {
	Start  int64 // index of the first frame in its stream; a jump from the previous block's End is a gap
	Layout Layout
	Data   []byte // whole frames; shorten it to shorten the block

	// Recycle, unless nil, is called when the last holder has released the block.
	Recycle func(*Block)

	others atomic.Int32 // holders beyond the first
}

// Len returns the number of frames.
func (b *Block) Len() int { return len(b.Data) / b.Layout.FrameSize() }

// End returns the index of the frame after the last.
func (b *Block) End() int64 { return b.Start + int64(b.Len()) }

// Frames returns the bytes of frames from up to to, counted from the start of the block.
func (b *Block) Frames(from, to int) []byte {
	size := b.Layout.FrameSize()
	return b.Data[from*size : to*size]
}

// Samples views a CF32 block as interleaved complex samples.
func (b *Block) Samples() []complex64 {
	if b.Layout.Format != CF32 {
		panic("dsp: Samples of a block that is not CF32")
	}
	return View[complex64](b.Data)
}

// Extend lengthens a CF32 block by n frames of arbitrary contents, and returns them.
func (b *Block) Extend(n int) []complex64 {
	before, size := len(b.Samples()), n*b.Layout.FrameSize()
	b.Data = slices.Grow(b.Data, size)[:len(b.Data)+size]
	return b.Samples()[before:]
}

// Retain adds a holder, and returns b.
func (b *Block) Retain() *Block {
	b.others.Add(1)
	return b
}

// Release drops a holder.
func (b *Block) Release() {
	if b.others.Add(-1) < 0 && b.Recycle != nil {
		b.others.Store(0)
		b.Recycle(b)
	}
}

// Pool recycles blocks. It grows to the most that were ever out at once, and hands out the last one returned first,
// since that is the likeliest to be in cache. The zero value is ready, and safe for concurrent use.
type Pool struct {
	mu   sync.Mutex
	free []*Block
}

// Get returns a block of the given number of frames, with arbitrary contents.
func (p *Pool) Get(layout Layout, start int64, frames int) *Block {
	b := p.take()
	size := frames * layout.FrameSize()
	if cap(b.Data) < size {
		b.Data = Bytes(make([]complex64, (size+7)/8)) // aligned for any format
	}
	b.Start, b.Layout, b.Data = start, layout, b.Data[:size]
	return b
}

func (p *Pool) take() *Block {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.free) - 1
	if last < 0 {
		return &Block{Recycle: p.put}
	}
	b := p.free[last]
	p.free = p.free[:last]
	return b
}

func (p *Pool) put(b *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, b)
}
