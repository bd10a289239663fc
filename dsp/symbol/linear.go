package symbol

import (
	"math"
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	maxSymbols  = 1200 // which give the EVM to about 0.1 dB
	leastLinear = 48   // symbols, with which to tell constellations apart
	maxOffset   = 0.06 // symbol rates from the band's centre to the carrier; under 1/16, where 8PSK's would be ambiguous
	carrierLine = 11   // the least power of a carrier's line, against the mean of a bin
)

// A constellation is a set of points of unit power.
type constellation struct {
	name    Modulation
	order   int     // the power of the symbols in which the carrier shows
	mean    float64 // the sign of that power's mean, when upright
	worst   float64 // the EVM up to which it is told from the others, and from a ring or a cloud
	nearest func(complex128) complex128
}

// constellations has the coarsest first, since a finer one may hold all of its points.
var constellations = []constellation{
	{BPSK, 2, 1, 0.55, func(s complex128) complex128 { return complex(math.Copysign(1, real(s)), 0) }},
	{QPSK, 4, -1, 0.37, nearestQPSK},
	{QAM16, 4, -1, 0.2, func(s complex128) complex128 {
		return complex(nearestOfFour(real(s), qamUnit), nearestOfFour(imag(s), qamUnit))
	}},
	{PSK8, 8, 1, 0.22, nearest8PSK},
}

var qamUnit = math.Sqrt(0.1)

func nearestQPSK(s complex128) complex128 {
	return complex(math.Copysign(math.Sqrt2/2, real(s)), math.Copysign(math.Sqrt2/2, imag(s)))
}

func nearest8PSK(s complex128) complex128 {
	const tan = math.Sqrt2 - 1 // of 22.5°
	switch x, y := math.Abs(real(s)), math.Abs(imag(s)); {
	case y < tan*x:
		return complex(math.Copysign(1, real(s)), 0)
	case x < tan*y:
		return complex(0, math.Copysign(1, imag(s)))
	}
	return nearestQPSK(s)
}

// nearestOfFour returns the nearest of ±unit and ±3·unit.
func nearestOfFour(v, unit float64) float64 {
	return math.Copysign(unit*(2+math.Copysign(1, math.Abs(v)-2*unit)), v)
}

// readLinear receives PSK and QAM. If it cannot, the Reading still has any symbol rate that is beyond doubt.
func (a *Analyzer) readLinear(x dsp.Tile) (r Reading, ok bool) {
	if core := a.band.core; a.band.width > 2*core { // square pulses have a steady envelope until they lose their side lobes
		x = a.cut(&a.matched, a.band.centre, core, core/2)
	}

	// The power swells at each symbol's centre (Oerder and Meyr).
	re, im := x.IQ(0)
	vec.Power(sized(&a.trace, x.Len()), re, im)
	rhythm := a.rhythm(a.trace, 1.0/24)
	if rhythm.height == 0 {
		return r, false
	}
	if rhythm.height > sureLine {
		r.Rate = rhythm.frequency
	}
	c := clockOf(rhythm, 0, x.Len())
	if c.symbols < leastLinear {
		return r, false
	}
	if extra := c.symbols - maxSymbols; extra > 0 {
		c.first, c.symbols = c.first+float64(extra)*c.period, maxSymbols
	}

	// 99% of a root-raised cosine's power lies within about 1 + 0.65·(roll-off − 0.1) symbol rates.
	rate := rhythm.frequency * a.step()
	rollOff := max(0.15, min(1, 0.1+(a.band.width/rate-1)/0.65))
	rx := &a.receiver
	rx.sample(a.cut(&a.matched, a.band.centre, rate, rollOff*rate), c)

	for _, points := range constellations {
		offset, found := a.findCarrier(points)
		if !found {
			continue
		}
		if evm, locked := rx.receive(points, offset); locked {
			return Reading{
				Modulation: points.name, Offset: offset * rhythm.frequency, Rate: rhythm.frequency,
				Locked: true, EVM: evm, Symbols: rx.recovered(),
			}, true
		}
	}
	return r, false
}

// findCarrier returns the offset, in cycles a symbol, at which the symbols' power of the given order has a line.
func (a *Analyzer) findCarrier(points constellation) (offset float64, found bool) {
	symbols := a.receiver.raw
	a.lines.Resize(1, len(symbols))
	re, im := a.lines.IQ(0)
	for i, s := range symbols {
		s = points.strip(s)
		re[i], im[i] = float32(real(s)), float32(imag(s))
	}
	frequency, share := a.strongest(a.lines, maxOffset*float64(points.order))
	return frequency / float64(points.order), share*float64(len(symbols)) > carrierLine
}

// strip takes the modulation off a symbol, and leaves the carrier's phase times the order (Viterbi and Viterbi).
func (c constellation) strip(s complex128) complex128 {
	if c.order > 4 { // so high a power of the magnitude is mostly noise
		s = scaled(s, 1/math.Sqrt(norm(s)+tiny))
	}
	for order := 1; order < c.order; order *= 2 {
		s *= s
	}
	return scaled(s, c.mean)
}

func norm(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func scaled(z complex128, gain float64) complex128 { return complex(gain*real(z), gain*imag(z)) }

func phasor(cycles float64) complex128 { return cmplx.Rect(1, 2*math.Pi*cycles) }
