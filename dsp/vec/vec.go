// Package vec holds the loops that run for every sample.
//
// Each kernel has a plain Go twin, which is its specification and runs wherever the processor has no vector version,
// or under the purego build tag. The twins differ from the vector code in rounding only.
//
// A slice or matrix of the wrong size is a programmer's error and panics.
package vec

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
