package audio

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// detector takes the modulation off a channel: AM's envelope, FM's frequency in units of its deviation, or a sideband.
type detector struct {
	design
	shifter    dsp.Shifter // puts a sideband back beside its carrier
	deemphasis smoother
	last       [2]float32 // I and Q of the sample before
	earlier    dsp.Tile
}

func newDetector(m design) detector {
	return detector{design: m, shifter: dsp.Shifter{Frequency: m.middle / m.rate}, deemphasis: newSmoother(m.emphasis * m.rate)}
}

// detect works in place, and leaves the sound in the first row.
func (d *detector) detect(t dsp.Tile) dsp.Tile {
	re, im := t.IQ(0)
	switch {
	case d.middle != 0:
		d.shifter.Shift(t)
	case d.deviation != 0:
		d.discriminate(re, im)
	default:
		vec.Power(re, re, im)
		vec.Sqrt(re, re)
	}
	return t
}

// discriminate sets re to the angle of z[n]·z*[n−1].
func (d *detector) discriminate(re, im []float32) {
	n := len(re)
	d.earlier.Resize(1, n)
	re1, im1 := d.earlier.IQ(0)
	re1[0], im1[0], d.last = d.last[0], -d.last[1], [2]float32{re[n-1], im[n-1]}
	copy(re1[1:], re)
	vec.Affine(im1[1:], im, -1, 0)
	vec.Rotate(re, im, re1, im1)
	vec.Atan2(re, im, re)
	vec.Affine(re, re, float32(d.rate/(2*math.Pi*d.deviation)), 0)
	if d.emphasis > 0 {
		for i, x := range re {
			re[i] = d.deemphasis.next(x)
		}
	}
}

// smoother is a low-pass filter of one pole.
type smoother struct{ step, value float64 }

// newSmoother takes the time constant in samples.
func newSmoother(samples float64) smoother { return smoother{step: 1 - math.Exp(-1/samples)} }

func (s *smoother) next(x float32) float32 {
	const floor = 1e-30 // keeps silence from decaying into the slow subnormal numbers
	s.value += s.step * (float64(x) + floor - s.value)
	return float32(s.value)
}
