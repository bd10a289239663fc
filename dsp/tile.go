package dsp

import "github.com/unmix-sdr/unmix/dsp/vec"

// Tile holds samples in planar float32: row 2k is channel k's I and row 2k+1 its Q. In this form a complex mix, a
// covariance and a gradient are all real matrix products. Like a slice, a Tile is a view, and the zero value is empty.
type Tile struct{ vec.Matrix }

// Channels returns the number of complex channels.
func (t Tile) Channels() int { return t.Rows / 2 }

// Len returns the number of samples in each channel.
func (t Tile) Len() int { return t.Cols }

// IQ returns the two rows of a channel.
func (t Tile) IQ(channel int) (i, q []float32) { return t.Row(2 * channel), t.Row(2*channel + 1) }

// Resize gives t a new shape and arbitrary contents, reusing its memory if there is enough.
func (t *Tile) Resize(channels, n int) {
	const line = 16 // floats in a cache line
	// An odd number of lines spreads the rows over the cache's sets.
	stride := ((n+line-1)/line | 1) * line
	size := 2 * channels * stride
	if cap(t.Data) < size {
		t.Data = make([]float32, size)
	}
	t.Matrix = vec.Matrix{Rows: 2 * channels, Cols: n, Stride: stride, Data: t.Data[:size]}
}

// Slice views the samples from up to to.
func (t Tile) Slice(from, to int) Tile {
	if from < 0 || to < from || to > t.Cols {
		panic("dsp: tile slice out of range")
	}
	t.Cols, t.Data = to-from, t.Data[min(from, len(t.Data)):]
	return t
}

// Select views the channels from up to to.
func (t Tile) Select(from, to int) Tile {
	if from < 0 || to < from || to > t.Channels() {
		panic("dsp: tile channels out of range")
	}
	t.Rows, t.Data = 2*(to-from), t.Data[min(2*from*t.Stride, len(t.Data)):]
	return t
}

// Load fills t from interleaved frames.
func (t Tile) Load(frames []complex64) {
	vec.Transpose(t.Matrix, vec.Dense(Floats(frames), t.Cols, t.Rows))
}

// Store writes t as interleaved frames.
func (t Tile) Store(frames []complex64) {
	vec.Transpose(vec.Dense(Floats(frames), t.Cols, t.Rows), t.Matrix)
}

// Clear sets t to zero.
func (t Tile) Clear() {
	for row := 0; t.Cols > 0 && row < t.Rows; row++ {
		clear(t.Row(row))
	}
}
