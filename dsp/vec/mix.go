package vec

import "slices"

// mixedFrames is the frames that the folding kernels take at a time.
const mixedFrames = 8

// Mixer multiplies dense frames by one matrix, and adds a bias. It is Mul, arranged for the one product that every sample
// goes through. It never changes, so any goroutine may use it.
//
// A frame of 8, 12 or 24 outputs would leave a broad vector part empty. So 2 or 4 inputs are taken at once, each for a
// share of the lanes, and those partial sums are folded together at the end.
// In AVX2, 8 outputs fill a vector, which meets each pair of inputs both ways round.
type Mixer struct {
	matrix Matrix
	bias   []float32

	narrow         bool      // it is arranged for AVX2
	fold           int       // inputs at once; 0 if Mul serves as well
	spread, biases []float32 // for each fold inputs, each output's weights; the bias for fold frames
}

// NewMixer returns a Mixer that keeps a matrix, with a row for each input, and a bias.
func NewMixer(matrix Matrix, bias []float32) Mixer {
	m := Mixer{matrix: matrix, bias: head(bias, matrix.Cols), narrow: !broad}
	switch {
	case !onX86() || matrix.empty() || matrix.Rows > 64 || m.narrow && matrix.Cols != 8:
	case (matrix.Cols == 8 || matrix.Cols == 24) && matrix.Rows%2 == 0:
		m.fold = 2
	case matrix.Cols == 12 && matrix.Rows%4 == 0:
		m.fold = 4
	}
	if m.fold > 0 {
		m.spread, m.biases = make([]float32, matrix.Rows*matrix.Cols), slices.Repeat(m.bias, m.fold)
		for i := range matrix.Rows {
			for j, weight := range matrix.Row(i) {
				m.spread[m.place(i, j)] = weight
			}
		}
	}
	return m
}

// place returns where in spread the weight of input i in output j is.
func (m *Mixer) place(i, j int) int {
	if m.narrow {
		return (i^(j&1))*m.matrix.Cols + j
	}
	return (i/m.fold*m.matrix.Cols+j)*m.fold + i%m.fold
}

// Mix fills dst with the outputs of as many frames of src. A frame's outputs do not depend on its place in the call.
// Meanwhile it brings next into the cache.
func (m *Mixer) Mix(dst, src []float32, next []byte) { m.mix(dst, src, next) }

// MixAndMeasure is Mix, and returns the Energy of those frames of src.
func (m *Mixer) MixAndMeasure(dst, src []float32, next []byte) float64 {
	if energy := m.mix(dst, src, next); m.narrow && m.fold > 0 {
		return energy
	}
	return Energy(src[:len(dst)/m.matrix.Cols*m.matrix.Rows])
}

// mix returns the energy of src if its kernel measures that.
func (m *Mixer) mix(dst, src []float32, next []byte) (energy float64) {
	in, out := m.matrix.Rows, m.matrix.Cols
	frames := len(dst) / out
	if src = head(src, frames*in); m.fold == 0 {
		Prefetch(next)
		Mul(Dense(dst, frames, out), Dense(src, frames, in), m.matrix, m.bias)
		return 0
	}
	whole := frames &^ (mixedFrames - 1)
	energy = m.folded(dst, src, next, whole)
	if whole < frames {
		var x, y [mixedFrames * 64]float32
		copy(x[:], src[whole*in:])
		energy += m.folded(y[:], x[:], nil, mixedFrames)
		copy(dst[whole*out:frames*out], y[:])
	}
	return energy
}

func (m *Mixer) folded(dst, src []float32, next []byte, frames int) (energy float64) {
	if len(next) == 0 { // a hint at no memory at all would be slow
		next = bytesOf(src)[:0]
	}
	fetched := len(next) * 16 / max(frames*m.matrix.Rows, 1) // bytes for each 16 floats of src
	switch {
	case m.narrow:
		return mix8SIMD(dst, src, m.spread, m.biases, next, frames, m.matrix.Rows, fetched)
	case m.matrix.Cols == 8:
		mix8By512SIMD(dst, src, m.spread, m.biases, next, frames, m.matrix.Rows, fetched)
	case m.matrix.Cols == 12:
		mix12By512SIMD(dst, src, m.spread, m.biases, next, frames, m.matrix.Rows, fetched)
	default:
		mix24By512SIMD(dst, src, m.spread, m.biases, next, frames, m.matrix.Rows, fetched)
	}
	return 0
}
