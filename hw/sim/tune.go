package sim

import "math"

// Note is a pitch in semitones from middle C, held for some beats.
type Note struct{ Pitch, Beats float64 }

// Beethoven's, and a French round.
var (
	odeToJoy = []Note{
		{4, 1}, {4, 1}, {5, 1}, {7, 1}, {7, 1}, {5, 1}, {4, 1}, {2, 1}, {0, 1}, {0, 1}, {2, 1}, {4, 1}, {4, 1.5}, {2, 0.5}, {2, 2},
		{4, 1}, {4, 1}, {5, 1}, {7, 1}, {7, 1}, {5, 1}, {4, 1}, {2, 1}, {0, 1}, {0, 1}, {2, 1}, {4, 1}, {2, 1.5}, {0, 0.5}, {0, 2},
	}
	frereJacques = []Note{
		{7, 1}, {9, 1}, {11, 1}, {7, 1}, {7, 1}, {9, 1}, {11, 1}, {7, 1}, {11, 1}, {12, 1}, {14, 2}, {11, 1}, {12, 1}, {14, 2},
		{14, 0.5}, {16, 0.5}, {14, 0.5}, {12, 0.5}, {11, 1}, {7, 1}, {14, 0.5}, {16, 0.5}, {14, 0.5}, {12, 0.5}, {11, 1}, {7, 1},
		{7, 1}, {2, 1}, {7, 2}, {7, 1}, {2, 1}, {7, 2},
	}
)

// play returns the samples, at a rate in Hz, of a tune that repeats on a reed with a little breath and vibrato. They have
// about unit power.
func play(tune []Note, rate float64, breath func() complex128) func() complex128 {
	const middleC, beat, edge = 261.63, 0.42, 0.02 // Hz; seconds; seconds
	var note int
	var elapsed, turns float64
	return func() complex128 {
		if elapsed += 1 / rate; elapsed >= tune[note].Beats*beat {
			note, elapsed = (note+1)%len(tune), 0
		}
		vibrato := 0.12 * imag(phasor(5.5*elapsed))
		turns = math.Mod(turns+2*middleC*math.Exp2((tune[note].Pitch+vibrato)/12)/rate, 1)
		swell := min(0.3+min(elapsed, tune[note].Beats*beat-elapsed)/edge, 1) * (1 + 0.3*math.Exp(-4*elapsed))
		z := phasor(turns)
		return complex(swell*imag(z+0.5*z*z+0.25*z*z*z), 0) + 0.02*breath()
	}
}
