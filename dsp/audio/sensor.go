package audio

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	look        = lead // samples of sound that are judged together, so that a start which is missed is still heard
	carrierRate = 1000 // Hz: over a sample at this rate, a tuned carrier stands still
)

// sensor tells a station from noise by its shape, so it needs no level. It measures the share of a channel's power that
// is steady. In AM that is the carrier, which has 2/3 or more where noise has a tenth. In FM it is the envelope's mean,
// which has all where noise has π/4.
type sensor struct {
	design
	re, im, envelope []float32 // the first two wait to be judged
	hears            bool
}

// judge takes the next samples of the channel, and notes when it hears a carrier.
func (s *sensor) judge(t dsp.Tile, sensed *timeline) {
	if s.core == 0 {
		sensed.extend(math.MaxInt64, false)
		return
	}
	s.re, s.im = append(s.re, t.Row(0)...), append(s.im, t.Row(1)...)
	n, done := int(s.rate)*look/Rate, 0
	for ; done+n <= len(s.re); done += n {
		re, im := s.re[done:][:n], s.im[done:][:n]
		steady, opens, closes := s.steady(re, im)
		if s.hears {
			opens = closes
		}
		s.hears = steady > opens*(vec.Energy(re)+vec.Energy(im))
		sensed.extend(sensed.known+look, s.hears)
	}
	s.re, s.im = slices.Delete(s.re, 0, done), slices.Delete(s.im, 0, done)
}

// steady returns the steady energy, and the shares of all at which the squelch opens and closes.
func (s *sensor) steady(re, im []float32) (energy, opens, closes float64) {
	if s.deviation != 0 {
		s.envelope = append(s.envelope[:0], re...)
		vec.Power(s.envelope, re, im)
		vec.Sqrt(s.envelope, s.envelope)
		return math.Pow(vec.Sum(s.envelope), 2) / float64(len(re)), 0.87, 0.83
	}
	n := int(s.rate) / carrierRate
	for at := 0; at < len(re); at += n {
		i, q := vec.Sum(re[at:][:n]), vec.Sum(im[at:][:n])
		energy += (i*i + q*q) / float64(n)
	}
	return energy, 0.45, 0.3
}
