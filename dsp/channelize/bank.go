// Package channelize works across the band, on one filter bank: it tunes to a channel, scans for all that are occupied,
// puts channels back together, and cancels noise at every frequency.
//
// The bank is fast convolution by overlap-save. One large transform serves any number of filters, each of which weights
// its own bins and takes a small transform back, so the cost grows with the band and not with the number of channels.
// Frequencies are in cycles a frame of the input, from −½ to ½.
package channelize

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
)

// spectrum is the transform of a window of frames, with no taper. A filter whose response lasts no longer than an eighth
// of the window either way is exact on the frames from Start up to End.
type spectrum struct {
	dsp.Tile
	Origin     int64 // the window's first frame; negative at the start of the stream, where it holds zeros
	Start, End int64 // the middle three quarters, or less beside a gap or the end
}

// Flaws counts an input's I and Q values that are not to be trusted. Filtering hides them.
type Flaws struct{ Clipped, Invalid int64 }

// bank cuts a stream into overlapping windows and transforms them. One goroutine uses it at a time.
type bank struct {
	history dsp.History
	size    int
	fft     *dsp.FFT
	at      int64 // the next spectrum starts here, or after the gap that does
	flaws   Flaws

	turn, turns int64 // it skips the windows of other Banks' turns
}

// newBank returns a bank whose windows have the given number of frames: a power of two, from 16.
func newBank(layout dsp.Layout, size int) *bank {
	return &bank{history: dsp.History{Layout: layout}, size: size, fft: dsp.NewFFT(size), turns: 1}
}

// Write takes the next block, and with it the caller's hold. A jump in Start is a gap.
func (b *bank) Write(block *dsp.Block) { b.history.Add(block) }

// End says that there are no more blocks, so that Next gives the rest.
func (b *bank) End() { b.history.Ended = true }

// Share makes the bank one of several that are given the same blocks, and take turns at their windows.
func (b *bank) Share(turn, turns int) { b.turn, b.turns = int64(turn), int64(turns) }

func (b *bank) hop() int64 { return int64(b.size / 4 * 3) }

// owns reports whether a frame lies in one of this bank's turns.
func (b *bank) owns(frame int64) bool {
	const frames = 1 << 16 // in a turn, roughly
	return frame/b.hop()/max(frames/b.hop(), 1)%b.turns == b.turn
}

// Next sets s to the next spectrum, reusing its memory, and reports whether there was one.
func (b *bank) Next(s *spectrum) bool {
	for margin, hop, mine := int64(b.size/8), b.hop(), false; !mine; {
		start, end := b.history.Unbroken(b.at, math.MaxInt64)
		origin := start/hop*hop - margin
		if start == end || !b.history.Has(origin+int64(b.size)) {
			return false
		}
		if b.at, mine = min(end, origin+margin+hop), b.owns(start); mine {
			s.Origin, s.Start, s.End = origin, start, b.at
			b.transform(s)
		}
		b.history.Forget(b.at/hop*hop - margin)
	}
	return true
}

func (b *bank) transform(s *spectrum) {
	origin := s.Origin
	s.Resize(b.history.Layout.Channels, b.size)

	from, to := int(s.Start-origin), int(s.End-origin)
	b.history.Read(s.Slice(0, from), origin)
	clipped, invalid := b.history.Read(s.Slice(from, to), s.Start)
	b.history.Read(s.Slice(to, b.size), s.End)
	b.fft.Forward(s.Tile, s.Tile)

	b.flaws = Flaws{b.flaws.Clipped + int64(clipped), b.flaws.Invalid + int64(invalid)}
}

// goesOn reports whether the next spectrum will follow on from the last.
func (b *bank) goesOn() bool {
	start, _ := b.history.Unbroken(b.at, b.at)
	return start == b.at && b.owns(start)
}

// Flaws returns those of all the spectra so far.
func (b *bank) Flaws() Flaws { return b.flaws }

// Close releases the blocks that the bank holds.
func (b *bank) Close() { b.history.Forget(math.MaxInt64) }
