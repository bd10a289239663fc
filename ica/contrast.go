package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Contrast measures how far one output is from Gaussian. It holds no state, so any goroutine may use it.
type Contrast interface {
	// Score returns the contrast of the samples z = re + j·im, signed so that more is better: a solver maximizes it.
	// It overwrites each sample with φ, the derivative of n times the contrast by that sample's z*.
	// curvature is E ∂φ/∂z: the contrast's curvature towards any other, circular, output.
	Score(re, im []float32) (value, curvature float64)
}

// Kurtosis is the magnitude of E|z|⁴ − 2(E|z|²)² − |E z²|², Erdogan (4). Each output climbs away from Gaussian on its
// own side, so sub- and super-Gaussian stations part at once.
type Kurtosis struct{}

// Score implements Contrast.
func (Kurtosis) Score(re, im []float32) (value, curvature float64) {
	kurtosis, power, pseudo := cumulant(re, im)
	vec.Cubic(re, im, float32(math.Copysign(2, kurtosis)), float32(2*power), complex64(pseudo))
	return math.Abs(kurtosis), 0
}

// cumulant returns the kurtosis of z, with E|z|² and E z².
func cumulant(re, im []float32) (kurtosis, power float64, pseudo complex128) {
	n := float64(len(re))
	power, fourth, pseudo := vec.Moments(re, im)
	power, pseudo = power/n, pseudo/complex(n, 0)
	return fourth/n - 2*power*power - cmat.Power(pseudo), power, pseudo
}
