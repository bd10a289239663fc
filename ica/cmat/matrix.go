// Package cmat is the small dense complex algebra that ICA needs and gonum lacks.
//
// Operations return a new matrix and leave their operands alone, unless they say otherwise. Shapes that do not fit are
// a programmer's error and panic.
package cmat

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Matrix is a row-major complex matrix. Like a slice, a copy shares its elements with the original.
type Matrix struct {
	Rows, Cols int
	Data       []complex128
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: make([]complex128, rows*cols)}
}

// Identity returns the n × n identity.
func Identity(n int) Matrix {
	m := New(n, n)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

// FromRows returns a copy of at least one row, all of the same length.
func FromRows(rows ...[]complex128) Matrix {
	m := Matrix{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
	mustFit(!slices.ContainsFunc(rows, func(row []complex128) bool { return len(row) != m.Cols }))
	return m
}

// At returns the element in row i and column j.
func (a Matrix) At(i, j int) complex128 { return a.Data[i*a.Cols+j] }

// Set changes the element in row i and column j.
func (a Matrix) Set(i, j int, v complex128) { a.Data[i*a.Cols+j] = v }

// Row views row i.
func (a Matrix) Row(i int) []complex128 { return a.Data[i*a.Cols : (i+1)*a.Cols : (i+1)*a.Cols] }

// Slice views the rows from up to to.
func (a Matrix) Slice(from, to int) Matrix {
	return Matrix{Rows: to - from, Cols: a.Cols, Data: a.Data[from*a.Cols : to*a.Cols]}
}

// Clone returns a copy that shares nothing with a.
func (a Matrix) Clone() Matrix {
	a.Data = slices.Clone(a.Data)
	return a
}

// Pick returns a copy of the given rows.
func (a Matrix) Pick(rows []int) Matrix {
	m := New(len(rows), a.Cols)
	for k, i := range rows {
		copy(m.Row(k), a.Row(i))
	}
	return m
}

// Put overwrites the given rows of a with those of b. It undoes Pick.
func (a Matrix) Put(rows []int, b Matrix) {
	for k, i := range rows {
		copy(a.Row(i), b.Row(k))
	}
}

// H returns the conjugate transpose.
func (a Matrix) H() Matrix { return a.adjointIn(make([]complex128, len(a.Data))) }

// room is memory for an operation's intermediate results. Borrowed again and again, it stays in cache.
type room struct{ data []complex128 }

var rooms = sync.Pool{New: func() any { return new(room) }}

// borrow returns room for n zeros.
func borrow(n int) *room {
	r, _ := rooms.Get().(*room)
	r.data = slices.Grow(r.data[:0], n)[:n]
	clear(r.data)
	return r
}

func (a Matrix) adjointIn(data []complex128) Matrix {
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			data[j*a.Rows+i] = conjugate(v)
		}
	}
	return Matrix{Rows: a.Cols, Cols: a.Rows, Data: data}
}

// T returns the transpose.
func (a Matrix) T() Matrix {
	m := a.H()
	for i, v := range m.Data {
		m.Data[i] = cmplx.Conj(v)
	}
	return m
}

// AddMul adds b·c to a, in place. a overlaps neither.
func (a Matrix) AddMul(b, c Matrix) {
	mustFit(a.Rows == b.Rows && a.Cols == c.Cols && b.Cols == c.Rows)
	vec.AddMulComplex(a.Data, b.Data, c.Data, a.Rows, a.Cols, b.Cols)
}

// Mul returns a·b.
func (a Matrix) Mul(b Matrix) Matrix {
	m := New(a.Rows, b.Cols)
	m.AddMul(a, b)
	return m
}

// MulH returns a·bᴴ.
func (a Matrix) MulH(b Matrix) Matrix {
	work := borrow(len(b.Data))
	defer rooms.Put(work)
	return a.Mul(b.adjointIn(work.data))
}

// MulVec returns a·x.
func (a Matrix) MulVec(x []complex128) []complex128 {
	mustFit(a.Cols == len(x))
	y := make([]complex128, a.Rows)
	for i := range y {
		y[i] = DotU(a.Row(i), x)
	}
	return y
}

// Sandwich returns a·c·aᴴ: what a covariance c, which is Hermitian, becomes under the weights a.
func (a Matrix) Sandwich(c Matrix) Matrix {
	size := len(a.Data)
	work := borrow(2 * size)
	defer rooms.Put(work)
	half, m := Matrix{Rows: a.Rows, Cols: c.Cols, Data: work.data[:size]}, New(a.Rows, a.Rows)
	adjoint := a.adjointIn(work.data[size:])
	half.AddMul(a, c)
	m.AddMul(half, adjoint)
	for i := range m.Rows {
		for j, v := range m.Row(i)[:i] { // rounding has left it not quite Hermitian
			m.Set(j, i, conjugate(v))
		}
	}
	return m
}

// Plus returns a + s·b.
func (a Matrix) Plus(s float64, b Matrix) Matrix {
	mustFit(a.Rows == b.Rows && a.Cols == b.Cols)
	m := a.Clone()
	AddScaled(m.Data, complex(s, 0), b.Data)
	return m
}

// Times returns s·a.
func (a Matrix) Times(s float64) Matrix {
	m := a.Clone()
	Scale(m.Data, complex(s, 0))
	return m
}

// UnitRows returns a with each row scaled to length 1. Rows of zeros stay.
func (a Matrix) UnitRows() Matrix {
	m := a.Clone()
	for i := range m.Rows {
		Normalize(m.Row(i))
	}
	return m
}

// Norm returns the Frobenius norm.
func (a Matrix) Norm() float64 { return math.Sqrt(Energy(a.Data)) }

func mustFit(ok bool) {
	if !ok {
		panic("cmat: shapes do not fit")
	}
}
