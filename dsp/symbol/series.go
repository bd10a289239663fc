package symbol

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// tiny keeps a quotient finite when a signal of about unit power falls silent.
const tiny = 1e-20

// sized gives a scratch slice n elements of arbitrary contents, and returns it.
func sized[T any](s *[]T, n int) []T {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

// cumulate sets sums[i] to the sum of the first i elements of x.
func cumulate(sums *[]float64, x []float32) []float64 {
	s := sized(sums, len(x)+1)
	var sum float64
	s[0] = 0
	for i, v := range x {
		sum += float64(v)
		s[i+1] = sum
	}
	return s
}

// average sets dst to the mean of src over reach elements on either side, or as many as there are. dst may be src.
func (a *Analyzer) average(dst, src []float32, reach int) {
	sums := cumulate(&a.sums, src)
	for i := range dst {
		from, to := max(0, i-reach), min(len(src), i+reach+1)
		dst[i] = float32((sums[to] - sums[from]) / float64(to-from))
	}
}

// standardize gives x a mean of 0 and a variance of 1, and returns the mean and the deviation that it had.
func standardize(x []float32) (mean, deviation float64) {
	mean = vec.Sum(x) / float64(len(x))
	vec.Affine(x, x, 1, float32(-mean))
	deviation = math.Sqrt(vec.Energy(x)/float64(len(x)) + tiny)
	vec.Affine(x, x, float32(1/deviation), 0)
	return mean, deviation
}

// A clock marks the centres of the symbols that lie well inside a signal.
type clock struct {
	first, period float64 // samples
	symbols       int
}

// clockOf returns the clock whose symbols are centred a share of a period after the crests of a line, in n samples.
func clockOf(l line, delay float64, n int) clock {
	period := 1 / l.frequency
	start := delay - l.phase
	first := (start - math.Floor(start) + 1) * period
	return clock{first, period, max(0, int((float64(n-3)-first)/period))}
}

// strobe sets dst to x at so many steps a symbol, by cubic interpolation.
func (c clock) strobe(dst, x []float32, steps int) {
	step := c.period / float64(steps)
	for i := range dst {
		t := c.first + float64(i)*step
		k := int(t)
		u, y := float32(t-float64(k)), x[k-1:k+3]
		even := (y[0]+y[2])/2 - y[1]
		odd := (y[3]-y[0])/6 + (y[1]-y[2])/2
		dst[i] = y[1] + u*(y[2]-y[1]-even-odd+u*(even+u*odd))
	}
}
