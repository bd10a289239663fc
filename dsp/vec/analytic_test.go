package vec

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

var analytics = []struct {
	name         string
	kernel       func(G, g, z Complex)
	value, slope func(complex128) complex128
}{
	{"Square", Square, func(z complex128) complex128 { return z * z }, func(z complex128) complex128 { return 2 * z }},
	{"Asinh", Asinh, cmplx.Asinh, func(z complex128) complex128 { return 1 / cmplx.Sqrt(1+z*z) }},
	{"Acosh", Acosh, cmplx.Acosh, func(z complex128) complex128 { return 1 / (cmplx.Sqrt(z-1) * cmplx.Sqrt(z+1)) }},
	{"Atanh", Atanh, cmplx.Atanh, func(z complex128) complex128 { return 1 / (1 - z*z) }},
	{"Cosh", Cosh, cmplx.Cosh, cmplx.Sinh},
	{"Tanh", Tanh, cmplx.Tanh, func(z complex128) complex128 { return 1 / (cmplx.Cosh(z) * cmplx.Cosh(z)) }},
}

func newComplex(n int) Complex { return Complex{make([]float32, n), make([]float32, n)} }

func noise(n int) Complex {
	r, z := rand.New(rand.NewPCG(1, 2)), newComplex(n)
	for i := range n {
		z.Set(i, complex(r.NormFloat64(), r.NormFloat64()))
	}
	return z
}

// everyPair has each of the parts, with either sign, against each.
func everyPair(parts ...float32) (z Complex) {
	for _, x := range parts {
		for _, y := range parts {
			z.Re, z.Im = append(z.Re, x, -x, x, -x), append(z.Im, y, y, -y, -y)
		}
	}
	return z
}

func TestLogOverItsRange(t *testing.T) {
	x := []float32{0, -1, 1, inf}
	for v := 1e-40; v < 1e38; v *= 1.0137 {
		x = append(x, float32(v))
	}
	bothWays(t, func(t *testing.T) {
		for i, got := range convert(Log, x) {
			want := math.Log(min(max(float64(x[i]), 0x1p-126), math.MaxFloat32))
			if !(math.Abs(float64(got)-want) <= 3e-7*math.Abs(want)) {
				t.Fatalf("log(%g) = %g, want %g", x[i], got, want)
			}
		}
	})
}

func TestAnglesOverTheirRange(t *testing.T) {
	z := everyPair(0, 1e-30, 1e-3, 0.4, 1, math.Pi/2, 3, 1000, 999_999, math.MaxFloat32)
	bothWays(t, func(t *testing.T) {
		angle, turn := make([]float32, len(z.Re)), newComplex(len(z.Re))
		Atan2(angle, z.Im, z.Re)
		Sincos(turn.Im, turn.Re, z.Re)
		for i := range angle {
			sin, cos := math.Sincos(within(z.Re[i], widestAngle))
			requireNear(t, "angle, sine and cosine", numbers([]float32{angle[i], turn.Im[i], turn.Re[i]}),
				[]float64{cmplx.Phase(z.At(i)), sin, cos}, 3e-7)
		}
	})
}

func TestAnalyticFunctionsMatchTheLibrary(t *testing.T) {
	const n = 20_000
	z, G, g := noise(n), newComplex(n), newComplex(n)
	bothWays(t, func(t *testing.T) {
		for _, f := range analytics {
			f.kernel(G, g, z)
			for i := range n {
				value, slope := f.value(z.At(i)), f.slope(z.At(i))
				if cmplx.Abs(slope) > steepest {
					continue
				}
				if !(cmplx.Abs(G.At(i)-value)+cmplx.Abs(g.At(i)-slope) < 2e-6*(1+cmplx.Abs(value)+cmplx.Abs(slope))) {
					t.Fatalf("%s%g = %g with slope %g, want %g and %g", f.name, z.At(i), G.At(i), g.At(i), value, slope)
				}
			}
		}
	})
}

func TestAnalyticFunctionsAreFiniteEverywhere(t *testing.T) {
	z := everyPair(0, 1e-44, 1e-20, 1e-7, 0.998, 0.99999994, 1, 1.0000001, math.Pi/2, 3*math.Pi/2, 2, 89, 1e9, 1e20, math.MaxFloat32, inf)
	n := len(z.Re)
	bothWays(t, func(t *testing.T) {
		for _, f := range analytics {
			G, g := newComplex(n), newComplex(n)
			f.kernel(G, g, z)
			for i := range n {
				branched := f.name[0] == 'A'
				if !(power(G.At(i))+power(g.At(i)) < math.MaxFloat32) || branched && cmplx.Abs(g.At(i)) > steepest*1.001 {
					t.Fatalf("%s%g = %g with slope %g", f.name, z.At(i), G.At(i), g.At(i))
				}
			}
			Intensity(G.Re, G.Im, G, g, 9)
			for i := range n {
				if !(cmplx.Abs(G.At(i))+cmplx.Abs(g.At(i)) < 300) {
					t.Fatalf("%s%g has the level and curvature %g and the gradient %g", f.name, z.At(i), G.At(i), g.At(i))
				}
			}
		}
	})
}

// BenchmarkAnalytic sets each kernel, which gives the derivative too, beside the value alone from math/cmplx.
func BenchmarkAnalytic(b *testing.B) {
	const n = 1024
	z, G, g := noise(n), newComplex(n), newComplex(n)
	for _, f := range analytics[1:] {
		b.Run(f.name+"/vec", func(b *testing.B) {
			for b.Loop() {
				f.kernel(G, g, z)
			}
			reportRate(b, n, "GS/s")
		})
		b.Run(f.name+"/cmplx", func(b *testing.B) {
			for b.Loop() {
				for i := range n {
					G.Set(i, f.value(z.At(i)))
				}
			}
			reportRate(b, n, "GS/s")
		})
	}
}
