// Package symbol tells, from a snapshot and nothing else, how a station is modulated, and recovers its symbols.
package symbol

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Modulation names a kind of signal.
type Modulation string

// The modulations that are told apart.
const (
	BPSK    Modulation = "BPSK"
	QPSK    Modulation = "QPSK"
	PSK8    Modulation = "8PSK"
	QAM16   Modulation = "16-QAM"
	FSK     Modulation = "FSK"
	FM      Modulation = "FM"
	AM      Modulation = "AM"
	OOK     Modulation = "OOK"
	Carrier Modulation = "carrier"
	Noise   Modulation = "noise-like"
	Unknown Modulation = "unknown"
)

// Ample is the most samples that are read: a longer snapshot is cut to its latest.
const Ample = 1 << 15

// Least is the fewest samples that are read: a shorter snapshot is Unknown.
const Least = 256

// TraceSteps is the points to a symbol in the Trace of FSK and OOK.
const TraceSteps = 8

// Reading is what a snapshot shows.
type Reading struct {
	Modulation Modulation
	Offset     float64 // of the carrier or centre, in cycles a sample
	Bandwidth  float64 // occupied, in cycles a sample
	Rate       float64 // symbols a sample; 0 if it has none
	Locked     bool    // carrier and timing are recovered (PSK, QAM), or timing (FSK, OOK), or the carrier (AM, carrier)
	EVM        float64 // as a ratio of rms values; 0 unless PSK or QAM is locked

	// Symbols are those of PSK and QAM, at unit power and upright: BPSK on the real axis, QPSK on the diagonals.
	Symbols []complex64

	// Trace is the frequency of FSK and FM, or the envelope of AM and OOK, filtered and scaled to about ±1.
	// For FSK and OOK the symbols' centres lie at the multiples of TraceSteps, so that it folds into an eye diagram.
	Trace []float32
}

// Bounds on the kurtosis E|x|⁴/(E|x|²)², which is 1 for a constant envelope, some 1.2 for shaped PSK and 2 for noise.
const (
	fmKurtosis    = 1.09
	fskKurtosis   = 1.15
	leastGaussian = 1.75
	mostGaussian  = 2.3
)

// The share of noise in the band up to which the kurtosis can be trusted to name these.
const (
	fmNoise       = 0.14
	gaussianNoise = 0.5
)

// Analyzer reads snapshots. The zero value is ready, and one goroutine uses it at a time.
type Analyzer struct {
	ffts map[int]*dsp.FFT

	spectrum dsp.Tile // of the snapshot
	samples  int      // in the snapshot, before its padding
	band     band

	base, matched, lines, turned dsp.Tile
	power, trace, smooth, edges  []float32
	sums                         []float64
	receiver                     receiver
}

// Read describes the station in z. The Reading's slices are the caller's to keep.
func (a *Analyzer) Read(z []complex64) Reading {
	z = z[max(0, len(z)-Ample):]
	if !a.transform(z) {
		return Reading{Modulation: Unknown}
	}
	if !a.findBand() {
		return Reading{Modulation: Noise, Bandwidth: 1}
	}
	if n := a.band.enough(); n < len(z) && !a.transform(z[len(z)-n:]) {
		return Reading{Modulation: Unknown}
	}

	r := a.classify(a.cut(&a.base, a.band.centre, a.band.pass(), a.band.pass()/8))
	r.Offset = a.band.centre + r.Offset*a.step()
	r.Offset -= math.Round(r.Offset)
	r.Rate *= a.step()
	r.Bandwidth = a.band.width
	if r.Modulation == Carrier {
		r.Bandwidth = 1 / float64(a.samples) // all that the snapshot resolves
	}
	return r
}

// classify tries each receiver on the baseband, whose own samples are the unit of the Reading. The order matters:
// MSK also passes for QPSK, BPSK's envelope for OOK, and OOK for AM.
func (a *Analyzer) classify(x dsp.Tile) Reading {
	local, overall := a.kurtosis(x, 16), a.kurtosis(x, 1)
	if local < fskKurtosis {
		if r, ok := a.readFSK(x); ok {
			return r
		}
	}
	linear, ok := a.readLinear(x)
	if ok {
		return linear
	}
	if overall > fmKurtosis {
		if r, ok := a.readOOK(x); ok {
			return r
		}
	}
	if r, ok := a.readCarrier(x); ok {
		return r
	}
	switch {
	case local < fmKurtosis && a.band.noise < fmNoise:
		return a.readFM(x)
	case linear.Rate == 0 && overall > leastGaussian && local < mostGaussian && a.band.noise < gaussianNoise:
		return Reading{Modulation: Noise}
	}
	return Reading{Modulation: Unknown, Rate: linear.Rate}
}

// kurtosis returns the mean kurtosis of so many pieces of x, as it would be without noise. Pieces hide slow fading.
func (a *Analyzer) kurtosis(x dsp.Tile, pieces int) float64 {
	var mean float64
	n := x.Len() / pieces
	for piece := range pieces {
		second, fourth, _ := vec.Moments(x.Slice(piece*n, (piece+1)*n).IQ(0))
		mean += float64(n) * fourth / (second*second + tiny) / float64(pieces)
	}
	signal := 1 - a.band.noise
	return 2 + (mean-2)/(signal*signal) // the fourth cumulant is the signal's alone
}
