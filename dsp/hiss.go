package dsp

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Hiss makes white Gaussian noise for two multiplications a value: a random stretch of a table of such values, times a
// random stretch of a table of signs.
type Hiss struct {
	values, signs []float32
	random        rand.PCG
}

// NewHiss returns a Hiss for tiles of up to the given length.
func NewHiss(longest int) Hiss {
	random := rand.New(rand.NewPCG(0, 0))
	h := Hiss{values: make([]float32, 2*longest), signs: make([]float32, 2*longest)}
	for i := range h.values {
		h.values[i], h.signs[i] = float32(random.NormFloat64()), float32(2*random.IntN(2)-1)
	}
	return h
}

// Seed makes the noise that follows depend on two numbers alone, such as a time and a lane.
func (h *Hiss) Seed(origin int64, lane int) { h.random.Seed(uint64(origin), uint64(lane)) }

// Fill sets t to noise of the given power.
func (h *Hiss) Fill(t Tile, power float64) {
	stretch := func(table []float32) []float32 { return table[h.random.Uint64()%uint64(len(table)/2):] }
	for i := range t.Rows {
		vec.Affine(t.Row(i), stretch(h.values), float32(math.Sqrt(power/2)), 0)
		vec.Product(t.Row(i), t.Row(i), stretch(h.signs))
	}
}
