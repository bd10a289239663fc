package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import . "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"

func convertKernels() []Kernel {
	src := Load("src")
	whole := src.Float()
	number := src.And(src.IsNumber())
	middle := Const(127.5)
	return []Kernel{
		widening("widenU8", "uint8", whole.Sub(middle).Mul(Const(1/127.5)), 127/127.5),
		widening("widenI8", "int8", whole.Mul(Const(1.0/128)), 126.5/128),
		widening("widenI16", "int16", whole.Mul(Const(1.0/32768)), 32766.5/32768),
		Define("widenI32", "func(dst []float32, src []int32, step float32)", Store("dst", whole.Mul(Scalar("step")))),
		Define("flip", "func(dst, src []int32, bits int32)", Store("dst", src.Xor(Scalar("bits")))),
		Define("narrowU8", "func(dst []uint8, src []float32)",
			Store("dst", number.Mul(middle).Add(middle).Clamp(0, 255).Round())),
		Define("narrowI8", "func(dst []int8, src []float32)",
			Store("dst", number.Mul(Const(128)).Clamp(-128, 127).Round())),
		Define("narrowI16", "func(dst []int16, src []float32)",
			Store("dst", number.Mul(Const(32768)).Clamp(-32768, 32767).Round())),
	}
}

// widening stores x, and counts the values whose magnitude is over clean.
func widening(name, element string, x *Value, clean float32) Kernel {
	return Define(name, "func(dst []float32, src []"+element+") (clipped float64)",
		Store("dst", x), Count("clipped", Const(clean).Less(x.Abs())))
}
