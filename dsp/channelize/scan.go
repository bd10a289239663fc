package channelize

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
)

// MaxChannels is how many channels a Scanner follows at once.
const MaxChannels = 64

// Channel is an occupied stretch of the band. It never changes, and a station that comes back has the same one.
type Channel struct {
	ID         int     // from 1
	Centre     float64 // what its frames have at 0 Hz
	Width      float64
	Decimation int // a power of two: its frame m is the input's frame m·Decimation
}

// The Scanner's resolution.
const (
	loneBin     = 125   // Hz, at most, with one antenna, which has only frequency to part stations by
	arrayBin    = 300   // Hz, at most, with several
	lookSeconds = 0.025 // between surveys of the band
)

// Scanner finds the occupied channels of a stream and hands out its spectra to cut them from. One goroutine uses it at a time.
//
// It gathers spectra into looks, and holds three. A station that shows in the middle look gets a channel before the
// oldest is handed out, so the channel begins with a look's worth of noise, and its width is judged on a look or more.
type Scanner struct {
	bank      *bank
	looks     [3]look // oldest first
	given     int     // spectra of the oldest look that have been handed out
	surveyed  bool    // all three looks are complete
	breaks    []int64 // frames at which the stream stops or starts, and which a window has yet to pass
	end       int64   // of the last block
	ended     bool
	meter     *meter
	census    *census
	following *following
}

// NewScanner returns a Scanner for a stream of the given frames a second.
func NewScanner(layout dsp.Layout, rate float64) *Scanner {
	bin := float64(arrayBin)
	if layout.Channels == 1 {
		bin = loneBin
	}
	size := 1 << int(min(max(math.Ceil(math.Log2(rate/bin)), 8), 18))
	hop := 0.75 * float64(size) / rate // seconds
	spectra := int(min(max(math.Round(lookSeconds/hop), 4), 16))
	// Rules are stated in hertz, and scaled where the band is too narrow, or the bins too wide, for them.
	hertz := max(min(1/rate, 1/32e3), 1/(bin*float64(size)))

	s := &Scanner{
		bank:      newBank(layout, size),
		breaks:    []int64{0},
		meter:     newMeter(layout.Channels, size),
		following: newFollowing(size, hertz, int(math.Ceil(holdSeconds/(hop*float64(spectra))))),
	}
	s.census = newCensus(&s.looks, size, hertz)
	for i := range s.looks {
		s.looks[i] = newLook(spectra, layout.Channels, size/scanBins)
	}
	return s
}

// Write takes the next block, and with it the caller's hold. A jump in Start is a gap.
func (s *Scanner) Write(b *dsp.Block) {
	if b.Start != s.end {
		s.breaks = append(s.breaks, s.end, b.Start)
	}
	s.end = b.End()
	s.bank.Write(b)
}

// End says that there are no more blocks. Every open channel then gets a Last piece.
func (s *Scanner) End() {
	s.breaks, s.ended = append(s.breaks, s.end), true
	s.bank.End()
}

// Next moves on a look, or as far as a gap, and sets w to that stretch, reusing w's memory. It returns false if more
// input is needed or, after End, there is no more.
func (s *Scanner) Next(w *Sweep) bool {
	for !s.surveyed || s.given == len(s.looks[0].spectra) {
		if s.surveyed {
			if s.exhausted() {
				return false
			}
			s.looks = [3]look{s.looks[1], s.looks[2], s.looks[0]}
			s.looks[2].clear()
			s.given, s.surveyed = 0, false
		}
		if !s.gather() {
			return false
		}
		s.makeDo()
		s.following.update(s.census.stations(s.following.apart))
		s.surveyed = true
	}
	rest, n := s.looks[0].spectra[s.given:], 1
	for n < len(rest) && rest[n].Start == rest[n-1].End {
		n++
	}
	w.spectra = slices.Grow(w.spectra[:0], n)[:n]
	for i := range n {
		w.spectra[i], rest[i] = rest[i], w.spectra[i]
	}
	s.given += n
	w.Start, w.End, w.antenna = w.spectra[0].Start, w.spectra[n-1].End, s.census.best
	w.Pieces = s.following.pieces(w.Pieces[:0], n == len(rest) && s.exhausted())
	w.Floor, w.Passed, w.Flaws = s.census.noise, s.following.passed, s.bank.Flaws()
	return true
}

// exhausted reports whether nothing follows the oldest look.
func (s *Scanner) exhausted() bool { return len(s.looks[1].spectra)+len(s.looks[2].spectra) == 0 }

// gather adds spectra to the newest look, and reports whether it is complete.
func (s *Scanner) gather() bool {
	l := &s.looks[2]
	for n := len(l.spectra); n < cap(l.spectra); n++ {
		spectrum := &l.spectra[:n+1][n]
		if !s.bank.Next(spectrum) {
			return s.ended
		}
		l.spectra = l.spectra[:n+1]

		// Where the stream breaks off within a window, everything in it splatters.
		s.breaks = slices.DeleteFunc(s.breaks, func(frame int64) bool { return frame <= spectrum.Origin })
		if len(s.breaks) == 0 || s.breaks[0] >= spectrum.Origin+int64(s.Size()) {
			s.meter.add(l, spectrum)
		}
	}
	return true
}

// makeDo measures the broken windows of a stream that is too short, or too ragged, to have whole ones.
func (s *Scanner) makeDo() {
	const fewest = 128 // frames; the spectrum of fewer is a few broad hills, whatever they hold
	if len(s.looks[0].measured)+len(s.looks[1].measured)+len(s.looks[2].measured) == 0 {
		for i, spectrum := range s.looks[1].spectra {
			if spectrum.End-spectrum.Start >= fewest {
				s.meter.add(&s.looks[1], &s.looks[1].spectra[i])
			}
		}
	}
}

// Size returns the frames in a window of the Scanner's bank.
func (s *Scanner) Size() int { return s.bank.size }

// Close releases the blocks that the Scanner holds.
func (s *Scanner) Close() { s.bank.Close() }
