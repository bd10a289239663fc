package channelize

import (
	"math"
	"math/bits"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// pairSums are those of two series x and y.
type pairSums struct{ n, x, y, xx, yy, xy float64 }

func (p pairSums) plus(q pairSums) pairSums {
	return pairSums{p.n + q.n, p.x + q.x, p.y + q.y, p.xx + q.xx, p.yy + q.yy, p.xy + q.xy}
}

// centred returns the sums of the series less their means.
func (p pairSums) centred() pairSums {
	return pairSums{n: p.n, xx: p.xx - p.x*p.x/p.n, yy: p.yy - p.y*p.y/p.n, xy: p.xy - p.x*p.y/p.n}
}

func (p pairSums) correlation() float64 { return p.xy / math.Sqrt(p.xx*p.yy) }

// correlation compares the envelopes of two bands, of up to a given width, within each spectrum and over all the looks.
func (c *census) correlation(a, b, width float64) (quick, overall float64) {
	size := float64(len(c.level) * scanBins)
	order := min(max(bits.Len(uint(width*size))-1, leastOrder), len(c.envelopes.ffts)-1)
	gain := float32(1 / math.Sqrt(c.floor[len(c.floor)/2]*size))
	var within, all pairSums
	for i := range c.looks {
		for _, s := range c.looks[i].measured {
			sums := c.envelopes.compare(s, c.best, [2]float64{a, b}, order, gain)
			within, all = within.plus(sums.centred()), all.plus(sums)
		}
	}
	return within.correlation(), all.centred().correlation()
}

const leastOrder = 4

// envelopes finds how the amplitude of narrow bands varies in time.
type envelopes struct {
	ffts  [10]*dsp.FFT // by order
	bands dsp.Tile
}

func newEnvelopes() (e envelopes) {
	for order := leastOrder; order < len(e.ffts); order++ {
		e.ffts[order] = dsp.NewFFT(1 << order)
	}
	return e
}

// compare returns the sums of the envelopes of the 2^order bins round two frequencies on one antenna.
func (e *envelopes) compare(s *spectrum, antenna int, centres [2]float64, order int, gain float32) pairSums {
	n := 1 << order
	e.bands.Resize(len(centres), n)
	re, im := s.IQ(antenna)
	for band, centre := range centres {
		first := int(math.Round(centre*float64(s.Len()))) - n/2
		bandRe, bandIm := e.bands.IQ(band)
		for k := range n {
			u := 2*float32(k)/float32(n) - 1
			taper, bin := gain*(1-u*u), (first+k)&(s.Len()-1)
			bandRe[k], bandIm[k] = taper*re[bin], taper*im[bin]
		}
	}
	e.ffts[order].Inverse(e.bands, e.bands)
	middle := e.bands.Slice(n/8, n-n/8)
	for band := range centres {
		i, q := middle.IQ(band)
		vec.Power(i, i, q)
		vec.Sqrt(i, i)
	}
	x, y, product := middle.Row(0), middle.Row(2), middle.Row(1)
	vec.Product(product, x, y)
	return pairSums{float64(len(x)), vec.Sum(x), vec.Sum(y), vec.Energy(x), vec.Energy(y), vec.Sum(product)}
}
