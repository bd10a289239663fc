package sim

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

const (
	driftSpan  = 2048 // samples over which a gain is one polynomial
	driftTerms = 3
	sinrLimit  = 1e10 // either way; it keeps decibels finite
)

// SINR returns, in dB, how far a true signal stands above everything else in an output of the same length.
//
// It measures as a receiver with gain and phase loops would: the output is multiplied by the best gain that is a
// parabola over each 2,048 samples or so, and the mean square error e against the truth, as a share of the truth's
// power, gives the SINR (1 − e)/e. The result is within ±100 dB, and NaN if the truth is silent or the output not finite.
func SINR(truth, output []complex64) float64 {
	var f fit
	f.add(truth, output)
	return f.sinr()
}

// A fit sums the energy of the truth, and the part of it that an output fails to explain.
type fit struct{ energy, residual float64 }

func (f *fit) sinr() float64 {
	ratio := (f.energy - f.residual) / f.residual
	return 10 * math.Log10(min(max(ratio, 1/sinrLimit), sinrLimit))
}

func (f *fit) add(truth, output []complex64) {
	if len(truth) != len(output) {
		panic("sim: truth and output differ in length")
	}
	n := len(truth)
	spans := max(n/driftSpan, 1)
	for i := range spans {
		from, to := i*n/spans, (i+1)*n/spans
		if to-from > driftTerms {
			f.addSpan(truth[from:to], output[from:to])
		}
	}
}

// addSpan solves the least-squares problem truth ≈ Σ cⱼ·tʲ·output, whose Gram matrix is real.
func (f *fit) addSpan(truth, output []complex64) {
	n := float64(len(truth))
	var energy float64
	var moments [2*driftTerms - 1]float64
	var cross [driftTerms]complex128
	for i, v := range output {
		s, y, t := complex128(truth[i]), complex128(v), 2*float64(i)/n-1
		energy += power(s)
		a, c := power(y), s*complex(real(y), -imag(y))
		for j := range moments {
			moments[j] += a
			a *= t
		}
		for j := range cross {
			cross[j] += c
			c *= complex(t, 0)
		}
	}

	gram, b := mat.NewDense(driftTerms, driftTerms, nil), mat.NewDense(driftTerms, 2, nil)
	for j, c := range cross {
		gram.SetRow(j, moments[j:j+driftTerms])
		b.SetRow(j, []float64{real(c), imag(c)})
	}
	residual := energy + 0*moments[0] // NaN if the output is not finite
	var c mat.Dense
	if c.Solve(gram, b) == nil {
		c.MulElem(&c, b)
		// Each term fitted also takes away one sample's worth of the error.
		residual = max(residual-mat.Sum(&c), 0) * n / (n - driftTerms)
	}
	f.energy += energy
	f.residual += residual
}
