package ica

import (
	"math"
	"slices"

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
	shaped    bool    // its envelope is not Gaussian, and is its own, so that a score can be fitted to it
	impulsive bool    // its envelope is that of impulses, which may be the receivers' own
	kurtosis  float64 // of the envelope
	noise     float64 // the most of its power that can be the receivers' noise
	peaks     float64 // the share of its power in lines, or in bands where it is loud
	ghost     float64 // the share of its power that is a louder output, fading
	spectrum  *spectrum
}

func (e evidence) station() bool {
	return e.shaped || e.noise < loud*(1-e.ghost) || e.peaks > 4*e.ghost
}

// weigh gathers the evidence on each row of theta, which spans the sample's space. Rows that are expected to be shaped
// need less.
func (f *fitter) weigh(s *sample, theta cmat.Matrix, expected func(row int) bool) []evidence {
	const (
		mostSteps = 0.25 // share of an output's power that may be rounding, which is not Gaussian either
	)
	all, noise, W := make([]evidence, theta.Rows), theta.Sandwich(s.noise), s.weights(theta)
	spectrogram := f.pair.mix(&f.z, theta, s.spectrogram)
	for k := range all {
		all[k] = evidence{noise: real(noise.At(k, k)), spectrum: newSpectrum(spectrogram, k)}
		all[k].peaks = all[k].spectrum.lines()
	}
	addLoudBands(all, W)
	addOwnColour(all)
	z := f.pair.mix(&f.z, theta, s.x)
	f.addGhosts(all, z)

	for k := range all {
		e, bar := &all[k], float64(significant)
		if expected(k) {
			bar = stillOn
		}
		chi2, kurtosis, realValued := shape(z.IQ(k))
		e.kurtosis = kurtosis
		// The core gives a ghost heavy tails by mixing some of its station into it, which hides most of it from the test.
		mostGhost := 0.25
		if kurtosis > 0 && e.noise > loud {
			mostGhost = min(0.03+float64(4*len(all))/s.independent(e.spectrum.overlap(e.spectrum)), mostGhost)
		}
		persistence := e.spectrum.persistence()
		chi2 *= s.independent(persistence)
		e.shaped = e.ghost < mostGhost && s.quantization*cmat.Energy(W.Row(k)) < mostSteps &&
			(chi2 > bar || chi2 > stillOn && kurtosis < 0 && f.confirms(s, W.Slice(k, k+1), persistence))
		if e.shaped && kurtosis > 0 && !realValued && !f.batch && !persists(mix(&f.subset, theta.Slice(k, k+1), s.snippets), e.spectrum) {
			e.shaped, e.impulsive = false, true
			e.shaped = e.station() // if something else speaks for it
		}
	}
	return all
}

// confirms reports whether the frames that a sample has left out show an envelope steadier than noise's, under weights
// that were found without them. It reads on for as long as the evidence grows.
func (f *fitter) confirms(s *sample, w cmat.Matrix, persistence float64) bool {
	const mostPhases, growth = 8, 3 // χ² a phase
	var kurtosis float64
	for phase := 1; phase < min(s.stride, mostPhases); phase++ {
		kurtosis += (envelopeOf(mix(&f.subset, w, s.phase(phase))).kurtosis - kurtosis) / float64(phase)
		chi2 := square(min(kurtosis, 0)) / 4 * float64(phase*s.x.Len()) / persistence
		if chi2 > significant/2 || chi2 < growth*float64(phase) {
			return chi2 > significant/2
		}
	}
	return false
}

// persists reports whether an output's envelope lasts longer than its spectrum explains. A keyed or spoken station's
// does, and that of impulsive noise does not.
func persists(z dsp.Tile, s *spectrum) bool {
	const lag = 2 // frames
	quiet, other := z.IQ(0)
	vec.Power(quiet, quiet, other)
	vec.Affine(quiet, quiet, -2, 0)
	vec.Exp(quiet, quiet)
	vec.Affine(quiet, quiet, 1, float32(-vec.Sum(quiet)/float64(len(quiet))))
	var lagged [1]float64
	vec.Correlate(lagged[:], vec.Dense(quiet, 1, len(quiet)-lag), vec.Dense(quiet[lag:], 1, len(quiet)-lag))
	coherence := cmat.Power(s.autocorrelation(lag))
	gaussian := 5 * coherence / (9 - 4*coherence) // what Gaussian noise of that spectrum gives
	return lagged[0] > vec.Energy(quiet)*(gaussian+(1-gaussian)*max(0.1, 4/math.Sqrt(float64(len(quiet)))))
}

// admitImpulses takes clearly impulsive outputs for stations if there are no others, and no one antenna explains them.
func admitImpulses(all []evidence, steering cmat.Matrix, scales []float64) {
	if slices.ContainsFunc(all, func(e evidence) bool { return e.station() && !e.impulsive }) {
		return
	}
	for k, e := range all {
		h := balance(steering.Row(k), scales)
		if e.impulsive && e.kurtosis > 0.6 && cmat.Power(slices.MaxFunc(h, byPower)) < 0.9*cmat.Energy(h) {
			all[k].shaped = true
		}
	}
}

// shape returns the χ² that one independent sample of a unit-power output gives against circular Gaussian noise, the
// kurtosis of its envelope, and whether it is more noncircular than a receiver's imbalance could make it.
func shape(re, im []float32) (chi2, kurtosis float64, realValued bool) {
	const imbalance = 0.25
	kurtosis, _, pseudo := cumulant(re, im)
	kurtosis += cmat.Power(pseudo)
	chi2 = max(square(kurtosis)/4, square(quietness(re, im)-gaussianQuiet)/gaussianQuietVariance)
	if realValued = cmat.Power(pseudo) > square(imbalance); realValued {
		chi2 = max(chi2, cmat.Power(pseudo)/2)
	}
	return chi2, kurtosis, realValued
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

// addOwnColour finds a station that one antenna alone hears, and that no bound can therefore tell from that receiver's noise.
// It falls away within the middle of the band, where filters are flat, and where no other output falls with it.
func addOwnColour(all []evidence) {
	const steep, middle = 50, dsp.Bins / 5 // in power; bins on either side of the centre
	for k := range all {
		if all[k].noise < loud || all[k].peaks > 0 || len(all) == 1 { // it counts already, or has nothing to differ from
			continue
		}
		own := all[k].spectrum
		peak := slices.Index(own[:], slices.Max(own[:])) - bandWidth/2
		fall := func(s *spectrum, quiet int) float64 { return s.band(peak) / s.band(quiet) }
		for quiet := -middle; quiet+bandWidth <= middle; quiet++ {
			fallsToo := func(other evidence) bool {
				return other.spectrum != own && fall(own, quiet) <= steep*fall(other.spectrum, quiet)
			}
			if fall(own, quiet) > steep && !slices.ContainsFunc(all, fallsToo) {
				all[k].peaks = own.band(peak) * bandWidth / dsp.Bins
				break
			}
		}
	}
}

// addGhosts finds the stations that show again, times t, in a spare dimension because they fade.
func (f *fitter) addGhosts(all []evidence, z dsp.Tile) {
	const batch = 512 // frames, which stay in cache
	f.fader.z.Resize(z.Channels(), batch)
	clock, C := f.fader.ticks(z.Len()), cmat.New(z.Channels(), z.Channels())
	f.pair.halve(z.Channels(), 2, len(C.Data)*z.Len(), func(_, from, to int) {
		var energies [dsp.MaxChannels]float64
		rows := f.fader.z.Select(from, to)
		average(C.Slice(from, to), z.Len(), func(sums []float64) {
			for first := 0; first < z.Len(); first += batch {
				part := z.Slice(first, min(first+batch, z.Len()))
				moving := timesClock(rows.Slice(0, part.Len()), part.Select(from, to), clock[first:])
				vec.Correlate(sums, moving.Matrix, part.Matrix)
				for i := range moving.Rows {
					energies[from+i/2] += vec.Energy(moving.Row(i))
				}
			}
		})
		for j := from; j < to; j++ {
			cmat.Scale(C.Row(j), complex(1/math.Sqrt(energies[j]/float64(z.Len())+silence), 0))
		}
	})
	for j, louder := range all {
		for k := range all {
			if all[k].noise > louder.noise {
				all[k].ghost += cmat.Power(C.At(j, k))
			}
		}
	}
}
