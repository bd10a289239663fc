package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// The mean and variance of e^(−2|z|²) over unit Gaussian noise, the variance less what |z|² explains of it.
const (
	gaussianQuiet         = 1.0 / 3
	gaussianQuietVariance = 16.0 / 405
)

// quiet is the distance of E e^(−2|z|²) from a Gaussian's, which grows with the time that an output spends near zero.
// It sees on-off keying at half duty, whose kurtosis is zero.
type quiet struct{}

// quietBatch is the number of samples worked at a time, on the stack.
const quietBatch = 512

func (quiet) Score(re, im []float32) (value, curvature float64) {
	const scale = 8 // makes it about as large as a kurtosis
	var buffer [2][quietBatch]float32
	var weighted [1]float64
	excess := quietness(re, im) - gaussianQuiet
	slope := -2 * math.Copysign(scale, excess)
	for from := 0; from < len(re); from += quietBatch {
		n := min(quietBatch, len(re)-from)
		x, y, a, e := re[from:][:n], im[from:][:n], buffer[0][:n], buffer[1][:n]
		vec.Power(a, x, y)
		vec.Affine(e, a, -2, 0)
		vec.Exp(e, e)
		vec.Correlate(weighted[:], vec.Dense(a, 1, n), vec.Dense(e, 1, n))
		vec.Affine(e, e, float32(slope), 0)
		vec.Product(x, x, e)
		vec.Product(y, y, e)
	}
	return scale * math.Abs(excess), slope * (excess + gaussianQuiet - 2*weighted[0]/float64(len(re)))
}

// quietness returns E e^(−2|z|²).
func quietness(re, im []float32) (mean float64) {
	var buffer [quietBatch]float32
	for from := 0; from < len(re); from += quietBatch {
		e := buffer[:min(quietBatch, len(re)-from)]
		vec.Power(e, re[from:], im[from:])
		vec.Affine(e, e, -2, 0)
		vec.Exp(e, e)
		mean += vec.Sum(e) / float64(len(re))
	}
	return mean
}
