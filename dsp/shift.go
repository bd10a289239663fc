package dsp

import (
	"math"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// shiftRun is the samples over which a phase is counted in float32, which holds it to −80 dB at any frequency.
const shiftRun = 256

var counting = sync.OnceValue(func() *[shiftRun]float32 {
	var index [shiftRun]float32
	for i := range index {
		index[i] = float32(i)
	}
	return &index
})

// Shifter moves a stream in frequency.
type Shifter struct {
	Frequency float64 // cycles a sample
	Phase     float64 // cycles, at the next sample
}

// Shift multiplies every channel of t by e^(2πi·phase), and moves the phase on.
func (s *Shifter) Shift(t Tile) {
	if s.Frequency == 0 && s.Phase == 0 {
		return
	}
	var sines, cosines [shiftRun]float32
	for from := 0; from < t.Len(); from += shiftRun {
		n := min(shiftRun, t.Len()-from)
		sin, cos := sines[:n], cosines[:n]
		s.Phase -= math.Round(s.Phase)
		vec.Affine(cos, counting()[:], float32(2*math.Pi*s.Frequency), float32(2*math.Pi*s.Phase))
		vec.Sincos(sin, cos, cos)
		for channel := range t.Channels() {
			re, im := t.IQ(channel)
			vec.Rotate(re[from:][:n], im[from:], cos, sin)
		}
		s.Phase += s.Frequency * float64(n)
	}
}
