package symbol

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	leastSymbols = 24 // in a snapshot, for a rate to be found
	neighbours   = 20 // bins on either side, against which a line is judged
	lineBins     = 2  // on either side, which are the line's own
	maxHarmonic  = 24

	// How far a line stands above its neighbours, in power.
	faintLine = 8  // worth trying
	sureLine  = 30 // not chance
)

// A line is a steady tone in some function of the signal.
type line struct {
	frequency float64 // cycles a sample
	phase     float64 // cycles, at the first sample
	height    float64 // its power against that of its neighbours
}

// periodogram returns the power in each of at least so many bins of x.
func (a *Analyzer) periodogram(x dsp.Tile, bins int) []float32 {
	n := ceilPower(bins)
	a.turned.Resize(1, n)
	for row := range 2 {
		to := a.turned.Row(row)
		clear(to[copy(to, x.Row(row)):])
	}
	a.fft(n).Forward(a.turned, a.turned)
	re, im := a.turned.IQ(0)
	vec.Power(sized(&a.power, n), re, im)
	return a.power
}

// tone returns the mean of x, seen from a frequency.
func (a *Analyzer) tone(x dsp.Tile, frequency float64) complex128 {
	a.turned.Resize(1, x.Len())
	re, im := a.turned.IQ(0)
	copy(re, x.Row(0))
	copy(im, x.Row(1))
	(&dsp.Shifter{Frequency: -frequency}).Shift(a.turned)
	return complex(vec.Sum(re), vec.Sum(im)) / complex(float64(x.Len()), 0)
}

// refine climbs from within half a bin of a line to its top, by parabolas.
func (a *Analyzer) refine(x dsp.Tile, frequency float64) line {
	for _, bins := range []float64{0.4, 0.1} {
		step := bins / float64(x.Len())
		below, at, above := cmplx.Abs(a.tone(x, frequency-step)), cmplx.Abs(a.tone(x, frequency)), cmplx.Abs(a.tone(x, frequency+step))
		if bend := 2*at - below - above; bend > 0 {
			frequency += step * max(-1.5, min(1.5, (above-below)/(2*bend)))
		}
	}
	return line{frequency: frequency, phase: cmplx.Phase(a.tone(x, frequency)) / (2 * math.Pi)}
}

// strongest returns the frequency of the strongest line within a reach of 0 Hz, and its share of the power of x.
func (a *Analyzer) strongest(x dsp.Tile, reach float64) (frequency, share float64) {
	power := a.periodogram(x, 2*x.Len())
	n := len(power)
	best := 0
	for k := -int(reach * float64(n)); k <= int(reach*float64(n)); k++ {
		if power[k&(n-1)] > power[best&(n-1)] {
			best = k
		}
	}
	share = float64(power[best&(n-1)]) / (vec.Sum(power) + tiny) * float64(n) / float64(x.Len())
	return a.refine(x, float64(best)/float64(n)).frequency, share
}

// rhythm finds the symbol rate in a feature that swells once a symbol. The rate is from the given share of the band's
// width up to a little over all of it. The height is 0 if there is no such line.
func (a *Analyzer) rhythm(feature []float32, least float64) line {
	a.lines.Resize(1, len(feature))
	re, im := a.lines.IQ(0)
	copy(re, feature)
	clear(im)
	standardize(re)
	power := a.periodogram(a.lines, len(feature))
	n := len(power)
	width := a.band.width / a.step() * float64(n)
	low, high := max(leastSymbols*n/len(feature), int(least*width)), min(int(1.2*width), n/2-neighbours-1)
	if low > high {
		return line{}
	}

	// A line between two bins is shared by both.
	sums := cumulate(&a.sums, power[:high+neighbours+1])
	level := func(k int) float64 { return float64(power[k] + max(power[k-1], power[k+1])) }
	height := func(k int) float64 {
		around := sums[k+neighbours+1] - sums[k+lineBins+1] + sums[k-lineBins] - sums[k-neighbours]
		return level(k) * 2 * (neighbours - lineBins) / (around + tiny)
	}
	best, tallest := 0, float64(faintLine)
	for k := low; k <= high; k++ {
		if power[k] >= power[k-1] && power[k] >= power[k+1] {
			if h := height(k); h > tallest {
				best, tallest = k, h
			}
		}
	}
	if best == 0 {
		return line{}
	}

	// Sharp edges give harmonics as tall as the fundamental.
	for harmonic := min(maxHarmonic, best/low); harmonic > 1; harmonic-- {
		k := best / harmonic
		k += slices.Index(power[k:k+2], max(power[k], power[k+1]))
		if height(k) > max(sureLine/2, tallest/4) && level(k) > level(best)/4 {
			best = k
			break
		}
	}
	l := a.refine(a.lines, float64(best)/float64(n))
	l.height = tallest
	return l
}
