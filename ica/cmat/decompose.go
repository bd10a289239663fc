package cmat

import "math"

// Polar returns the matrix with orthonormal rows that is nearest to a, which has no more rows than columns:
// (a·aᴴ)^(−1/2)·a. Where a is singular many are as near, and it returns one of them.
func Polar(a Matrix) Matrix {
	if x, converged := newtonSchulz(a); converged {
		return x
	}
	_, v := Eigen(a.MulH(a))
	// The rows of v·a are orthogonal already, and longest first.
	return v.H().Mul(GramSchmidt(v.Mul(a)))
}

// newtonSchulz iterates x ← x + (1 − x·xᴴ)·x/2, which takes each singular value under √3 to 1. Being products alone, it is
// many times quicker than eigenvectors, unless a is nearly singular.
func newtonSchulz(a Matrix) (x Matrix, converged bool) {
	const mostSteps, lastMiss = 30, 1e-8 // a step squares the miss
	n, size := a.Rows, len(a.Data)
	borrowed := borrow(2*size + n*n)
	defer rooms.Put(borrowed)
	work := borrowed.data
	miss, before := Matrix{n, n, work[2*size:]}, Matrix{n, a.Cols, work[size : 2*size]}
	x = a.Clone()
	for step := range mostSteps {
		clear(miss.Data)
		miss.AddMul(x, x.adjointIn(work[:size]))
		shrink := 1.0
		if step == 0 {
			shrink = 1 / miss.eigenvalueBound()
			Scale(x.Data, complex(math.Sqrt(shrink), 0))
		}
		parts, missed := Parts(miss.Data), 0.0
		for i := range n {
			parts[2*i*(n+1)] -= 1 / shrink
		}
		for i, part := range parts {
			parts[i] = part * (-shrink / 2)
			missed += parts[i] * parts[i]
		}
		copy(before.Data, x.Data)
		if x.AddMul(miss, before); !(missed >= lastMiss*lastMiss) {
			return x, missed >= 0
		}
	}
	return x, false
}

// eigenvalueBound returns Gershgorin's, somewhat loosened to need no roots.
func (a Matrix) eigenvalueBound() (bound float64) {
	for i := range a.Rows {
		sum := 0.0
		for _, part := range Parts(a.Row(i)) {
			sum += math.Abs(part)
		}
		bound = max(bound, sum)
	}
	return bound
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
	// The right half of row i gives what the rows of v so far leave of variable i; the left half is their covariance.
	borrowed := borrow((2*n + 3) * n)
	defer rooms.Put(borrowed)
	v, work := New(n, n), borrowed.data
	rest, gains, pivotRow := Matrix{n, 2 * n, work[3*n:]}, Matrix{n, 1, work[:n]}, Matrix{1, 2 * n, work[n : 3*n]}
	for i := range n {
		copy(rest.Row(i), a.Row(i))
		rest.Set(i, n+i, 1)
	}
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
		copy(pivotRow.Data, rest.Row(pivot))
		AddScaled(v.Row(rank), complex(1/math.Sqrt(power), 0), pivotRow.Data[n:])
		for i := range gains.Data {
			gains.Data[i] = rest.At(i, pivot) * complex(-1/power, 0)
		}
		rest.AddMul(gains, pivotRow)
		clear(rest.Row(pivot))
	}
	return v
}
