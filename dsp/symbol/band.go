package symbol

import (
	"math"
	"math/bits"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	taperShare   = 32   // each end of a snapshot is faded over one part in this many
	maxCells     = 256  // of the coarse spectrum
	leastCell    = 32   // bins
	carrierBins  = 16   // on either side of a carrier, which hold its drift and its skirts
	leastBins    = 128  // in a band that is cut out
	oversampling = 3    // of a band that is cut out, at least: room for its square, and for cubic interpolation
	maxBaseband  = 8192 // samples: between 1,000 and 2,400 symbols of PSK
)

// A band is where a station lies, in cycles a sample.
type band struct {
	centre, width float64
	core          float64 // the width that holds 90% of the power
	span          float64 // the width, or the least that can be cut out
	noise         float64 // its share of the power in the passband
}

// pass returns the width of the filter that takes in the band with its skirts.
func (b band) pass() float64 { return min(1.3*b.span, 0.94) }

// enough returns the samples that are worth reading: a wide band says all that it has to in a few.
func (b band) enough() int { return ceilPower(int(maxBaseband/oversampling/b.span)+1) / 2 }

func ceilPower(n int) int { return 1 << bits.Len(uint(n-1)) }

func (a *Analyzer) fft(n int) *dsp.FFT {
	if a.ffts == nil {
		a.ffts = map[int]*dsp.FFT{}
	}
	if a.ffts[n] == nil {
		a.ffts[n] = dsp.NewFFT(n)
	}
	return a.ffts[n]
}

// transform takes the spectrum of z, and reports whether z is fit to be read.
func (a *Analyzer) transform(z []complex64) bool {
	if len(z) < Least {
		return false
	}
	peak := vec.Peak(dsp.Floats(z))
	if !(peak > 1/dsp.Absurd && peak < dsp.Absurd) {
		return false
	}
	a.samples = len(z)
	a.spectrum.Resize(1, ceilPower(len(z)))
	a.spectrum.Slice(len(z), a.spectrum.Len()).Clear()
	x := a.spectrum.Slice(0, len(z))
	x.Load(z)
	re, im := x.IQ(0)
	vec.Affine(re, re, 1/peak, 0)
	vec.Affine(im, im, 1/peak, 0)
	taper := len(z) / taperShare
	for i := range taper {
		u := (float32(i) + 0.5) / float32(taper)
		gain, j := u*u*(3-2*u), len(z)-1-i
		re[i], im[i], re[j], im[j] = gain*re[i], gain*im[i], gain*re[j], gain*im[j]
	}
	a.fft(a.spectrum.Len()).Forward(a.spectrum, a.spectrum)
	return true
}

// findBand finds what stands above the noise, and reports whether anything does.
func (a *Analyzer) findBand() bool {
	n := a.spectrum.Len()
	excess, start, floor := a.excess()
	sums := cumulate(&a.sums, excess)
	total := sums[n]
	if total <= 0 {
		return false
	}
	low, high := holding(sums, 0.9)
	centre, core := (low+high)/2, high-low
	low, high = holding(sums, 0.99)
	width := high - low

	// A carrier would hide its own sidebands, so they are measured without it.
	k := slices.Index(excess, vec.Peak(excess))
	if k >= 0 && sums[min(n, k+4)]-sums[max(0, k-3)] > total/2 {
		clear(excess[max(0, k-carrierBins):min(n, k+carrierBins+1)])
		if sums = cumulate(&a.sums, excess); sums[n] > total/1000 {
			low, high = holding(sums, 0.96)
			width = max(width, high-low)
		}
		centre = float64(k)
	}

	bins := float64(n)
	a.band = band{
		centre: (float64(start) + math.Round(centre)) / bins,
		width:  width / bins, core: core / bins, span: max(width, leastBins) / bins,
	}
	noise := floor * a.band.pass() * bins
	a.band.noise = min(noise/(noise+total), 0.99)
	return true
}

// excess returns the power by which each bin exceeds the noise, and the noise in a bin. The excess is zero where
// it is not significant. It starts at the emptiest bin, so that a band across the Nyquist frequency is in one piece.
func (a *Analyzer) excess() (excess []float32, start int, floor float64) {
	n := a.spectrum.Len()
	power := sized(&a.power, n)
	re, im := a.spectrum.IQ(0)
	vec.Power(power, re, im)

	size := max(n/maxCells, leastCell)
	cells := make([]float64, n/size)
	for c := range cells {
		cells[c] = vec.Sum(power[c*size:][:size]) / float64(size)
	}
	scatter := math.Sqrt(float64(n) / float64(size*a.samples)) // of a cell of noise
	floor = slices.Sorted(slices.Values(cells))[len(cells)/10] / (1 - 1.28*scatter)
	significant := floor * (1 + 6*scatter)

	// The emptiest place is opposite the circular mean.
	var x, y float64
	for c, level := range cells {
		if level > significant {
			sin, cos := math.Sincos(2 * math.Pi * float64(c) / float64(len(cells)))
			x, y = x+cos*(level-floor), y+sin*(level-floor)
		}
	}
	first := int(float64(len(cells)) * (math.Atan2(y, x)/(2*math.Pi) + 0.5))

	excess = sized(&a.trace, n)
	clear(excess)
	for i := range cells {
		if c := (first + i) % len(cells); cells[c] > significant {
			vec.Affine(excess[i*size:][:size], power[c*size:], 1, float32(-floor))
		}
	}
	return excess, first * size, floor
}

// holding returns the bins between which a share of the power lies, from its running sums.
func holding(sums []float64, share float64) (low, high float64) {
	total := sums[len(sums)-1]
	reaching := func(level float64) float64 {
		k, _ := slices.BinarySearch(sums, level)
		return float64(k - 1)
	}
	low = reaching(total * (1 - share) / 2)
	return low, max(low+1, reaching(total*(1+share)/2))
}

// step returns the baseband's samples to each of the snapshot's.
func (a *Analyzer) step() float64 {
	n := float64(a.spectrum.Len())
	return float64(ceilPower(int(oversampling*a.band.span*n))) / n
}

// cut moves a band to 0 Hz, through a root-raised-cosine filter whose half-power width and edge are in cycles a
// sample. It returns the part of dst that lies between the tapers, at unit power.
func (a *Analyzer) cut(dst *dsp.Tile, centre, width, edge float64) dsp.Tile {
	n := a.spectrum.Len()
	bins := float64(n)
	m := int(a.step() * bins)
	dst.Resize(1, m)
	dst.Clear()
	re, im := dst.IQ(0)
	fromRe, fromIm := a.spectrum.IQ(0)
	middle := int(math.Round(centre * bins))
	reach := min(int((width+edge)/2*bins), min(n, m)/2-1)
	for k := -reach; k <= reach; k++ {
		gain := float32(1)
		if down := (math.Abs(float64(k))/bins-width/2)/edge + 0.5; down > 0 {
			gain = float32(math.Cos(math.Pi / 2 * down))
		}
		to, from := k&(m-1), (middle+k)&(n-1)
		re[to], im[to] = gain*fromRe[from], gain*fromIm[from]
	}
	a.fft(m).Inverse(*dst, *dst)

	samples := a.samples * m / n
	x := dst.Slice(samples/taperShare, samples-samples/taperShare)
	re, im = x.IQ(0)
	gain := float32(math.Sqrt(float64(x.Len()) / (vec.Energy(re) + vec.Energy(im) + tiny)))
	vec.Affine(re, re, gain, 0)
	vec.Affine(im, im, gain, 0)
	// The filter sits on a whole bin; this takes up the rest.
	(&dsp.Shifter{Frequency: (float64(middle) - centre*bins) / float64(m)}).Shift(x)
	return x
}
