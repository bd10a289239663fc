package channelize

import (
	"math"
	"math/cmplx"
)

const (
	knotCells = 4    // from one knot of the spline to the next
	reach     = 3    // knots that bear on a cell: the spline is quadratic
	stiffness = 3.0  // the cost of a second difference of 1, where a cell's residual costs 1
	loading   = 1e-6 // the cost of a weight of 1, which settles those that nothing else does
	fitPasses = 3
)

// splineFit finds the weights that leave least of the noise, as a penalised spline across the cells. It minimises
// Σ log(output power), by reweighted least squares: a cell counts inversely to what is left in it, so that a station
// that only shows once the noise is gone has next to no say.
type splineFit struct {
	others int            // antennas besides the reference
	normal [][]complex128 // the banded normal equations: row i has columns up to i, the diagonal last
	coeffs []complex128   // for each knot and other antenna: first the equations' right side, then their solution
	basis  [knotCells][reach]float64
}

func newSplineFit(antennas, cells int) *splineFit {
	others := antennas - 1
	unknowns := (cells/knotCells + reach - 1) * others
	f := &splineFit{others: others, normal: table[complex128](unknowns, reach*others), coeffs: make([]complex128, unknowns)}
	for i := range f.basis {
		u := (float64(i) + 0.5) / knotCells
		f.basis[i] = [reach]float64{(1 - u) * (1 - u) / 2, 0.5 + u*(1-u), u * u / 2}
	}
	return f
}

// other returns the antenna that is the ith besides the reference.
func other(i, reference int) int {
	if i >= reference {
		return i + 1
	}
	return i
}

// solve sets the weights of all cells from those that show noise. The reference's is 1, and that of an antenna whose
// level is 0 is 0.
func (f *splineFit) solve(weights [][]complex128, cells []covariance, noise []bool, levels []float64, reference int) {
	const deepest = 1e-9 // of a null, in power
	for _, w := range weights {
		clear(w)
		w[reference] = 1
	}
	for pass := range fitPasses {
		f.penalise(levels, reference)
		for cell, r := range cells {
			if !noise[cell] {
				continue
			}
			left := max(r.output(weights[cell]), deepest*r.power(reference))
			if pass == 0 {
				left /= 100 // a guess at the null, lest the first curve be far too stiff
			}
			f.observe(cell, r, 1/left, levels, reference)
		}
		solveBanded(f.normal, f.coeffs)
		for cell, w := range weights {
			for i := range f.others {
				var sum complex128
				for k, b := range f.basis[cell%knotCells] {
					sum += scaled(f.coeffs[(cell/knotCells+k)*f.others+i], b)
				}
				w[other(i, reference)] = cmplx.Conj(sum)
			}
		}
	}
}

// entries returns the normal equations' row for an antenna at a knot, from the first antenna at that knot or an
// earlier one.
func (f *splineFit) entries(knot, i, earlier int) []complex128 {
	return f.normal[knot*f.others+i][(reach-knot+earlier)*f.others-1-i:]
}

// penalise starts the equations with the cost of bending, in units that make the receivers' gains irrelevant.
func (f *splineFit) penalise(levels []float64, reference int) {
	clear(f.coeffs)
	for _, row := range f.normal {
		clear(row)
	}
	difference, knots := [reach]float64{1, -2, 1}, len(f.coeffs)/f.others
	for i := range f.others {
		unit := 1.0
		if level := levels[other(i, reference)]; level > 0 && levels[reference] > 0 {
			unit = level / levels[reference]
		}
		for knot := range knots {
			f.entries(knot, i, knot)[i] += complex(loading*unit, 0)
			for k := 0; k < reach && knot+reach <= knots; k++ {
				for l := range k + 1 {
					f.entries(knot+k, i, knot+l)[i] += complex(stiffness*unit*difference[k]*difference[l], 0)
				}
			}
		}
	}
}

// observe adds a cell's output power, times a cost, to what is minimised.
func (f *splineFit) observe(cell int, r covariance, cost float64, levels []float64, reference int) {
	knot, basis := cell/knotCells, &f.basis[cell%knotCells]
	for i := range f.others {
		antenna := other(i, reference)
		if levels[antenna] == 0 {
			continue
		}
		for k, b := range basis {
			f.coeffs[(knot+k)*f.others+i] -= scaled(r[antenna][reference], cost*b)
			for l := range k + 1 {
				row, by := f.entries(knot+k, i, knot+l), cost*b*basis[l]
				for j := range min(f.others, len(row)) {
					if column := other(j, reference); levels[column] > 0 {
						row[j] += scaled(r[antenna][column], by)
					}
				}
			}
		}
	}
}

// solveBanded replaces x by a⁻¹·x, and a by its Cholesky factor with the diagonal inverted. a is Hermitian and
// positive definite, and each of its rows holds a band of the same width that ends on the diagonal.
func solveBanded(a [][]complex128, x []complex128) {
	last := len(a[0]) - 1
	for i, row := range a {
		first, pivot := max(last-i, 0), real(row[last])
		for j := first; j < last; j++ {
			above, sum := a[i-last+j], row[j]
			for k, v := range above[last-j+first : last] {
				sum -= row[first+k] * cmplx.Conj(v)
			}
			row[j] = scaled(sum, real(above[last]))
			pivot -= magnitude2(row[j])
			x[i] -= row[j] * x[i-last+j]
		}
		inverse := 0.0 // an unknown that is lost in rounding stays 0
		if pivot > 1e-13*real(row[last]) {
			inverse = 1 / math.Sqrt(pivot)
		}
		row[last], x[i] = complex(inverse, 0), scaled(x[i], inverse)
	}
	for i := len(a) - 1; i >= 0; i-- {
		x[i] = scaled(x[i], real(a[i][last]))
		for j := max(last-i, 0); j < last; j++ {
			x[i-last+j] -= cmplx.Conj(a[i][j]) * x[i]
		}
	}
}
