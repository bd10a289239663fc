// Package vec holds the loops that run for every sample.
//
// Each kernel checks its sizes and then either calls its vector version, which the gen directory generates, or goes on
// in plain Go. That plain twin is its specification, and runs wherever the processor has no vector version, or under the
// purego build tag. The twins differ from the vector code in rounding only. No kernel allocates, and an element that is
// not a sum comes out the same wherever it lies in a call.
//
// The first slice of a call sets the number of elements, and the others must have at least as many. A slice or matrix
// of the wrong size is a programmer's error and panics.
package vec

import (
	"math"
	"runtime"
)

//go:generate go run -C gen . -pkg vec -out ../kernels_amd64.s -stubs ../kernels_amd64.go

const wrongSize = "vec: slice or matrix of the wrong size"

// onX86 reports whether the kernels run that have no NEON version.
func onX86() bool { return accelerated && runtime.GOARCH == "amd64" }

// head returns the first n elements of s. Unlike s[:n], it does not reach into spare capacity.
func head[T any](s []T, n int) []T {
	if len(s) < n {
		panic(wrongSize)
	}
	return s[:n]
}

// Matrix is a view of a row-major float32 matrix.
type Matrix struct {
	Rows, Cols int
	Stride     int // elements from one row to the next
	Data       []float32
}

// Dense views data as a matrix whose rows follow each other without padding.
func Dense(data []float32, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Row returns row i.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Stride:][:m.Cols]
}

func (m *Matrix) empty() bool { return m.Rows == 0 || m.Cols == 0 }

// check panics unless m has the given shape and lies within its data.
func (m *Matrix) check(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || uint(rows|cols|m.Stride) > math.MaxInt32 ||
		int64(rows-1)*int64(m.Stride)+int64(cols) > int64(len(m.Data)) && rows > 0 && cols > 0 {
		panic(wrongSize)
	}
}
