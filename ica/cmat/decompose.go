package cmat

import "math"

// Polar returns the matrix with orthonormal rows that is nearest to a, which has no more rows than columns:
// (a·aᴴ)^(−1/2)·a. Where a is singular many are as near, and it returns one of them.
func Polar(a Matrix) Matrix {
	_, v := Eigen(a.MulH(a))
	// The rows of v·a are orthogonal already, and longest first.
	return v.H().Mul(GramSchmidt(v.Mul(a)))
}

// GramSchmidt makes each row of a a unit vector orthogonal to those above it. A row that adds no dimension is replaced
// by one that does. a has no more rows than columns.
func GramSchmidt(a Matrix) Matrix {
	mustFit(a.Rows <= a.Cols)
	q := a.UnitRows()
	for i := range q.Rows {
		enough := 1e-10
		for axis := 0; q.orthonormalizeRow(i) < enough; axis++ {
			clear(q.Row(i))
			q.Set(i, axis, 1)
			enough = math.Sqrt(0.5 / float64(q.Cols)) // some axis always leaves this much
		}
	}
	return q
}

// Complement returns an orthonormal basis of the rows orthogonal to those of a, which are independent.
func Complement(a Matrix) Matrix {
	whole := New(a.Cols, a.Cols)
	copy(whole.Data, a.Data)
	return GramSchmidt(whole).Slice(a.Rows, a.Cols)
}

// orthonormalizeRow makes row i a unit vector orthogonal to the orthonormal rows above it, and returns the length of
// what they left of it.
func (a Matrix) orthonormalizeRow(i int) float64 {
	row := a.Row(i)
	for range 2 { // the second pass removes what rounding left
		for j := range i {
			AddScaled(row, -Dot(row, a.Row(j)), a.Row(j))
		}
	}
	return Normalize(row)
}

// InverseRoot returns v with v·a·vᴴ = 1, for a positive semidefinite a, by Cholesky's method with pivoting. It has a
// row for each dimension of a: a variable counts as one if the others leave more than the share floor of its power
// unexplained, so scaling the variables changes nothing. Those of no power, or of NaN, are left out.
func InverseRoot(a Matrix, floor float64) Matrix {
	n := a.Rows
	v, rest := New(n, n), a.Clone()
	residuals := Identity(n) // row i gives what the rows of v so far leave of variable i; rest is their covariance
	for rank := range n {
		pivot, best := -1, floor
		for i := range n {
			if share := real(rest.At(i, i)) / real(a.At(i, i)); share > best {
				pivot, best = i, share
			}
		}
		if pivot < 0 {
			return v.Slice(0, rank)
		}
		power := real(rest.At(pivot, pivot))
		AddScaled(v.Row(rank), complex(1/math.Sqrt(power), 0), residuals.Row(pivot))
		for i := range n {
			if i != pivot {
				gain := -rest.At(i, pivot) * complex(1/power, 0)
				AddScaled(rest.Row(i), gain, rest.Row(pivot))
				AddScaled(residuals.Row(i), gain, residuals.Row(pivot))
			}
		}
		clear(rest.Row(pivot))
	}
	return v
}
