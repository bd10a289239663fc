package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// An output is a station if its envelope is not Gaussian, or if it is louder than the receivers' own noise could be,
// over the whole band or a part, or if its spectrum has lines. No test depends on the gain of a channel.

const (
	// significant is the χ² that opens a station. It has one degree of freedom, and room for the search that found it.
	significant = 60
	// stillOn is the χ² that keeps a station open.
	stillOn = significant / 4
	// loud is the most of an output's power that may be noise for it to be a station on that ground. Noise gives 1 or more.
	loud = 0.25
)

// evidence is what speaks for one output being a station.
type evidence struct {
	shape    float64 // χ² of its envelope against a Gaussian's
	noise    float64 // the most of its power that can be the receivers' noise
	peaks    float64 // the share of its power in lines, or in bands where it is loud
	ghost    float64 // the share of its power that is a louder output, fading
	spectrum *spectrum
}

// shaped reports whether the envelope is the output's own and passes the bar, so that a score can be fitted to it.
func (e evidence) shaped(bar float64) bool { return e.shape > bar && e.ghost < 0.25 }

func (e evidence) station(bar float64) bool {
	return e.shaped(bar) || e.noise < loud*(1-e.ghost) || e.peaks > 2*e.ghost
}

// snr estimates the signal-to-noise ratio of the unit-power output z from the least of three upper bounds on its noise.
// One or other is tight for a station beside spare antennas, one that leaves some of the band empty, or one of constant
// envelope, whose kurtosis is minus the square of its share.
func (e evidence) snr(z dsp.Tile) float64 {
	const best, worst = 1e-9, 0.99
	_, fourth, _ := vec.Moments(z.IQ(0))
	kurtosis := fourth/float64(z.Len())/square(meanPower(z, 0)) - 2
	noise := min(e.noise, e.spectrum.floor(), 1-math.Sqrt(max(-kurtosis, 0)), worst)
	return 1/max(noise, best) - 1
}

// weigh gathers the evidence on each row of theta, which spans the sample's space.
func (f *fitter) weigh(s *sample, theta cmat.Matrix) []evidence {
	all, noise := make([]evidence, theta.Rows), theta.Sandwich(s.noise)
	spectrogram := mix(&f.z, theta, s.spectrogram)
	for k := range all {
		all[k] = evidence{noise: real(noise.At(k, k)), spectrum: newSpectrum(spectrogram, k)}
	}
	z := mix(&f.z, theta, s.x)
	for k := range all {
		e := &all[k]
		e.shape = shape(z.IQ(k)) * s.independent(e.spectrum.persistence())
		e.peaks = e.spectrum.lines()
	}
	addLoudBands(all, s.weights(theta))
	f.addGhosts(all, z)
	return all
}

// shape returns the χ² that one independent sample of a unit-power output gives against a Gaussian envelope.
func shape(re, im []float32) float64 {
	_, fourth, _ := vec.Moments(re, im)
	return max(square(fourth/float64(len(re))-2)/4, square(quietness(re, im)-gaussianQuiet)/gaussianQuietVariance)
}

// addLoudBands bounds the noise within each band as noiseBound does over all, which holds for noise of any colour.
func addLoudBands(all []evidence, W cmat.Matrix) {
	const loudInBand = 0.1
	parts := make([]float64, len(all))
	for from := 0; from < dsp.Bins; from += bandWidth {
		powers, noise := make([]float64, len(all)), make([]float64, len(all))
		for k, e := range all {
			powers[k] = e.spectrum.band(from)
		}
		for antenna := range W.Cols {
			total := math.SmallestNonzeroFloat64 // (R⁻¹)ᵢᵢ in this band, if the outputs are uncorrelated in it
			for k := range all {
				parts[k] = cmat.Power(W.At(k, antenna)) / powers[k]
				total += parts[k]
			}
			for k := range all {
				noise[k] += parts[k] / total
			}
		}
		for k := range all {
			if noise[k] < loudInBand {
				all[k].peaks += powers[k] * bandWidth / dsp.Bins
			}
		}
	}
}

// addGhosts finds the stations that show again, times t, in a spare dimension because they fade.
func (f *fitter) addGhosts(all []evidence, z dsp.Tile) {
	f.clock = resize(f.clock, z.Len())
	for t := range f.clock {
		f.clock[t] = float32(2*t+1)/float32(z.Len()) - 1
	}
	f.drift.Resize(z.Channels(), z.Len())
	for i := range z.Rows {
		vec.Product(f.drift.Row(i), z.Row(i), f.clock)
	}
	C := correlation(z, f.drift)
	for j, louder := range all {
		power := meanPower(f.drift, j) + silence
		for k := range all {
			if all[k].noise > louder.noise {
				all[k].ghost += cmat.Power(C.At(k, j)) / power
			}
		}
	}
}
