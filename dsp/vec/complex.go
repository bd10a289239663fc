package vec

import "math"

// The kernels in this file take a complex signal z as its real and imaginary rows, and write a for |z|².

// Power sets dst to a.
func Power(dst, re, im []float32) {
	re, im = head(re, len(dst)), head(im, len(dst))
	if accelerated {
		powerSIMD(dst, re, im)
		return
	}
	for i := range dst {
		dst[i] = re[i]*re[i] + im[i]*im[i]
	}
}

// Moments returns Σa, Σa² and Σz². The vector version forms a² in float32, so |z| should lie between 10⁻⁹ and 10⁹.
func Moments(re, im []float32) (second, fourth float64, pseudo complex128) {
	im = head(im, len(re))
	if accelerated {
		second, fourth, difference, product := momentsSIMD(re, im)
		return second, fourth, complex(difference, 2*product)
	}
	for i := range re {
		z := complex(float64(re[i]), float64(im[i]))
		a := real(z)*real(z) + imag(z)*imag(z)
		second, fourth, pseudo = second+a, fourth+a*a, pseudo+z*z
	}
	return second, fourth, pseudo
}

// Cubic replaces z by gain·((a − alpha)·z − beta·z*), the form of the kurtosis gradient.
func Cubic(re, im []float32, gain, alpha float32, beta complex64) {
	im = head(im, len(re))
	if accelerated {
		cubicSIMD(re, im, gain, alpha, real(beta), imag(beta))
		return
	}
	for i, x := range re {
		y := im[i]
		a := x*x + y*y - alpha
		re[i] = gain * (a*x - real(beta)*x - imag(beta)*y)
		im[i] = gain * (a*y - imag(beta)*x + real(beta)*y)
	}
}

// The radial basis is F = (1, a, 1/√(a + 0.01), 1/(a + 0.1)), for z of about unit power. The two offsets keep it finite
// at zero.
const (
	RootOffset       = 0.01
	ReciprocalOffset = 0.1
)

// RadialSums returns, for the functions z·F, their Gram matrix Σ a·FᵢFⱼ and their slopes Σ ∂(z·Fᵢ)/∂z.
// The vector version is good to about 10⁻⁶ of each sum.
func RadialSums(re, im []float32) (gram [4][4]float64, slope [4]float64) {
	im = head(im, len(re))
	if accelerated {
		return radialSumsFromSIMD(re, im)
	}
	for i := range re {
		a := float64(re[i])*float64(re[i]) + float64(im[i])*float64(im[i])
		r, b := 1/math.Sqrt(a+RootOffset), 1/(a+ReciprocalOffset)
		f := [4]float64{1, a, r, b}
		for j, d := range [4]float64{1, 2 * a, r - a*r*r*r/2, b - a*b*b} {
			slope[j] += d
			for k := range j + 1 {
				gram[j][k] += a * f[j] * f[k]
			}
		}
	}
	for j := range gram {
		for k := range j {
			gram[k][j] = gram[j][k]
		}
	}
	return gram, slope
}

// radialSumsFromSIMD fills in RadialSums from eleven sums, named after their factors in F = (1, a, r, b). The others
// follow from b·(a + ReciprocalOffset) = 1, in forms that do not cancel.
func radialSumsFromSIMD(re, im []float32) (gram [4][4]float64, slope [4]float64) {
	aa, aaa, aar, aab, ar, arr, arb, ab, abb, bb, rootSlope := radialSumsSIMD(re, im, RootOffset, ReciprocalOffset)
	a := aab + ReciprocalOffset*ab
	return [4][4]float64{
		{a, aa, ar, ab},
		{aa, aaa, aar, aab},
		{ar, aar, arr, arb},
		{ab, aab, arb, abb},
	}, [4]float64{float64(len(re)), 2 * a, rootSlope, ReciprocalOffset * bb}
}

// RadialSkew returns Σ ∂(z·Σ cᵢFᵢ)/∂z*, which is zero for a circular signal.
func RadialSkew(re, im []float32, c [4]float32) (skew complex128) {
	im = head(im, len(re))
	if accelerated {
		difference, product := radialSkewSIMD(re, im, c[1], c[2], c[3], RootOffset, ReciprocalOffset)
		return complex(difference, 2*product)
	}
	for i := range re {
		z := complex(float64(re[i]), float64(im[i]))
		a := real(z)*real(z) + imag(z)*imag(z)
		r, b := 1/math.Sqrt(a+RootOffset), 1/(a+ReciprocalOffset)
		skew += z * z * complex(float64(c[1])-float64(c[2])*r*r*r/2-float64(c[3])*b*b, 0)
	}
	return skew
}

// Radial replaces z by z·Σ cᵢFᵢ − beta·z*.
func Radial(re, im []float32, c [4]float32, beta complex64) {
	im = head(im, len(re))
	if accelerated {
		radialSIMD(re, im, c[0], c[1], c[2], c[3], real(beta), imag(beta), RootOffset, ReciprocalOffset)
		return
	}
	for i, x := range re {
		y := im[i]
		a := x*x + y*y
		g := c[0] + c[1]*a + c[2]/float32(math.Sqrt(float64(a+RootOffset))) + c[3]/(a+ReciprocalOffset)
		re[i], im[i] = (g-real(beta))*x-imag(beta)*y, (g+real(beta))*y-imag(beta)*x
	}
}

// Rotate sets z to z·u, with u given as rows too.
func Rotate(re, im, uRe, uIm []float32) {
	im, uRe, uIm = head(im, len(re)), head(uRe, len(re)), head(uIm, len(re))
	if accelerated {
		rotateSIMD(re, im, uRe, uIm)
		return
	}
	for i, x := range re {
		re[i], im[i] = x*uRe[i]-im[i]*uIm[i], x*uIm[i]+im[i]*uRe[i]
	}
}
