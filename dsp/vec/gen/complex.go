package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import . "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"

// The signal z = x + iy, and a = |z|².
var (
	x, y = Load("re"), Load("im")
	a    = x.Mul(x).AddProduct(y, y)
)

func complexKernels() []Kernel {
	uRe, uIm := Load("uRe"), Load("uIm")
	return []Kernel{
		Define("power", "func(dst, re, im []float32)", Store("dst", a)),
		Define("moments", "func(re, im []float32) (second, fourth, difference, product float64)",
			Sum("second", a), SumProduct("fourth", a, a),
			Sum("difference", x.Mul(x).SubProduct(y, y)), SumProduct("product", x, y)),
		cubic(),
		radialSums(),
		radial(),
		Define("rotate", "func(re, im, uRe, uIm []float32)",
			Store("re", x.Mul(uRe).SubProduct(y, uIm)), Store("im", x.Mul(uIm).AddProduct(y, uRe))),
	}
}

func cubic() Kernel {
	gain, betaRe, betaIm := Scalar("gain"), Scalar("betaRe"), Scalar("betaIm")
	excess := a.Sub(Scalar("alpha"))
	return Define("cubic", "func(re, im []float32, gain, alpha, betaRe, betaIm float32)",
		Store("re", excess.Sub(betaRe).Mul(x).SubProduct(betaIm, y).Mul(gain)),
		Store("im", excess.Add(betaRe).Mul(y).SubProduct(betaIm, x).Mul(gain)))
}

// radialBasis is r = 1/√(a + rootOffset) and b = 1/(a + reciprocalOffset), for the price of one division.
func radialBasis() (r, b *Value) {
	root, shifted := a.Add(Scalar("rootOffset")).Sqrt(), a.Add(Scalar("reciprocalOffset"))
	both := Const(1).Div(root.Mul(shifted))
	return both.Mul(shifted), both.Mul(root)
}

// radialSums names each sum after its factors, but for rootSlope, which is Σ r − a·r³/2.
func radialSums() Kernel {
	r, b := radialBasis()
	ar, ab, aa := a.Mul(r), a.Mul(b), a.Mul(a)
	arr := ar.Mul(r)
	return Define("radialSums", "func(re, im []float32, rootOffset, reciprocalOffset float32) "+
		"(aa, aaa, aar, aab, ar, arr, arb, ab, abb, bb, rootSlope float64)",
		Sum("aa", aa), SumProduct("aaa", aa, a), SumProduct("arb", r.Mul(b), a),
		SumProduct("bb", b, b), Sum("ab", ab), SumProduct("abb", ab, b), SumProduct("aab", ab, a),
		Sum("ar", ar), SumProduct("aar", ar, a),
		Sum("arr", arr), SumProduct("rootSlope", Const(1).SubProduct(arr, Const(0.5)), r))
}

func radial() Kernel {
	r, b := radialBasis()
	gain := Scalar("c0").AddProduct(Scalar("c1"), a).AddProduct(Scalar("c2"), r).AddProduct(Scalar("c3"), b)
	return Define("radial", "func(re, im []float32, c0, c1, c2, c3, rootOffset, reciprocalOffset float32)",
		Store("re", gain.Mul(x)), Store("im", gain.Mul(y)))
}
