package ica

import (
	"iter"
	"math"
	"math/cmplx"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// workLength is the number of samples that a contrast works at a time, few enough to stay in the first-level cache.
const workLength = 512

type workRows [2][workLength]float32

func (r *workRows) first(n int) vec.Complex { return vec.Complex{Re: r[0][:n], Im: r[1][:n]} }

// workspace is the memory of one call to a contrast.
type workspace struct{ input, value, slope, phasor workRows }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace {
	w, _ := workspaces.Get().(*workspace)
	return w
}

// inBatches cuts a signal into pieces that fit a workspace.
func inBatches(re, im []float32) iter.Seq[vec.Complex] {
	return func(yield func(vec.Complex) bool) {
		for from := 0; from < len(re); from += workLength {
			to := min(from+workLength, len(re))
			if !yield(vec.Complex{Re: re[from:to], Im: im[from:to]}) {
				return
			}
		}
	}
}

// spin multiplies a signal by gain·e^(j·phase).
func (w *workspace) spin(re, im []float32, gain, phase float64) {
	if gain == 1 && phase == 0 {
		return
	}
	by, u := cmplx.Rect(gain, phase), w.phasor.first(workLength)
	w.phasor = workRows{}
	vec.Affine(u.Re, u.Re, 0, float32(real(by)))
	vec.Affine(u.Im, u.Im, 0, float32(imag(by)))
	for z := range inBatches(re, im) {
		vec.Rotate(z.Re, z.Im, u.Re, u.Im)
	}
}

// overGaussian returns the mean of a function over circular unit Gaussian noise, by the midpoint rule.
func overGaussian(levels func(*workspace, vec.Complex) []float32) (mean float64) {
	const (
		points = 256 // along each axis
		step   = 10.0 / points
	)
	at := func(i int) float64 { return (float64(i) - (points-1)/2.0) * step }
	var density [points]float64
	for i := range density {
		density[i] = math.Exp(-square(at(i))) * step / math.SqrtPi
	}
	w := new(workspace)
	z := w.input.first(points)
	for row := range points {
		for i := range points {
			z.Set(i, complex(at(i), at(row)))
		}
		for i, level := range levels(w, z) {
			mean += float64(level) * density[i] * density[row]
		}
	}
	return mean
}
