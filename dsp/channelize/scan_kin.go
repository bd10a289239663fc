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
	takesTurns = -0.5  // the correlation of two tones' envelopes
	keepsTime  = 0.6   // and of a spur's with its cause
)

// adopt gives a peak to a stronger station that accounts for it, and reports whether there is one.
func (v *survey) adopt(peak station, apart func(a, b float64) bool) bool {
	var nearest *station
	for i := range v.found {
		s := &v.found[i]
		if apart(s.centre, peak.centre) {
			continue
		}
		if v.isSideband(peak, s) {
			if peak.level > skirtDepth*s.level {
				s.skirts = s.skirts.join(peak.skirts)
			}
			return true
		}
		if nearest == nil || s.core.reach(peak.centre)-s.core.width() < nearest.core.reach(peak.centre)-nearest.core.width() {
			nearest = s
		}
	}
	if nearest == nil {
		return false
	}
	if v.isOtherTone(peak, nearest) {
		nearest.core, nearest.skirts = nearest.core.join(peak.core), nearest.skirts.join(peak.skirts)
		nearest.centre, nearest.current = nearest.core.centre(), nearest.current || peak.current
		return true
	}
	for i := range v.found[:min(len(v.found), 3)] {
		if s := &v.found[i]; !apart(s.centre, peak.centre) && v.isSpur(peak, s) {
			return true
		}
	}
	return false
}

// isSideband reports whether a peak is a station's sideband or sidelobe: near, weaker, and mirrored on the other side.
func (v *survey) isSideband(peak station, s *station) bool {
	distance := math.Abs(peak.centre - s.centre)
	if distance < max(closest*v.hertz, s.core.width()/2) {
		return true
	}
	mirror := v.cell(2*s.centre - peak.centre)
	if mirror < 1 || mirror >= len(v.level) {
		return false
	}
	if ratio := max(v.level[mirror-1], v.level[mirror]) / peak.level; ratio < 0.4 || ratio > 4 {
		return false
	}
	if distance < audioReach*v.hertz && peak.level < s.level/3 {
		return true
	}
	// The sidelobes of keying fall as the square of distance, and leave little of the floor to be seen between them.
	falloff := s.core.width() / distance
	return peak.level < s.level*falloff*falloff/4 && v.vacancy(s.centre, peak.centre) < peak.core.width()/2+v.vacancy(peak.core.low, peak.core.high)
}

// vacancy returns the width of the widest stretch between two frequencies that is down at the floor.
func (v *survey) vacancy(a, b float64) float64 {
	var run, longest int
	for i := v.cell(min(a, b)); i < v.cell(max(a, b)); i++ {
		if run++; v.level[i] > vacant*v.floor[i] {
			run = 0
		}
		longest = max(longest, run)
	}
	return float64(longest) / float64(len(v.level))
}

// isOtherTone reports whether a peak and a station are one carrier that moves between them, as in FSK and FM.
func (v *survey) isOtherTone(peak station, s *station) bool {
	distance := math.Abs(peak.centre - s.centre)
	return peak.level > s.level/30 && distance < widestKey*v.hertz &&
		v.correlation(peak.centre, s.centre, min(distance, 4*s.core.width())) < takesTurns
}

// isSpur reports whether a peak is a faint copy of a station, such as its image or a harmonic.
func (v *survey) isSpur(peak station, s *station) bool {
	return peak.level < s.level/10 && v.correlation(peak.centre, s.centre, closest*v.hertz) > keepsTime
}

// correlation returns that between the envelopes of two bands, of up to a given width, within each spectrum.
func (v *survey) correlation(a, b, width float64) float64 {
	size := len(v.level) * cellBins
	order := min(max(bits.Len(uint(width*float64(size)))-1, 4), len(v.kin.ffts)-1)
	var ab, aa, bb float64
	for i := range v.looks {
		l := &v.looks[i]
		if l.measured == 0 {
			continue
		}
		gain := 1 / math.Sqrt(v.floor[len(v.floor)/2]*float64(size))
		for j := range l.spectra {
			x, y := v.kin.of(&l.spectra[j], v.best, [2]float64{a, b}, order, float32(gain))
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
