package symbol

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	maxEye = 512 // symbols in a Trace

	// The most that symbols may scatter about their levels, as a share of half the distance between two.
	// Audio, sliced in two, scatters by 0.58 or more.
	twoLevelScatter  = 0.4
	fourLevelScatter = 0.36
)

// An eye is a real signal that rests on a few levels, one for each symbol.
type eye struct {
	rate      float64   // symbols a sample
	low, high float64   // the outer levels
	trace     []float32 // with those at ±1
}

// readFSK receives two or four tones.
func (a *Analyzer) readFSK(x dsp.Tile) (Reading, bool) {
	e, ok := a.findEye(a.frequency(x), true)
	return Reading{Modulation: FSK, Offset: (e.low + e.high) / 2, Rate: e.rate, Locked: true, Trace: e.trace}, ok
}

// readOOK receives a carrier that is keyed on and off.
func (a *Analyzer) readOOK(x dsp.Tile) (Reading, bool) {
	e, ok := a.findEye(a.envelope(x), false)
	if !ok || e.low > e.high/2 {
		return Reading{}, false
	}
	offset, _ := a.strongest(x, 0.25)
	return Reading{Modulation: OOK, Offset: offset, Rate: e.rate, Locked: true, Trace: e.trace}, true
}

// findEye looks for symbols in a signal, which it standardizes. They may be far slower than the band is wide, and
// their edges lost in its noise, so it tries ever heavier smoothing.
func (a *Analyzer) findEye(signal []float32, fourLevels bool) (eye, bool) {
	n := len(signal)
	mean, deviation := standardize(signal)
	smooth, edges := sized(&a.smooth, n), sized(&a.edges, n)
	for reach := 1; reach*4*leastSymbols < n && reach <= 25; reach *= 5 {
		a.average(smooth, signal, reach-1)
		clear(edges)
		slope := edges[reach : n-reach]
		for i := range slope {
			slope[i] = smooth[i+2*reach] - smooth[i]
		}
		vec.Product(slope, slope, slope)
		rhythm := a.rhythm(edges, 0)
		if rhythm.height < sureLine/2 {
			continue
		}

		c := clockOf(rhythm, 0.5, n)
		a.average(smooth, signal, int(0.3*c.period))
		centres := edges[:c.symbols]
		c.strobe(centres, smooth, 1)
		low, high, open := twoLevels(centres)
		if !open && fourLevels {
			low, high, open = fourEvenLevels(centres)
		}
		if open {
			trace := make([]float32, TraceSteps*min(c.symbols, maxEye))
			c.strobe(trace, smooth, TraceSteps)
			vec.Affine(trace, trace, float32(2/(high-low)), float32((low+high)/(low-high)))
			return eye{rhythm.frequency, mean + deviation*low, mean + deviation*high, trace}, true
		}
	}
	return eye{}, false
}

// twoLevels fits two levels to symbols by Lloyd's algorithm, and reports whether they rest on them as data do.
func twoLevels(symbols []float32) (low, high float64, open bool) {
	var threshold, scatter float64
	var changes int
	for range 4 {
		var sum, count [2]float64
		last := 0
		changes = 0
		for _, s := range symbols {
			side := 0
			if float64(s) > threshold {
				side = 1
			}
			sum[side] += float64(s)
			count[side]++
			changes, last = changes+(side^last), side
		}
		low, high = sum[0]/max(1, count[0]), sum[1]/max(1, count[1])
		threshold = (low + high) / 2
		scatter = (vec.Energy(symbols) - low*sum[0] - high*sum[1]) / float64(len(symbols))
	}
	// A tone, strobed at its crests and troughs, has two levels too, but changes at every one.
	varied := changes >= leastSymbols/3 && changes < len(symbols)*9/10
	return low, high, varied && math.Sqrt(max(0, scatter)) < twoLevelScatter*(high-low)/2
}

// fourEvenLevels fits four evenly spaced levels to symbols that use all alike, and reports whether they rest on them.
func fourEvenLevels(symbols []float32) (low, high float64, open bool) {
	n := float64(len(symbols))
	centre, unit := 0.0, math.Sqrt(vec.Energy(symbols)/n/5)+tiny
	var scatter, outer float64
	for range 4 {
		var shift, along, power float64
		scatter, outer = 0, 0
		for _, s := range symbols {
			v := float64(s) - centre
			level := nearestOfFour(v/unit, 1)
			miss := v - level*unit
			shift, along, power, scatter = shift+miss, along+v*level, power+level*level, scatter+miss*miss
			outer += (level*level - 1) / 8
		}
		centre, unit = centre+shift/n, along/power+tiny
	}
	even := math.Abs(outer/n-0.5) < 0.15
	return centre - 3*unit, centre + 3*unit, even && n >= 4*leastSymbols && math.Sqrt(scatter/n) < fourLevelScatter*unit
}
