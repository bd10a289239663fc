package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import . "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"

func convertKernels() []Kernel {
	src := Load("src")
	whole := src.Float()
	number := src.And(src.IsNumber())
	middle := Const(127.5)
	return []Kernel{
		Define("widenU8", "func(dst []float32, src []uint8)", Store("dst", whole.Sub(middle).Mul(Const(1/127.5)))),
		Define("widenI8", "func(dst []float32, src []int8)", Store("dst", whole.Mul(Const(1.0/128)))),
		Define("widenI16", "func(dst []float32, src []int16)", Store("dst", whole.Mul(Const(1.0/32768)))),
		Define("narrowU8", "func(dst []uint8, src []float32)",
			Store("dst", number.Mul(middle).Add(middle).Clamp(0, 255).Round())),
		Define("narrowI8", "func(dst []int8, src []float32)",
			Store("dst", number.Mul(Const(128)).Clamp(-128, 127).Round())),
		Define("narrowI16", "func(dst []int16, src []float32)",
			Store("dst", number.Mul(Const(32768)).Clamp(-32768, 32767).Round())),
	}
}
