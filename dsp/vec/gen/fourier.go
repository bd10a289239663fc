package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import . "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"

func fourierKernels() []Kernel {
	x, y := Load("x"), Load("y")
	return []Kernel{
		Define("radix2", "func(sum, difference, x, y []float32)", Store("sum", x.Add(y)), Store("difference", x.Sub(y))),
	}
}
