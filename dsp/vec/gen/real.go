package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import . "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"

func realKernels() []Kernel {
	x, src, limit := Load("x"), Load("src"), Scalar("limit")
	ramp := Scalar("step").Mul(Scalar("first").Add(Load("index")))
	return []Kernel{
		Define("countUnder", "func(x []float32, limit float32) (count float64)",
			Count("count", x.Abs().Less(limit))),
		Define("blank", "func(dst, src []float32, limit float32)", Store("dst", src.And(src.Abs().Less(limit)))),
		Define("sum", "func(x []float32) (sum float64)", Sum("sum", x)),
		Define("energy", "func(x []float32) (sum float64)", SumProduct("sum", x, x)),
		Define("affine", "func(dst, src []float32, gain, shift float32)",
			Store("dst", Scalar("shift").AddProduct(src, Scalar("gain")))),
		Define("product", "func(dst, x, y []float32)", Store("dst", x.Mul(Load("y")))),
		Define("addProduct", "func(dst, x, y []float32)", Store("dst", Load("dst").AddProduct(x, Load("y")))),
		Define("addRamp", "func(dst, x, index []float32, first, step float32)",
			Store("dst", Load("dst").AddProduct(x, ramp))),
	}
}
