package cmat

import (
	"math"
	"unsafe"
)

// Power returns |v|².
func Power(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }

// Energy returns Σ|x|².
func Energy(x []complex128) (sum float64) {
	for _, v := range x {
		sum += Power(v)
	}
	return sum
}

// Dot returns Σ x·y*.
func Dot(x, y []complex128) (sum complex128) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * complex(real(y[i]), -imag(y[i]))
	}
	return sum
}

// DotU returns Σ x·y, with nothing conjugated.
func DotU(x, y []complex128) (sum complex128) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Likeness returns the squared cosine of the angle between x and y, or 0 if either is zero.
func Likeness(x, y []complex128) float64 {
	var dot complex128
	var xx, yy float64
	y = y[:len(x)]
	for i, v := range x {
		dot, xx, yy = dot+v*conjugate(y[i]), xx+Power(v), yy+Power(y[i])
	}
	if xx == 0 || yy == 0 {
		return 0
	}
	return real(dot)/xx*(real(dot)/yy) + imag(dot)/xx*(imag(dot)/yy) // so that no product overflows
}

// AddScaled adds s·x to y.
func AddScaled(y []complex128, s complex128, x []complex128) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += s * v
	}
}

// Scale multiplies x by s.
func Scale(x []complex128, s complex128) {
	for i := range x {
		x[i] *= s
	}
}

// Normalize scales x to length 1, unless it is zero, and returns the length that it had.
func Normalize(x []complex128) float64 {
	length := math.Sqrt(Energy(x))
	if length > 0 {
		Scale(x, complex(1/length, 0))
	}
	return length
}

// Parts views x as its real and imaginary parts, in turn.
func Parts(x []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(x))), 2*len(x))
}
