package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Objective is a function J(Θ) to maximize over matrices with orthonormal rows, Erdogan (3), that is a sum of one term
// for each row.
type Objective interface {
	// Evaluate returns each row's term, and the gradient ∂J/∂Θ*.
	Evaluate(theta cmat.Matrix) (terms []float64, gradient cmat.Matrix)
}

// sampled is the objective Σ|contrast(zₖ)| of z = Θ·x, for white samples x: Erdogan (4) for any contrast. Each output
// climbs away from Gaussian on its own side, so sub- and super-Gaussian stations part at once.
type sampled struct {
	x        dsp.Tile
	contrast Contrast
	z        *dsp.Tile // scratch
}

func (o sampled) Evaluate(theta cmat.Matrix) (terms []float64, gradient cmat.Matrix) {
	z := mix(o.z, theta, o.x)
	terms = make([]float64, theta.Rows)
	for k := range terms {
		terms[k] = o.contrast.Score(z.IQ(k))
	}
	gradient = correlation(z, o.x)
	for k, term := range terms {
		cmat.Scale(gradient.Row(k), complex(math.Copysign(1, term), 0))
		terms[k] = math.Abs(term)
	}
	return terms, gradient
}
