package align

import (
	"math"
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	snippet = 4096               // frames in one measurement
	looks   = snippet / dsp.Bins // at each bin
)

// measurement compares a snippet of a follower, as some clock places it, with the reference.
type measurement struct {
	at        int64                // the reference's frame in its middle
	cross     [dsp.Bins]complex128 // coherence in each bin, with the follower's own phase at that frame
	coherence float64              // Σ|cross|², less what chance gives
	powers    [2]float64

	late, lateVariance   float64 // frames that the clock's lag is short by
	sharp, sharpVariance float64 // cycles a frame that its frequency is short by
}

// coherent reports whether the receivers hear something in common at this lag.
func (m *measurement) coherent() bool { return m.coherence > 0.9 }

// meter holds the scratch space for measuring.
type meter struct {
	resampler                       resampler
	spectrogram                     dsp.Spectrogram
	reference, follower, pair, bins dsp.Tile
}

func (e *meter) measure(m *measurement, reference, follower *history, c clock, at int64) {
	c = c.from(at)
	c.phase, m.at = 0, at
	e.follower.Resize(follower.layout.Channels, snippet)
	e.resampler.read(e.follower, follower, c, at-snippet/2)
	b := e.follower.Select(0, 1)
	a, ours := reference.first(&e.reference, at-snippet/2, snippet)
	m.powers = [2]float64{ours, standardize(b)}
	e.pair.Resize(2, snippet)
	for part := range 2 {
		copy(e.pair.Row(part), b.Row(part))
		copy(e.pair.Row(2+part), a.Row(part))
	}
	e.spectrogram.Transform(&e.bins, e.pair)

	// The frequency shows in how the second half of the snippet has turned from the first.
	var turn complex128
	var weights [dsp.Bins]float64 // of each bin's phase: 1/variance
	m.coherence = 0
	total := 1e-9
	for bin := range dsp.Bins {
		early, b1, a1 := products(e.bins.Slice(bin*looks, bin*looks+looks/2))
		late, b2, a2 := products(e.bins.Slice(bin*looks+looks/2, (bin+1)*looks))
		scale := complex(1/math.Sqrt((a1+a2)*(b1+b2)+1e-30), 0)
		m.cross[bin] = (early + late) * scale
		// A strong carrier spills over several bins, which must not outvote the rest.
		share := min(max(power(m.cross[bin])-4.0/looks, 0), 0.98)
		weights[bin] = 2 * looks * share / (1 - share)
		m.coherence += share
		turn += complex(weights[bin]/(share+1e-9), 0) * late * scale * cmplx.Conj(early*scale)
		total += weights[bin]
	}
	m.sharp, m.sharpVariance = cmplx.Phase(turn)/(math.Pi*snippet), 8/total/square(math.Pi*snippet)
	m.late, m.lateVariance = delay(&m.cross, &weights)
}

// delay returns the lag that is left, and its variance, from the slope of the phase between nearby bins. One line through
// all the bins would be bent by the stations' own phases; this way the bins that one station has to itself decide.
func delay(cross *[dsp.Bins]complex128, weights *[dsp.Bins]float64) (frames, variance float64) {
	const apart = 3 // bins: past the window's main lobe
	const perRadian = dsp.Bins / (2 * math.Pi * apart)
	var slopes [dsp.Bins]complex128
	var sum complex128
	for bin := range dsp.Bins {
		next := (bin + apart) % dsp.Bins
		if wraps := bin < dsp.Bins/2 && next >= dsp.Bins/2; !wraps && weights[bin] > 0 && weights[next] > 0 {
			slopes[bin] = cmplx.Rect(1/(1/weights[bin]+1/weights[next]), cmplx.Phase(cross[next]*cmplx.Conj(cross[bin])))
			sum += slopes[bin]
		}
	}
	slope, total := cmplx.Phase(sum), 0.0
	for range 3 { // slopes far from the rest are where one station gives way to another
		shift := 0.0
		total = 1e-9
		for _, s := range slopes {
			if s != 0 {
				miss, weight := math.Remainder(cmplx.Phase(s)-slope, 2*math.Pi), cmplx.Abs(s)
				weight /= 1 + weight*miss*miss/9
				shift, total = shift+weight*miss, total+weight
			}
		}
		slope += shift / total
	}
	return -slope * perRadian, square(perRadian) / total
}
