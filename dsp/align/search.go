package align

import (
	"math"
	"math/bits"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// The lag is found on envelopes y(t + d)·y*(t), which a carrier offset only turns by a constant. d = 0 is the power,
// which shows keying and AM. The others show FM and PSK, wide and narrow.
var envelopeDelays = [...]int{0, 2, 16}

const (
	coarsePoints = 1 << 13 // of an envelope, in the search of a whole window
	finePoints   = 1 << 12 // and in each finer one
	zoom         = 16      // from one search to the next
)

// searcher holds the scratch space for finding a follower.
type searcher struct {
	a, b, product dsp.Tile
	ours, theirs  dsp.Tile // envelopes or spectra
}

// match is a lag, and a frame of the reference round which both receivers hear it well.
type match struct{ lag, at int64 }

// stretch is the reference's frames from one up to another.
type stretch struct{ from, to int64 }

// overlap returns what n frames from a and n from b have in common.
func overlap(a, b int64, n int) stretch { return stretch{max(a, b), min(a, b) + int64(n)} }

func (s stretch) len() int64 { return s.to - s.from }

// centre returns the frame nearest to at round which n frames lie within s.
func (s stretch) centre(at, n int64) int64 { return max(min(at, s.to-n/2), s.from+n/2) }

// find returns the lag between n frames of the reference and n of the follower, from the given frame of each.
func (s *searcher) find(reference, follower *dsp.History, from, theirs int64, n int) (match, bool) {
	const standsOut = 24 // times the correlation's usual power; chance reaches some 6
	step := 1 << bits.Len(uint((n-1)/coarsePoints))
	m, height := s.correlate(reference, follower, from, theirs, n/step, n/step, step)
	if height < standsOut {
		if m, found := s.probe(reference, follower, from, theirs, n); found || step == 1 {
			return m, found
		}
		// Receivers that share little, and not a clock, need more points.
		step = max(step/zoom, 1)
		if m, height = s.correlate(reference, follower, from, theirs, n/step, n/step, step); height < standsOut {
			return m, false
		}
	}
	both := overlap(from, theirs-m.lag, n)
	for step > 1 {
		spread := 3 * step
		step = max(step/zoom, 1)
		points := min(finePoints, int(both.len())/step)
		start := both.centre(m.at, int64(points*step)) - int64(points*step/2)
		m, _ = s.correlate(reference, follower, start, start+m.lag-int64(spread), points, points+2*spread/step, step)
	}
	return m, true
}

// correlate compares envelopes of the given numbers of points, each over step frames. If the follower's is the longer,
// only lags at which it holds all of the reference's count. It returns the best, and how far that stands out.
func (s *searcher) correlate(reference, follower *dsp.History, from, theirs int64, ours, others, step int) (match, float64) {
	size := 1 << bits.Len(uint(ours+others-1))
	least, most := 0, others-ours
	if others == ours {
		least, most = -ours*7/8, ours*7/8
	}
	a, b := s.envelopes(&s.ours, reference, from, ours, step), s.envelopes(&s.theirs, follower, theirs, others, step)
	fft, heights := dsp.NewFFT(size), make([]float64, most-least+1)
	A, B := spectrum(&s.a, fft, a), spectrum(&s.b, fft, b)
	for d := range envelopeDelays {
		product := timesConjugate(&s.product, B.Select(d, d+1), A.Select(d, d+1))
		fft.Inverse(product, product)
		sums := powers(product)
		for shift := least; shift <= most; shift++ {
			shared := min(ours, others-shift) - max(0, -shift)
			heights[shift-least] += float64(sums[(shift+size)%size]) / float64(shared)
		}
	}
	peak := slices.Max(heights)
	shift := least + slices.Index(heights, peak)

	// Look closer where the two agree most, since there may be only a burst.
	agreement, best, at := 0.0, -1.0, 0
	const memory = finePoints / zoom / 2
	for i := max(0, -shift); i < min(ours, others-shift); i++ {
		agreement *= 1 - 1.0/memory
		for d := range envelopeDelays {
			agreement += math.Sqrt(powerAt(a, d, i) * powerAt(b, d, i+shift))
		}
		if agreement > best {
			best, at = agreement, max(i-memory/2, -shift, 0)
		}
	}
	return match{lag: theirs - from + int64(shift*step), at: from + int64(at*step)}, peak / (roughMedian(heights) + 1e-300)
}

// roughMedian returns the median of a few thousand of x, evenly spread.
func roughMedian(x []float64) float64 {
	var some []float64
	for i := 0; i < len(x); i += len(x)/4096 + 1 {
		some = append(some, x[i])
	}
	slices.Sort(some)
	return some[len(some)/2]
}

// envelopes sets a channel of dst to how each envelope changes from point to point, at unit power, and returns it.
// Changes make a sharper peak than levels, and bursts a less lopsided one.
func (s *searcher) envelopes(dst *dsp.Tile, h *dsp.History, from int64, points, step int) dsp.Tile {
	const batch = 1 << 14 // frames
	longest, count := slices.Max(envelopeDelays[:]), max(batch/step, 1)
	ones := vec.Dense(slices.Repeat([]float32{1}, step), step, 1)
	dst.Resize(len(envelopeDelays), points)
	var levels []float64 // of each batch; they may lie beyond float32
	for done := 0; done < points; done += count {
		n := min(count, points-done)
		y, level := firstChannel(h, &s.a, from+int64(done*step), n*step+longest)
		levels = append(levels, level)
		for d, delay := range envelopeDelays {
			product := timesConjugate(&s.product, y.Slice(delay, delay+n*step), y.Slice(0, n*step))
			for part := range 2 {
				vec.Mul(vec.Dense(dst.Row(2*d + part)[done:], n, 1), vec.Dense(product.Row(part), n, step), ones, nil)
			}
		}
	}
	loudest := slices.Max(levels) + 1e-300
	for k, level := range levels {
		scale(dst.Slice(k*count, min((k+1)*count, points)), level/loudest)
	}
	for row := range dst.Rows {
		x := dst.Row(row)
		for i := range points - 1 {
			x[i] = x[i+1] - x[i]
		}
		x[points-1] = 0
	}
	for d := range envelopeDelays {
		setEnergy(dst.Select(d, d+1), float64(points))
	}
	return *dst
}

// lines is enough for the true one and those of two symbol rates.
const lines = 5

// carriers returns the follower's likeliest carrier offsets in cycles a frame, up to a limit: the strongest lines in the
// product of the two receivers. Where stations' phases cancel in the true line, those at their symbol rates outdo it.
func (s *searcher) carriers(reference, follower *dsp.History, m match, limit float64) (offsets [lines]float64) {
	const n, spread = 2 * snippet, 4
	a, _ := firstChannel(reference, &s.a, m.at-n/2, n)
	b, _ := firstChannel(follower, &s.b, m.at-n/2+m.lag-spread, n+2*spread)
	const size, lobe = 2 * n, 4 // bins
	fft, heights := dsp.NewFFT(size), make([]float32, size)
	for shift := 0; shift <= 2*spread; shift += spread / 2 {
		re, im := spectrum(&s.ours, fft, timesConjugate(&s.product, b.Slice(shift, shift+n), a)).IQ(0)
		vec.AddProduct(heights, re, re)
		vec.AddProduct(heights, im, im)
	}
	if reach := int(min(limit, 0.5) * size); reach < size/2 {
		clear(heights[reach+1 : size-reach])
	}
	for i := range offsets {
		// Half a bin would be a whole turn over the longest measurement, so take the top of a parabola.
		peak := slices.Index(heights, slices.Max(heights))
		beside := func(k int) *float32 { return &heights[(peak+k+size)%size] }
		height := func(k int) float64 { return math.Sqrt(float64(*beside(k))) }
		between := (height(1) - height(-1)) / (2*(2*height(0)-height(1)-height(-1)) + 1e-30)
		offsets[i] = math.Remainder((float64(peak)+between)/size, 1)
		for k := -lobe; k <= lobe; k++ {
			*beside(k) = 0
		}
	}
	return offsets
}
