package ica

import (
	"math"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// The contrasts of Bingham and Hyvärinen, Novey and Adalı (2): the distance of E G(|z|²) from its value for circular
// unit Gaussian noise. They are blind to phase, and so meant for circular stations.
var (
	// CircularLog has G(a) = ln(a + 0.1).
	CircularLog = newCircular("circular-log", [4]float32{3: 1}, func(a []float32) {
		vec.Affine(a, a, 1, vec.ReciprocalOffset)
		vec.Log(a, a)
	})
	// CircularSqrt has G(a) = √(a + 0.01).
	CircularSqrt = newCircular("circular-sqrt", [4]float32{2: 0.5}, func(a []float32) {
		vec.Affine(a, a, 1, vec.RootOffset)
		vec.Sqrt(a, a)
	})
	// CircularSquare has G(a) = a².
	CircularSquare = newCircular("circular-square", [4]float32{1: 2}, func(a []float32) { vec.Product(a, a, a) })
)

type circular struct {
	name     string
	slope    [4]float32        // G′, in the basis of vec.Radial
	apply    func(a []float32) // G, in place
	gaussian func() float64
}

func newCircular(name string, slope [4]float32, apply func([]float32)) Contrast {
	c := &circular{name: name, slope: slope, apply: apply}
	c.gaussian = sync.OnceValue(func() float64 { return overGaussian(c.levels) })
	return c
}

func (c *circular) String() string { return c.name }

func (c *circular) levels(w *workspace, z vec.Complex) []float32 {
	a := w.value[0][:len(z.Re)]
	vec.Power(a, z.Re, z.Im)
	c.apply(a)
	return a
}

func (c *circular) Score(re, im []float32) (value, curvature float64) {
	if len(re) == 0 {
		return 0, 0
	}
	w, n := borrowWorkspace(), float64(len(re))
	defer workspaces.Put(w)
	value = -c.gaussian()
	for z := range inBatches(re, im) {
		value += vec.Sum(c.levels(w, z)) / n
	}
	_, bends := vec.RadialSums(re, im)
	slope := c.slope
	for i := range slope {
		slope[i] *= float32(math.Copysign(1, value))
		curvature += float64(slope[i]) * bends[i] / n
	}
	vec.Radial(re, im, slope, 0)
	return math.Abs(value), curvature
}
