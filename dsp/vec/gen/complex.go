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
		radialSkew(),
		radial(),
		Define("rotate", "func(re, im, uRe, uIm []float32)",
			Store("re", x.Mul(uRe).SubProduct(y, uIm)), Store("im", x.Mul(uIm).AddProduct(y, uRe))),
	}
}

func cubic() Kernel {
	gain, excess := Scalar("gain"), a.Sub(Scalar("alpha"))
	return Define("cubic", "func(re, im []float32, gain, alpha, betaRe, betaIm float32)",
		Store("re", widelyLinearRe(excess).Mul(gain)), Store("im", widelyLinearIm(excess).Mul(gain)))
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

func radialSkew() Kernel {
	r, b := radialBasis()
	slope := Scalar("c1").SubProduct(Scalar("c2").Mul(Const(0.5)), r.Mul(r).Mul(r)).SubProduct(Scalar("c3"), b.Mul(b))
	return Define("radialSkew", "func(re, im []float32, c1, c2, c3, rootOffset, reciprocalOffset float32) (difference, product float64)",
		SumProduct("difference", x.Mul(x).SubProduct(y, y), slope), SumProduct("product", x.Mul(y), slope))
}

func radial() Kernel {
	r, b := radialBasis()
	gain := Scalar("c0").AddProduct(Scalar("c1"), a).AddProduct(Scalar("c2"), r).AddProduct(Scalar("c3"), b)
	return Define("radial", "func(re, im []float32, c0, c1, c2, c3, betaRe, betaIm, rootOffset, reciprocalOffset float32)",
		Store("re", widelyLinearRe(gain)), Store("im", widelyLinearIm(gain)))
}

// widelyLinearRe and widelyLinearIm are the parts of gain·z − beta·z*.
func widelyLinearRe(gain *Value) *Value {
	return gain.Sub(Scalar("betaRe")).Mul(x).SubProduct(Scalar("betaIm"), y)
}

func widelyLinearIm(gain *Value) *Value {
	return gain.Add(Scalar("betaRe")).Mul(y).SubProduct(Scalar("betaIm"), x)
}
