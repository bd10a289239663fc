package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// envelope is the distribution of a = |z|² over its mean.
type envelope struct {
	kurtosis float64 // E a² − 2: −1 if constant, and 0 for noise
	flatness float64 // the fourth central moment over the squared variance: 1.5 for a sinusoid, 3 for a bell
}

func envelopeOf(z dsp.Tile) envelope {
	const enough = 2048
	re, im := z.IQ(0)
	kurtosis, power, pseudo := cumulant(re, im)
	var second, fourth, n float64
	for t := 0; t < len(re); t += len(re)/enough + 1 {
		d := square(float64(re[t]*re[t]+im[t]*im[t]) - power)
		second, fourth, n = second+d, fourth+d*d, n+1
	}
	return envelope{
		kurtosis: (kurtosis + cmat.Power(pseudo)) / (power*power + silence),
		flatness: n * fourth / (second*second + silence),
	}
}

// The least and the largest share of an output that is put down to noise.
const leastNoise, mostNoise = 1e-9, 0.99

// noiseShare estimates how much of an output's power is noise, as the least of its upper bounds. One or other is tight
// for a station beside spare antennas, where the share is measured; for one that leaves some of the band empty, down to a
// floor; and for one of constant envelope, whose kurtosis is minus the square of its share.
func noiseShare(e evidence, shape envelope, measured, floor float64, spare bool) float64 {
	const surelyConstant = 0.03
	byEnvelope := 1 - math.Sqrt(max(-shape.kurtosis, 0))
	if !spare && byEnvelope < surelyConstant {
		return max(byEnvelope, leastNoise) // it alone sees what is left of stations that there was no antenna for
	}
	return max(min(measured, e.noise, floor, byEnvelope, mostNoise), leastNoise)
}

// company returns the share of an output's signal that belongs to further stations, as far as its envelope tells: 0 if
// it is like that of one. Stations that add up come nearer to Gaussian than any one modulation does, 64-QAM with its
// −0.48 included, and two constant envelopes beat as a sinusoid.
func (e envelope) company(noise, independent float64) float64 {
	const weakest, beating = -0.45, 1.9
	signal := 1 - noise
	kurtosis, doubt := e.kurtosis/square(signal), 4/math.Sqrt(independent)/square(signal)
	// Noise that is overrated by a tenth of itself must not make a weak station a mixture.
	diluted := kurtosis > weakest+doubt+0.2*noise && kurtosis < -2*doubt-0.05
	if !diluted && (e.flatness > beating || kurtosis > -0.4) {
		return 0
	}
	return (1 - math.Sqrt(min(max(-2*kurtosis-1, 0), 1))) / 2 // exact for two constant envelopes
}

// judge returns the SINR, as a ratio, and the verdict of station k of a run, whose rows of unit power are theta.
func (r *run) judge(theta cmat.Matrix, k int) (float64, Verdict) {
	f, leak := r.findings[k], 0.0
	for j := range theta.Rows {
		if j != k { // under the MMSE combiner, outputs correlate by as much as they leak, and by chance
			leak += max(cmat.Power(cmat.Dot(theta.Row(k), theta.Row(j)))-4/r.independent(k, j), 0)
		}
	}
	// The row's own error takes in other stations, and of the spare dimensions no more than shunNoise allows.
	variance, spare := min(f.variance(), 1/(1-f.noise)), float64(theta.Cols-theta.Rows)
	doubt := float64(theta.Rows-1)*variance/r.independent(k, k) + min(spare*variance/r.whitener.samples, f.noise/2)
	unwanted := min(f.noise/(1+f.carrier)+leak+doubt+f.company*(1-f.noise), 0.99)

	switch sinr := 1/unwanted - 1; {
	case f.company > 0:
		return sinr, Mixed
	case sinr < 1 || doubt > 0.05:
		return sinr, Searching
	default:
		return sinr, Separated
	}
}
