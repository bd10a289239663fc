package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import (
	"math"

	. "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"
)

func realKernels() []Kernel {
	x, src, limit := Load("x"), Load("src"), Scalar("limit")
	ramp := Scalar("step").Mul(Scalar("first").Add(Load("index")))
	return []Kernel{
		Define("countUnder", "func(x []float32, limit float32) (count float64)",
			Sum("count", x.Abs().Less(limit).And(Const(1)))),
		Define("blank", "func(dst, src []float32, limit float32)", Store("dst", src.And(src.Abs().Less(limit)))),
		Define("sum", "func(x []float32) (sum float64)", Sum("sum", x)),
		Define("energy", "func(x []float32) (sum float64)", SumProduct("sum", x, x)),
		Define("affine", "func(dst, src []float32, gain, shift float32)",
			Store("dst", Scalar("shift").AddProduct(src, Scalar("gain")))),
		Define("product", "func(dst, x, y []float32)", Store("dst", x.Mul(Load("y")))),
		Define("addRamp", "func(dst, x, index []float32, first, step float32)",
			Store("dst", Load("dst").AddProduct(x, ramp))),
		Define("exp", "func(dst, src []float32)", Store("dst", exp(src.Clamp(-87, 87)))),
	}
}

// exp is eˣ for |x| ≤ 87, as 2ⁿ·eʳ with |r| ≤ ln(2)/2, where the Taylor series to r⁷ is good to 10⁻⁸.
func exp(x *Value) *Value {
	const (
		ln2High  = 355.0 / 512 // few bits, so that n·ln2High is exact
		mantissa = 23          // bits
	)
	n := x.Mul(Const(math.Log2E)).Round()
	r := x.SubProduct(n.Float(), Const(ln2High)).SubProduct(n.Float(), Const(math.Ln2-ln2High))
	twoToN := n.ShiftLeft(mantissa).AddInt(Const(1))
	return r.Polynomial(1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040).Mul(twoToN)
}
