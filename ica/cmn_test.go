package ica

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

func drawn(n int, draw func(*rand.Rand) complex128) []complex128 {
	r, s := rand.New(rand.NewPCG(3, 4)), make([]complex128, n)
	for i := range s {
		s[i] = draw(r)
	}
	return s
}

func drawNoise(r *rand.Rand) complex128 {
	return complex(r.NormFloat64(), r.NormFloat64()) / math.Sqrt2
}

// scored returns what a contrast makes of z, which it leaves alone.
func scored(c Contrast, z []complex128) (value, curvature float64, phi vec.Complex) {
	phi = vec.Complex{Re: make([]float32, len(z)), Im: make([]float32, len(z))}
	for i, v := range z {
		phi.Set(i, v)
	}
	value, curvature = c.Score(phi.Re, phi.Im)
	return value, curvature, phi
}

func combined(a complex128, x []complex128, b complex128, y []complex128) []complex128 {
	z := make([]complex128, len(x))
	for i := range z {
		z[i] = a*x[i] + b*y[i]
	}
	return z
}

var sine = NewNonlinearity("sin", func(z complex128) (G, g, gPrime complex128) {
	return cmplx.Sin(z), cmplx.Cos(z), -cmplx.Sin(z)
})

func eachContrast(t *testing.T, test func(*testing.T, Contrast)) {
	for _, c := range append(namedContrasts(), quiet{}, CMN{G: sine}, CMN{G: Cosh, Sign: -1, Phase: 0.7}, CMN{G: Asinh, Sign: 1, Phase: -2}) {
		t.Run(fmt.Sprint(c), func(t *testing.T) { test(t, c) })
	}
}

func TestScoresAreTheGradientsOfTheirValues(t *testing.T) {
	const n, h = 3000, 1e-3
	z := drawn(n, func(r *rand.Rand) complex128 { return drawFlat(r)*cmplx.Rect(1, 1) + 0.3*drawNoise(r) })
	eachContrast(t, func(t *testing.T, c Contrast) {
		_, _, phi := scored(c, z)
		for _, direction := range []func(complex128) complex128{
			func(v complex128) complex128 { return v },
			func(v complex128) complex128 { return 1i * v },
			func(v complex128) complex128 { return cmplx.Conj(v) * (1 + 1i) },
			cmplx.Sin,
		} {
			along, got := make([]complex128, n), 0.0
			for i, v := range z {
				along[i] = direction(v)
				got += 2 * real(phi.At(i)*cmplx.Conj(along[i])) / n
			}
			ahead, _, _ := scored(c, combined(1, z, h, along))
			behind, _, _ := scored(c, combined(1, z, -h, along))
			if want := (ahead - behind) / (2 * h); !(math.Abs(got-want) < 5e-3*(1+math.Abs(want))) {
				t.Errorf("a slope of %g, want %g", got, want)
			}
		}
	})
}

// Adding h times an independent circular signal raises the value by h² times the curvature.
func TestCurvaturesAreThoseOfTheValues(t *testing.T) {
	const h = 1.0 / 32
	var z, other []complex128
	for _, v := range drawn(251, func(r *rand.Rand) complex128 { return 0.5*drawFlat(r)*cmplx.Rect(1, 0.8) + 0.05*drawNoise(r) }) {
		z, other = append(z, v, v, v, v), append(other, 1, 1i, -1, -1i)
	}
	eachContrast(t, func(t *testing.T, c Contrast) {
		value, got, _ := scored(c, z)
		moved, _, _ := scored(c, combined(1, z, h, other))
		if want := (moved - value) / (h * h); !(math.Abs(got-want) < 0.02*(1+math.Abs(want))) {
			t.Errorf("a curvature of %g, want %g", got, want)
		}
	})
}

// Gaussian noise covers every singularity. By Stein's lemma its curvature is E φz*, which E|g|² would miss by far.
func TestGaussianNoiseIsFlat(t *testing.T) {
	const n = 100_000
	z := drawn(n, drawNoise)
	eachContrast(t, func(t *testing.T, c Contrast) {
		value, curvature, phi := scored(c, z)
		var radial float64
		for i, v := range z {
			radial += real(phi.At(i)*cmplx.Conj(v)) / n
		}
		if !(math.Abs(value) < 0.04 && math.Abs(curvature-radial) < 0.5) {
			t.Errorf("a value of %g, and a curvature of %g against %g", value, curvature, radial)
		}
	})
}

func TestContrastsAreFiniteOnSingularities(t *testing.T) {
	broken := NewNonlinearity("broken", func(z complex128) (G, g, gPrime complex128) {
		return 1 / (z - 1), cmplx.NaN(), cmplx.Exp(1e3 * z)
	})
	points := []complex128{0, 1, -1, 1i, -1i, 2, -2, 2i, -2i, math.Pi / 2 * 1i, 1000, -1000i}
	finite := func(t *testing.T, c Contrast) {
		value, curvature, phi := scored(c, points)
		if sum := value + curvature + vec.Sum(phi.Re) + vec.Sum(phi.Im); math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Errorf("a value of %g, a curvature of %g and the gradient %g", value, curvature, phi)
		}
	}
	eachContrast(t, finite)
	finite(t, CMN{G: broken})
}

func TestTheSignIsNu(t *testing.T) {
	for sign, want := range map[int]float64{1: -1, -1: 1, 0: 1} { // E|z|⁴ is 1, and 2 for noise
		if got, _, _ := scored(CMN{G: Square, Sign: sign}, []complex128{1, -1}); math.Abs(got-want) > 1e-5 {
			t.Errorf("sign %d gives %g, want %g", sign, got, want)
		}
	}
}

func TestCMNsThatMakeNoSense(t *testing.T) {
	for _, c := range []CMN{{}, {G: NewNonlinearity("nil", nil)}, {G: Cosh, Sign: 2}, {G: Cosh, Phase: math.NaN()}} {
		if (Method{Contrast: c}).check() == nil {
			t.Errorf("accepted %#v", c)
		}
	}
}

func TestContrastsGoByTheirNames(t *testing.T) {
	want := []string{
		"kurtosis", "cmn", "square", "asinh", "atanh", "tanh", "cosh", "acosh", "circular-log", "circular-sqrt", "circular-square",
	}
	if got := ContrastNames(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for _, name := range want {
		if c, err := ParseContrast(name); err != nil || fmt.Sprint(c) != name {
			t.Errorf("%s gives %v, %v", name, c, err)
		}
	}
	if _, err := ParseContrast("sinh"); err == nil {
		t.Error("accepted sinh")
	}
}

func BenchmarkScore(b *testing.B) {
	const n = 16384
	z := standardized(drawn(n, drawNoise))
	re, im := make([]float32, n), make([]float32, n)
	for _, c := range namedContrasts() {
		b.Run(fmt.Sprint(c), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				copy(re, z.Re)
				copy(im, z.Im)
				c.Score(re, im)
			}
			b.ReportMetric(n*float64(b.N)/float64(b.Elapsed().Microseconds()), "MS/s")
		})
	}
}
