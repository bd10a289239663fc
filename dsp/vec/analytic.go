package vec

import (
	"math"
	"math/cmplx"
)

// The functions in this file set G to an analytic function of z, on its principal branch, and g to its derivative.
// Either may be z. Both are finite for every z that is not NaN, and so are their squares.

// Complex is a complex signal as its real and imaginary rows.
type Complex struct{ Re, Im []float32 }

// At returns sample i.
func (z Complex) At(i int) complex128 { return complex(float64(z.Re[i]), float64(z.Im[i])) }

// Set sets sample i.
func (z Complex) Set(i int, v complex128) { z.Re[i], z.Im[i] = float32(real(v)), float32(imag(v)) }

func (z Complex) head(n int) Complex { return Complex{head(z.Re, n), head(z.Im, n)} }

const (
	widest    = 1e9   // each part of z is clamped to this, so that |z|⁴ is finite
	widestExp = 20    // and the real part to this, where it is an exponent
	steepest  = 16    // the most that |g| reaches near a branch point, before it falls to zero at that point
	tiny      = 1e-18 // the least divisor
)

// Square is z².
func Square(G, g, z Complex) {
	analytic(G, g, z, squareSIMD, func(z complex128) (G, g complex128) { return z * z, 2 * z })
}

// Asinh is asinh z. Within 0.002 of ±i, g is tamed to a magnitude of 16 or less.
func Asinh(G, g, z Complex) { analytic(G, g, z, asinhSIMD, asinh) }

// Acosh is acosh z. Within 0.002 of ±1, g is tamed to a magnitude of 16 or less.
func Acosh(G, g, z Complex) { analytic(G, g, z, acoshSIMD, acosh) }

// Atanh is atanh z. Within 0.03 of ±1, g is tamed to a magnitude of 16 or less.
func Atanh(G, g, z Complex) { analytic(G, g, z, atanhSIMD, atanh) }

// Cosh is cosh z, with the real part of z clamped to ±20.
func Cosh(G, g, z Complex) { analytic(G, g, z, coshSIMD, cosh) }

// Tanh is tanh z. At the poles G is large too, so it is Intensity that tames them.
func Tanh(G, g, z Complex) { analytic(G, g, z, tanhSIMD, tanh) }

func analytic(G, g, z Complex, vector func(_, _, _, _, _, _ []float32), plain func(complex128) (G, g complex128)) {
	n := len(G.Re)
	G, g, z = G.head(n), g.head(n), z.head(n)
	if accelerated {
		vector(G.Re, G.Im, g.Re, g.Im, z.Re, z.Im)
		return
	}
	for i := range n {
		value, slope := plain(complex(within(z.Re[i], widest), within(z.Im[i], widest)))
		G.Set(i, value)
		g.Set(i, slope)
	}
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func scale(z complex128, by float64) complex128 { return complex(by*real(z), by*imag(z)) }

// reciprocal is 1/z where |z|² is at least floor, and falls to zero with z below that.
func reciprocal(z complex128, floor float64) complex128 {
	return scale(cmplx.Conj(z), 1/max(power(z), floor))
}

func asinh(z complex128) (G, g complex128) {
	signX, signY := math.Copysign(1, real(z)), math.Copysign(1, imag(z))
	z = complex(math.Abs(real(z)), math.Abs(imag(z))) // nothing cancels in the first quadrant
	root := cmplx.Sqrt(1 + z*z)
	g = reciprocal(root, 1.0/(steepest*steepest))
	return complex(signX*math.Log(power(z+root))/2, signY*cmplx.Phase(z+root)), complex(real(g), signX*signY*imag(g))
}

func acosh(z complex128) (G, g complex128) {
	sign := math.Copysign(1, imag(z))
	G, g = asinh(complex(math.Abs(imag(z)), real(z)))
	return complex(real(G), sign*(math.Pi/2-imag(G))), complex(-imag(g), -sign*real(g))
}

func atanh(z complex128) (G, g complex128) {
	G = complex(math.Log(max(power(1+z), tiny)/max(power(1-z), tiny))/4, math.Atan2(2*imag(z), 1-power(z))/2)
	return G, reciprocal(1-z*z, 1.0/(steepest*steepest))
}

func cosh(z complex128) (G, g complex128) {
	rising := math.Exp(within(float32(real(z)), widestExp)) / 2
	even, odd := rising+0.25/rising, rising-0.25/rising
	sin, cos := math.Sincos(within(float32(imag(z)), widestAngle))
	return complex(even*cos, odd*sin), complex(odd*cos, even*sin)
}

func tanh(z complex128) (G, g complex128) {
	c, s := cosh(z)
	sech := reciprocal(c, tiny)
	return s * sech, sech * sech
}

// Intensity takes an analytic function G and its derivative g. It sets level to F = |G|², replaces g by ∂F/∂z*, and
// sets curvature to ∂²F/∂z∂z*. Above the knee, F bends smoothly into 2·knee − knee²/|G|², which turns a pole into a
// round hill. level and curvature may be the rows of G.
func Intensity(level, curvature []float32, G, g Complex, knee float32) {
	n := len(level)
	curvature, G, g = head(curvature, n), G.head(n), g.head(n)
	if accelerated {
		intensitySIMD(level, curvature, G.Re, G.Im, g.Re, g.Im, knee)
		return
	}
	for i := range n {
		p, k := power(G.At(i)), float64(knee)
		t := k / max(p, k)
		value, slope := scale(G.At(i), t), scale(g.At(i), t)
		level[i], curvature[i] = float32(min(p, k)*(2-t)), float32(math.Copysign(power(slope), k-p))
		g.Set(i, value*cmplx.Conj(slope))
	}
}
