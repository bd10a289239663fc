package cmat

import (
	"cmp"
	"math"
	"slices"
)

// Eigen decomposes a finite Hermitian matrix as a = vᴴ·diag(values)·v. The values fall, and v is unitary.
//
// It is Jacobi's method, which suits what tracking asks of it: small matrices that are nearly diagonal already. On those
// it is several times quicker than gonum on the real form, which the tests hold it to.
func Eigen(a Matrix) (values []float64, v Matrix) {
	const mostSweeps, negligible = 40, 1e-16
	mustFit(a.Rows == a.Cols)
	n, scale := a.Rows, 0.0
	for _, part := range Parts(a.Data) {
		scale = max(scale, math.Abs(part))
	}
	if !(scale <= math.MaxFloat64) {
		panic("cmat: eigenvalues of a matrix that is not finite")
	}
	rest, v := a.Clone(), Identity(n)
	for i := range Parts(rest.Data) {
		Parts(rest.Data)[i] /= cmp.Or(scale, 1) // so that no square overflows
	}
	for sweep, turned := 0, true; turned && sweep < mostSweeps; sweep++ {
		turned = false
		for i := range n {
			for j := range i {
				if Power(rest.At(i, j)) > negligible*negligible*max(math.Abs(real(rest.At(i, i))*real(rest.At(j, j))), negligible) {
					c, s := rest.annul(i, j)
					v.Turn(i, j, c, s)
					turned = true
				}
			}
		}
	}

	order, values := make([]int, n), make([]float64, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(real(rest.At(j, j)), real(rest.At(i, i))) })
	for k, i := range order {
		values[k] = scale * real(rest.At(i, i))
	}
	return values, v.Pick(order)
}

// annul turns a Hermitian matrix, in place, by the least rotation that makes element i, j zero, and returns that.
func (a Matrix) annul(i, j int) (c float64, s complex128) {
	first, second, cross := real(a.At(i, i)), real(a.At(j, j)), a.At(i, j)
	half := (first - second) / 2
	slope := 1 / (half + math.Copysign(math.Sqrt(half*half+Power(cross)), half)) // the tangent, over cross
	c = 1 / math.Sqrt(1+slope*slope*Power(cross))
	s = complex(c*slope, 0) * cross
	a.Turn(i, j, c, s)
	upper, lower := a.Row(i), a.Row(j)
	upper[i], upper[j] = complex(first+slope*Power(cross), 0), 0
	lower[i], lower[j] = 0, complex(second-slope*Power(cross), 0)
	for k := range upper {
		a.Data[k*a.Cols+i], a.Data[k*a.Cols+j] = conjugate(upper[k]), conjugate(lower[k])
	}
	return c, s
}

// Turn applies a Givens rotation to rows i and j, in place.
func (a Matrix) Turn(i, j int, c float64, s complex128) {
	upper := a.Row(i)
	lower := a.Row(j)[:len(upper)]
	for k, x := range upper {
		y := lower[k]
		upper[k], lower[k] = complex(c*real(x), c*imag(x))+s*y, complex(c*real(y), c*imag(y))-conjugate(s)*x
	}
}

func conjugate(v complex128) complex128 { return complex(real(v), -imag(v)) }

// CountEigenvaluesOver returns how many eigenvalues of a Hermitian matrix exceed a level, at a small part of the cost of
// finding them: as many as elimination on a − level has positive pivots (Sylvester's law of inertia).
func CountEigenvaluesOver(a Matrix, level float64) (count int) {
	rest := a.Plus(-level, Identity(a.Rows))
	for k := range rest.Rows {
		pivot := cmp.Or(real(rest.At(k, k)), -1e-16*math.Abs(level))
		if pivot > 0 {
			count++
		}
		for i := k + 1; i < rest.Rows; i++ {
			AddScaled(rest.Row(i)[k:], rest.At(i, k)*complex(-1/pivot, 0), rest.Row(k)[k:])
		}
	}
	return count
}
