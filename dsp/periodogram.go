package dsp

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Periodogram takes spectra to look at. The zero value is ready.
type Periodogram struct {
	fft     *FFT
	taper   []float32
	segment Tile
	powers  []float32
}

// Powers returns the mean power of z in each of so many bins, a power of two, from the lowest frequency up. A tone of
// amplitude 1 has power 1. Damaged values count as zero. The result is valid until the next call.
func (p *Periodogram) Powers(z []complex64, bins int) []float32 {
	const damage = 1e15 // whose square is still a float32
	if len(p.taper) != bins {
		p.fft, p.taper, p.powers = NewFFT(bins), make([]float32, bins), make([]float32, bins)
		for t := range p.taper { // sin⁴, whose leakage falls fast enough for the range of 16 bits
			p.taper[t] = float32(math.Pow(math.Sin(math.Pi*(float64(t)+0.5)/float64(bins)), 4) * 8 / 3 / float64(bins))
		}
		p.segment.Resize(1, bins)
	}
	clear(p.powers)
	segments := max(2*len(z)/bins-1, 1)
	for k := range segments {
		part := z[k*bins/2:]
		p.segment.Clear()
		p.segment.Slice(max(bins-len(part), 0)/2, bins).Slice(0, min(bins, len(part))).Load(part)
		for row := range p.segment.Rows {
			vec.Blank(p.segment.Row(row), p.segment.Row(row), damage)
			vec.Product(p.segment.Row(row), p.segment.Row(row), p.taper)
		}
		p.fft.AddPowers(p.powers, p.segment)
	}
	vec.Affine(p.powers, p.powers, 1/float32(segments), 0)
	slices.Reverse(p.powers[:bins/2]) // three reversals swap the halves
	slices.Reverse(p.powers[bins/2:])
	slices.Reverse(p.powers)
	return p.powers
}
