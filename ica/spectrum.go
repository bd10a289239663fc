package ica

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// spectrum is an output's power by frequency, with a mean of 1.
type spectrum [dsp.Bins]float64

var ones = slices.Repeat([]float32{1}, mostSpectra)

// newSpectrum averages one channel of a spectrogram.
func newSpectrum(spectrogram dsp.Tile, channel int) *spectrum {
	var s spectrum
	var powers [dsp.Bins * mostSpectra]float32
	frames, total := spectrogram.Len()/dsp.Bins, 0.0
	re, im := spectrogram.IQ(channel)
	vec.Power(powers[:len(re)], re, im)
	vec.Correlate(s[:], vec.Dense(powers[:], dsp.Bins, frames), vec.Dense(ones, 1, frames))
	for bin := range s {
		s[bin] += silence
		total += s[bin]
	}
	for bin := range s {
		s[bin] *= dsp.Bins / total
	}
	return &s
}

// overlap returns how many successive frames count as one independent sample of the correlation of two outputs.
func (s *spectrum) overlap(other *spectrum) float64 { return floats.Dot(s[:], other[:]) / dsp.Bins }

// persistence returns how many successive frames count as one independent sample of the envelope: Σ|r(τ)|⁴ over the
// autocorrelation r.
func (s *spectrum) persistence() (frames float64) {
	for shift := range dsp.Bins/2 + 1 { // the spectrum of |r|², which is even
		rest := dsp.Bins - shift
		term := square((floats.Dot(s[:rest], s[shift:])+floats.Dot(s[rest:], s[:shift]))/dsp.Bins) / dsp.Bins
		if frames += term; shift%(dsp.Bins/2) != 0 {
			frames += term
		}
	}
	return frames
}

// autocorrelation returns E z(t + lag)·z*(t).
func (s *spectrum) autocorrelation(lag int) (r complex128) {
	for bin, power := range s {
		r += cmplx.Rect(power/dsp.Bins, 2*math.Pi*float64(bin*lag)/dsp.Bins)
	}
	return r
}

// bandWidth is the number of bins in a band.
const bandWidth = 4

// band returns the mean power of the band from the given bin, wrapping round.
func (s *spectrum) band(from int) (power float64) {
	for bin := range bandWidth {
		power += s[(from+bin+dsp.Bins)%dsp.Bins]
	}
	return power / bandWidth
}

// floor returns the share of the power that is noise, white over the given share of the rate, or more if the output's
// station fills most of that.
func (s *spectrum) floor(bandwidth float64) float64 {
	var room [dsp.Bins / bandWidth]float64
	bands := room[:2*max(int(bandwidth*float64(len(room)/2)), 2)]
	for k := range bands {
		bands[k] = s.band((k - len(bands)/2) * bandWidth)
	}
	slices.Sort(bands)
	return bands[2] * bandwidth // the lowest two may be where a filter rolls off
}

// lines returns the share of the power that stands in narrow peaks, 10 dB over the spectrum on both sides. A
// receiver's filter colours noise too, but does not make lines of it.
func (s *spectrum) lines() (share float64) {
	const skirt = 3 // bins
	for bin, power := range s {
		if power > 10*max(s.band(bin-skirt-bandWidth+1), s.band(bin+skirt)) {
			share += power / dsp.Bins
		}
	}
	return share
}
