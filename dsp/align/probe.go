package align

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/dsp/window"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	probeFrames = 1 << 13
	probeSize   = 4 * probeFrames // of the transforms
)

// probe finds the lag where envelopes cannot: when each antenna is ruled by a station of its own, and what they share
// lies far beneath. It looks for the reference's very samples, so the receivers must be on one clock.
func (s *searcher) probe(reference, follower *dsp.History, from, theirs int64, n int) (best match, found bool) {
	const (
		standsOut = 30 // times the correlation's mean power; chance reaches some 17 in a whole window
		lags      = probeSize - probeFrames
	)
	fft, height := dsp.NewFFT(probeSize), float64(standsOut)
	margin := int64(max(n-probeFrames, 0) / 8)
	starts := [2]int64{from + margin, from + 7*margin} // between them they reach 7/8 of the window either way
	var probes [len(starts)]dsp.Tile
	for k, start := range starts {
		y, _ := firstChannel(reference, &s.a, start, probeFrames)
		vec.Product(y.Row(0), y.Row(0), probeTaper())
		vec.Product(y.Row(1), y.Row(1), probeTaper())
		whiten(spectrum(&probes[k], fft, y))
	}
	for block := theirs; block < theirs+int64(n-probeFrames); block += lags {
		B, _ := firstChannel(follower, &s.a, block, probeSize)
		fft.Forward(B, B)
		whiten(B)
		for k, A := range probes {
			product := timesConjugate(&s.product, B, A)
			mean := energy(product)
			fft.Inverse(product, product)
			heights := powers(product.Slice(0, lags))
			if vec.CountOver(heights, float32(height*mean)) == 0 {
				continue
			}
			if peak := slices.Max(heights); float64(peak) > height*mean {
				best, found = match{lag: block + int64(slices.Index(heights, peak)) - starts[k], at: starts[k] + probeFrames/2}, true
				height = float64(peak) / mean
			}
		}
	}
	return best, found
}

var probeTaper = sync.OnceValue(func() (taper []float32) {
	for _, w := range window.NewValues(window.Hann, probeFrames) {
		taper = append(taper, float32(w))
	}
	return taper
})

// whiten brings every part of a spectrum to one power, so that no station drowns the rest.
func whiten(spectrum dsp.Tile) {
	const width = probeSize / dsp.Bins
	for from := 0; from < probeSize; from += width {
		setEnergy(spectrum.Slice(from, from+width), 1)
	}
}
