package channelize

import (
	"math"
	"math/bits"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// What makes two peaks one station's.
const (
	closest    = 4e3   // Hz; nearer peaks always are
	audioReach = 10e3  // Hz from a carrier to its furthest sideband
	widestKey  = 250e3 // Hz between the tones of FSK
	faint      = 15    // a station's level to that of its spurs, at least
	takesTurns = -0.5  // the correlation of two tones' envelopes
	keepsTime  = 0.6   // and of a spur's with its cause
)

// adopt gives a peak to a stronger station that accounts for it, and reports whether there is one.
func (c *census) adopt(peak station, apart func(a, b float64) bool) bool {
	var nearest *station
	gap := math.Inf(1)
	for i := range c.found {
		s := &c.found[i]
		if apart(s.centre, peak.centre) {
			continue
		}
		if c.isSideband(peak, s) || c.isSidelobe(peak, s) {
			if peak.level > skirtDepth*s.level {
				s.skirts = s.skirts.join(peak.skirts)
			}
			c.blame(peak, s)
			return true
		}
		if g := math.Abs(peak.centre-s.centre) - s.core.width()/2; g < gap {
			nearest, gap = s, g
		}
	}
	if nearest != nil && c.isOtherTone(peak, nearest) {
		nearest.core, nearest.skirts = nearest.core.join(peak.core), nearest.skirts.join(peak.skirts)
		nearest.shifts = true
		nearest.centre, nearest.current = nearest.core.centre(), nearest.current || peak.current
		return true
	}
	const suspects = 3 // the strongest stations
	for i := range min(len(c.found), suspects) {
		s := &c.found[i]
		if peak.level < s.level/faint && !apart(s.centre, peak.centre) &&
			(c.wasBlamed(peak, s) || c.isSplatter(peak, s) || c.isSpur(peak, s)) {
			c.blame(peak, s)
			return true
		}
	}
	return false
}

// blame is the last finding that a cell's power was a stronger station's doing.
type blame struct {
	survey       int
	level, cause float64 // the peak's level, and the station's frequency
}

func (c *census) blame(peak station, s *station) {
	for i := max(peak.top-2, c.cell(peak.core.low)); i < min(peak.top+3, c.cell(peak.core.high)); i++ {
		c.blames[i&(len(c.blames)-1)] = blame{c.onsets.surveys, peak.level, s.centre}
	}
}

// wasBlamed reports whether a peak was lately put down to a station, and has not grown much since.
func (c *census) wasBlamed(peak station, s *station) bool {
	const lately = 8 // surveys
	b := c.blames[peak.top]
	return c.onsets.surveys-b.survey <= lately && peak.level < 4*b.level && b.cause > s.skirts.low && b.cause < s.skirts.high
}

// isSideband reports whether a peak is a station's sideband: within it, or near, weaker, and mirrored on the other side.
func (c *census) isSideband(peak station, s *station) bool {
	distance := math.Abs(peak.centre - s.centre)
	if s.shifts { // between tones at the ends of its core
		return distance < s.core.width()/2+closest*c.hertz
	}
	if distance < max(closest*c.hertz, s.core.width()/2) {
		return true
	}
	return distance < audioReach*c.hertz && peak.level < s.level/3 && c.isMirrored(peak, s)
}

// isMirrored reports whether the level on the other side of a station is much like a peak's.
func (c *census) isMirrored(peak station, s *station) bool {
	mirror := c.cell(2*s.centre - c.frequency(float64(peak.top)+0.5))
	ratio := c.highest(mirror-2, mirror+2) / peak.level
	return ratio > 0.4 && ratio < 4
}

// isSidelobe reports whether a peak is one of the row of lobes that keying puts beside a station. They fall as the
// square of distance, follow closely on each other, and are mirrored or have more beyond them.
func (c *census) isSidelobe(peak station, s *station) bool {
	falloff := s.core.width() / math.Abs(peak.centre-s.centre)
	if peak.level > s.level*min(falloff*falloff, 0.1) {
		return false
	}
	low, high := c.cell(peak.skirts.low), c.cell(peak.skirts.high)
	lobe := c.cell(peak.core.high) - c.cell(peak.core.low)
	inner, outer := c.highest(low-lobe, low), c.highest(high, high+lobe)
	if peak.centre < s.centre {
		inner, outer = outer, inner
	}
	if inner < peak.level/2 {
		return false
	}
	return c.isMirrored(peak, s) || outer > peak.level/4 && outer < 2*peak.level
}

// highest returns the highest level in the cells from one up to another.
func (c *census) highest(from, to int) (level float64) {
	for i := from; i < to; i++ {
		level = max(level, c.at(i))
	}
	return level
}

// isOtherTone reports whether a peak and a station are one carrier that moves between them, as in FSK and FM.
func (c *census) isOtherTone(peak station, s *station) bool {
	distance := math.Abs(peak.centre - s.centre)
	return peak.level > s.level/30 && distance < widestKey*c.hertz &&
		c.correlation(peak.centre, s.centre, min(distance, 4*s.core.width())) < takesTurns
}

// isSplatter reports whether a peak came up together with much of the band between it and a station, and
// that is still up.
func (c *census) isSplatter(peak station, s *station) bool {
	from, to, raised := min(peak.top, s.top), max(peak.top, s.top), 0
	for i := from; i < to; i++ {
		if c.onsets.together(i, peak.top) && c.level[i] > vacant*c.onsets.cells[i].before {
			raised++
		}
	}
	return 3*raised > to-from
}

// isSpur reports whether a peak is a copy of a station, such as its image or a harmonic.
func (c *census) isSpur(peak station, s *station) bool {
	return c.correlation(peak.centre, s.centre, closest*c.hertz) > keepsTime
}

// correlation returns that between the envelopes of two bands, of up to a given width, within each spectrum.
func (c *census) correlation(a, b, width float64) float64 {
	size := len(c.level) * scanBins
	order := min(max(bits.Len(uint(width*float64(size)))-1, 4), len(c.kin.ffts)-1)
	var ab, aa, bb float64
	for i := range c.looks {
		l := &c.looks[i]
		if l.measured == 0 {
			continue
		}
		gain := 1 / math.Sqrt(c.floor[len(c.floor)/2]*float64(size))
		for j := range l.spectra {
			x, y := c.kin.of(&l.spectra[j], c.best, [2]float64{a, b}, order, float32(gain))
			aa, bb = aa+vec.Energy(x), bb+vec.Energy(y)
			vec.Product(x, x, y)
			ab += vec.Sum(x)
		}
	}
	return ab / math.Sqrt(aa*bb)
}

// envelopes finds how the power of narrow bands varies in time.
type envelopes struct {
	ffts  [10]*dsp.FFT // by order
	bands dsp.Tile
}

func newEnvelopes() (e envelopes) {
	for order := 4; order < len(e.ffts); order++ {
		e.ffts[order] = dsp.NewFFT(1 << order)
	}
	return e
}

// of returns the envelopes, less their means, of the 2^order bins round two frequencies on one antenna.
func (e *envelopes) of(s *Spectrum, antenna int, centres [2]float64, order int, gain float32) (x, y []float32) {
	n := 1 << order
	e.bands.Resize(len(centres), n)
	re, im := s.IQ(antenna)
	for band, centre := range centres {
		first := int(math.Round(centre*float64(s.Len()))) - n/2
		bandRe, bandIm := e.bands.IQ(band)
		for k := range n {
			u := 2*float32(k)/float32(n) - 1
			taper, bin := gain*(1-u*u), (first+k)&(s.Len()-1)
			bandRe[k], bandIm[k] = taper*re[bin], taper*im[bin]
		}
	}
	e.ffts[order].Inverse(e.bands, e.bands)
	middle := e.bands.Slice(n/8, n-n/8)
	for band := range centres {
		power, im := middle.IQ(band)
		vec.Power(power, power, im)
		vec.Sqrt(power, power)
		vec.Affine(power, power, 1, -float32(vec.Sum(power))/float32(len(power)))
	}
	return middle.Row(0), middle.Row(2)
}
