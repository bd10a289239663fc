package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Objective is a function J(Θ) to maximize over matrices with orthonormal rows, Erdogan (3). It is a sum of one term
// for each row.
type Objective interface {
	// Evaluate takes the rows of Θ from the given one on: all of them, but for deflation.
	Evaluate(rows cmat.Matrix, first int) Evaluation
}

// Evaluation is an objective at one point.
type Evaluation struct {
	Terms     []float64   // each row's
	Gradient  cmat.Matrix // ∂J/∂Θ*
	Curvature []float64   // the least that each term curves by, away from its row
}

// Value returns J.
func (e Evaluation) Value() (sum float64) {
	for _, term := range e.Terms {
		sum += term
	}
	return sum
}

// Sampled is the objective Σ contrast(zₖ) of the outputs z = Θ·x, estimated from white samples. One goroutine may use
// it at a time.
type Sampled struct {
	x         dsp.Tile
	contrasts []Contrast
	z         *dsp.Tile
	pair      Pair
}

// NewSampled returns the objective over white samples, with one contrast for all outputs or one for each.
func NewSampled(white dsp.Tile, contrasts ...Contrast) Sampled {
	if len(contrasts) == 0 {
		contrasts = []Contrast{Kurtosis{}}
	}
	return Sampled{x: white, contrasts: contrasts, z: new(dsp.Tile)}
}

// Evaluate implements Objective.
func (o Sampled) Evaluate(rows cmat.Matrix, first int) Evaluation {
	e := Evaluation{Terms: make([]float64, rows.Rows), Curvature: make([]float64, rows.Rows)}
	e.Gradient = o.pair.scored(o.z, rows, o.x, func(k int, re, im []float32) {
		e.Terms[k], e.Curvature[k] = o.contrasts[(first+k)%len(o.contrasts)].Score(re, im)
	})
	return e
}

// ExactKurtosis is the kurtosis objective with no error of estimation, Erdogan (28): Σ |κₘ|·|Θₙₘ|⁴ for unmixed sources
// of the kurtoses κ. It is convex, and the setting of that paper's examples.
type ExactKurtosis []float64

// Evaluate implements Objective, with the gradient of Erdogan (29).
func (kurtoses ExactKurtosis) Evaluate(rows cmat.Matrix, _ int) Evaluation {
	e := Evaluation{Terms: make([]float64, rows.Rows), Curvature: make([]float64, rows.Rows), Gradient: rows.Clone()}
	for n := range rows.Rows {
		for m, v := range rows.Row(n) {
			weight := max(kurtoses[m], -kurtoses[m]) * cmat.Power(v)
			e.Terms[n] += weight * cmat.Power(v)
			e.Gradient.Set(n, m, complex(2*weight, 0)*v)
		}
	}
	return e
}
