package align

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"

	"github.com/unmix-sdr/unmix/dsp"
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
	fft, height := fourier.NewCmplxFFT(probeSize), float64(standsOut)
	margin := int64(max(n-probeFrames, 0) / 8)
	starts := [2]int64{from + margin, from + 7*margin} // between them they reach 7/8 of the window either way
	var probes [len(starts)][]complex128
	for k, start := range starts {
		probes[k] = whitened(fft, window.HannComplex(s.samples(reference, start, probeFrames)))
	}
	product := make([]complex128, probeSize)
	for block := theirs; block < theirs+int64(n-probeFrames); block += lags {
		B := whitened(fft, s.samples(follower, block, probeSize))
		for k, A := range probes {
			mean := 0.0
			for i := range product {
				product[i] = B[i] * cmplx.Conj(A[i])
				mean += power(product[i])
			}
			for shift, v := range fft.Sequence(product, product)[:lags] {
				if power(v) > height*mean {
					best, found = match{lag: block + int64(shift) - starts[k], at: starts[k] + probeFrames/2}, true
					height = power(v) / mean
				}
			}
		}
	}
	return best, found
}

func (s *searcher) samples(h *dsp.History, from int64, n int) []complex128 {
	y, _ := firstChannel(h, &s.a, from, n)
	re, im := y.IQ(0)
	z := make([]complex128, n)
	for i := range z {
		z[i] = complex(float64(re[i]), float64(im[i]))
	}
	return z
}

// whitened returns the spectrum of z with every part of the band at one power, so that no station drowns the rest.
func whitened(fft *fourier.CmplxFFT, z []complex128) []complex128 {
	const width = probeSize / dsp.Bins
	Z := fft.Coefficients(nil, padded(z, probeSize))
	for from := 0; from < probeSize; from += width {
		energy := 1e-30
		for _, v := range Z[from:][:width] {
			energy += power(v)
		}
		for i := from; i < from+width; i++ {
			Z[i] *= complex(1/math.Sqrt(energy), 0)
		}
	}
	return Z
}
