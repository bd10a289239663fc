package audio

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Gains are chosen once a hop, with the next hop in view, and move in straight lines between.
const hop = Rate / 100

const (
	loudness = 0.6  // the peak of full modulation, and of a sideband
	ceiling  = 0.9  // that nothing passes
	faintest = 1e-9 // the amplitude under which there is nothing to amplify

	carrierCorner = 50  // Hz, under which AM's envelope is carrier
	carrierHops   = 10  // over which the carrier's strength is averaged
	carrierJump   = 1.5 // the ratio from which a change in it is followed at once

	hangHops = 150   // for which a sideband's gain stands still after a peak: longer than a pause in speech
	nearPeak = 0.7   // of the last peak, that counts as another
	recovery = 0.989 // of the remembered peak that is left after each further hop: 10 dB a second
)

// counting is 1 to hop.
var counting = func() (index [hop]float32) {
	for i := range index {
		index[i] = float32(i + 1)
	}
	return index
}()

// leveller sets the volume. AM goes by its carrier, and FM by its deviation, so neither can pump. A sideband has only its
// peaks to go by.
type leveller struct {
	design
	waiting []float32 // detected, but not yet given
	given   int64

	ahead   measure
	carrier smoother
	level   float64 // the amplitude that is brought to the loudness
	settled float64 // hops over which a carrier has been averaged into it
	hang    int     // hops before it may fall
	gain    float64 // at the end of what was given
	ramp    [hop]float32
}

// measure describes a hop.
type measure struct{ carrier, peak float64 }

// give appends each hop whose gain can be told.
func (l *leveller) give(dst []float32, g *gate) []float32 {
	rest := l.waiting
	for ; len(rest) >= 2*hop && g.knows(l.given+hop); rest = rest[hop:] {
		if l.given == 0 {
			l.carrier = newSmoother(Rate / (2 * math.Pi * carrierCorner))
			l.carrier.value = vec.Sum(rest[:hop]) / hop
			l.ahead = l.measure(rest[:hop])
		}
		this := l.ahead
		l.ahead = l.measure(rest[hop : 2*hop])
		gain := l.choose(measure{(this.carrier + l.ahead.carrier) / 2, max(this.peak, l.ahead.peak)})
		if l.given += hop; !g.isOpen(l.given) {
			gain = 0
		}
		if l.given == hop {
			l.gain = gain
		}
		vec.Affine(l.ramp[:], counting[:], float32((gain-l.gain)/hop), float32(l.gain))
		vec.Product(rest[:hop], rest, l.ramp[:])
		dst, l.gain = append(dst, rest[:hop]...), gain
	}
	l.waiting = slices.Delete(l.waiting, 0, len(l.waiting)-len(rest))
	return dst
}

// measure also takes the carrier out of AM.
func (l *leveller) measure(x []float32) (m measure) {
	if l.middle == 0 && l.deviation == 0 {
		m.carrier = vec.Sum(x) / hop
		for i, envelope := range x {
			x[i] -= l.carrier.next(envelope)
		}
	}
	m.peak = float64(vec.Peak(x))
	return m
}

// choose returns the gain between two hops, from their measure.
func (l *leveller) choose(m measure) float64 {
	switch {
	case l.deviation != 0:
		l.level = 1
	case l.middle != 0:
		l.followPeak(m.peak)
	case m.carrier > carrierJump*l.level || l.level > carrierJump*m.carrier:
		l.level, l.settled = m.carrier, 0
	default:
		l.settled = min(l.settled+1, carrierHops)
		l.level += (m.carrier - l.level) / l.settled
	}
	return min(loudness/max(l.level, faintest), ceiling/m.peak)
}

func (l *leveller) followPeak(peak float64) {
	switch {
	case peak > nearPeak*l.level:
		l.level, l.hang = max(l.level, peak), hangHops
	case l.hang > 0:
		l.hang--
	default:
		l.level *= recovery
	}
}
