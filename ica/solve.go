package ica

import (
	"iter"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// iterate is one point on the way up an objective.
type iterate struct {
	theta cmat.Matrix
	terms []float64 // of the objective, at the point before
	moved []float64 // 1 − |θ·θᴴ before|², for each row
}

// fixedPoint yields Θ ← polar(γΘ + ∇J), Erdogan (22) and (23), without end.
func fixedPoint(objective Objective, theta cmat.Matrix, gamma float64) iter.Seq[iterate] {
	return func(yield func(iterate) bool) {
		for {
			e := objective.Evaluate(theta, 0)
			terms, gradient := e.Terms, e.Gradient
			for k, c := range e.Curvature {
				cmat.AddScaled(gradient.Row(k), complex(-c, 0), theta.Row(k))
			}
			next := cmat.Polar(gradient.Plus(gamma, theta))
			moved := make([]float64, theta.Rows)
			for k := range moved {
				moved[k] = 1 - cmat.Likeness(next.Row(k), theta.Row(k))
			}
			if theta = next; !yield(iterate{theta: theta, terms: terms, moved: moved}) {
				return
			}
		}
	}
}

// askew returns an n × n rotation by some 20 degrees. The axes that a whitening or another contrast leaves can be an
// exact saddle of the objective (Erdogan, section V), where the fixed point would stay.
func askew(n int) cmat.Matrix {
	m := cmat.Identity(n)
	for i := range n {
		for j := range i {
			m.Set(j, i, 0.33+0.12i)
			m.Set(i, j, -0.33+0.12i)
		}
	}
	return cmat.GramSchmidt(m)
}
