package symbol

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	maxAudio     = 4096 // points in a Trace
	audioCrest   = 2.5  // peak against rms
	carrierShare = 24   // a carrier is followed over one part in this many of the snapshot, on either side

	// Powers against that of the carrier.
	leastSidebands = 0.001 // of a modulated one
	mostResidue    = 0.05  // round a bare one, besides white noise
)

// frequency returns the instantaneous frequency of x, in cycles a sample.
func (a *Analyzer) frequency(x dsp.Tile) []float32 {
	re, im := x.IQ(0)
	n := len(re)
	along, across := sized(&a.smooth, n), sized(&a.trace, n)
	for i := range n { // a central difference, so that it has no delay
		before, after := max(0, i-1), min(n-1, i+1)
		along[i], across[i] = re[after]*re[before]+im[after]*im[before], im[after]*re[before]-re[after]*im[before]
	}
	vec.Atan2(across, across, along)
	vec.Affine(across, across, 1/(4*math.Pi), 0)
	return across
}

func (a *Analyzer) envelope(x dsp.Tile) []float32 {
	re, im := x.IQ(0)
	envelope := sized(&a.trace, len(re))
	vec.Power(envelope, re, im)
	vec.Sqrt(envelope, envelope)
	return envelope
}

// audio returns the end of a signal as a Trace, and its mean.
func audio(signal []float32) (trace []float32, mean float64) {
	mean, _ = standardize(signal)
	trace = slices.Clone(signal[max(0, len(signal)-maxAudio):])
	vec.Affine(trace, trace, 1/audioCrest, 0)
	return trace, mean
}

func (a *Analyzer) readFM(x dsp.Tile) Reading {
	frequency := a.frequency(x)
	a.average(frequency, frequency, 1)
	trace, centre := audio(frequency)
	return Reading{Modulation: FM, Offset: centre, Trace: trace}
}

// readCarrier receives AM, whose sidebands are in phase with its carrier, and a carrier that has none.
func (a *Analyzer) readCarrier(x dsp.Tile) (Reading, bool) {
	offset, share := a.strongest(x, 0.25)
	if share < 0.15 {
		return Reading{}, false
	}
	a.tone(x, offset)
	re, im := a.turned.IQ(0)
	n := len(re)
	carrierRe, carrierIm := sized(&a.smooth, n), sized(&a.edges, n)
	a.average(carrierRe, re, n/carrierShare)
	a.average(carrierIm, im, n/carrierShare)

	// The ends are left out: there the mean is one-sided, and lags a drifting carrier.
	var carrier, inPhase, quadrature float64
	for i := n / carrierShare; i < n-n/carrierShare; i++ {
		c := complex(float64(carrierRe[i]), float64(carrierIm[i]))
		rest := (complex(float64(re[i]), float64(im[i])) - c) * complex(real(c), -imag(c))
		carrier, inPhase, quadrature = carrier+norm(c)*norm(c), inPhase+real(rest)*real(rest), quadrature+imag(rest)*imag(rest)
	}
	inPhase, quadrature = inPhase/(carrier+tiny), quadrature/(carrier+tiny)
	noise := a.band.noise / (1 - a.band.noise)

	switch {
	case inPhase > 1.7*quadrature+leastSidebands && quadrature < mostResidue+noise:
		trace, _ := audio(a.envelope(x))
		return Reading{Modulation: AM, Offset: offset, Locked: true, Trace: trace}, true
	case quadrature < 2*inPhase+leastSidebands && inPhase+quadrature < mostResidue+1.5*noise:
		return Reading{Modulation: Carrier, Offset: offset, Locked: true}, true
	}
	return Reading{}, false
}
