package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Contrast measures how far one output is from Gaussian.
type Contrast interface {
	// Score returns the contrast of the samples z = re + j·im: zero for Gaussian noise, and of either sign otherwise.
	// It overwrites each sample with φ(z), the derivative of n times the contrast by that sample's z*.
	Score(re, im []float32) float64
}

// Kurtosis is the contrast E|z|⁴ − 2(E|z|²)² − |E z²|² of Erdogan (4). It is −1 for a constant envelope and −2 for BPSK.
type Kurtosis struct{}

// Score implements Contrast.
func (Kurtosis) Score(re, im []float32) float64 {
	n := float64(len(re))
	second, fourth, pseudo := vec.Moments(re, im)
	second, fourth, pseudo = second/n, fourth/n, pseudo/complex(n, 0)
	vec.Cubic(re, im, 2, float32(2*second), complex64(pseudo))
	return fourth - 2*second*second - real(pseudo)*real(pseudo) - imag(pseudo)*imag(pseudo)
}

// The mean and variance of e^(−2|z|²) over unit Gaussian noise, the variance less what |z|² explains of it.
const (
	gaussianQuiet         = 1.0 / 3
	gaussianQuietVariance = 16.0 / 405
)

// quiet is the contrast E e^(−2|z|²), which grows with the time that an output spends near zero. It sees on-off keying
// at half duty, whose kurtosis is zero. Its score leaves out the part along z, which only rescales a row.
type quiet struct{ e []float32 }

func (c *quiet) Score(re, im []float32) float64 {
	n := float64(len(re))
	level := c.mean(re, im)
	var weighted [2]float64
	for k, row := range [][]float32{re, im} {
		square := c.e[len(re):]
		vec.Product(square, row, row)
		vec.Correlate(weighted[k:k+1], vec.Dense(square, 1, len(re)), vec.Dense(c.e, 1, len(re)))
	}
	slope := level - 2*(weighted[0]+weighted[1])/n
	gain := c.e[:len(re)]
	vec.Affine(gain, gain, -16, float32(16*slope))
	vec.Product(re, re, gain)
	vec.Product(im, im, gain)
	return 8 * (level - gaussianQuiet) // about as large as a kurtosis
}

// mean returns E e^(−2|z|²), and leaves the terms at the start of c.e.
func (c *quiet) mean(re, im []float32) float64 {
	c.e = resize(c.e, 2*len(re))
	e := c.e[:len(re)]
	vec.Power(e, re, im)
	vec.Affine(e, e, -2, 0)
	vec.Exp(e, e)
	return vec.Sum(e) / math.Max(float64(len(e)), 1)
}

// resize returns a slice of n arbitrary elements, reusing s if it is long enough.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
