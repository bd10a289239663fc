package align

import (
	"math"
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	snippet        = 4096        // frames in a measurement
	longestSnippet = 8 * snippet // where the receivers share little
	enough         = 2000        // information, with which a measurement need be no longer
)

// measurement compares a snippet of a follower, as some clock places it, with the reference.
type measurement struct {
	spectra                // with the follower's own phase in its middle
	at          int64      // the reference's frame there
	common      float64    // the coherence of all the bins together
	information float64    // 1/variance of their phase
	powers      [2]float64 // the reference's and the follower's

	sharp, sharpVariance float64 // cycles a frame that the clock's frequency is short by
}

func (m *measurement) frames() int64 { return int64(m.looks) * dsp.Bins }

// coherent reports whether the receivers hear something in common at this lag. Chance gives about 1/looks.
func (m *measurement) coherent() bool { return m.common*m.looks > 32 }

// nextLength returns the frames that the next measurement should have, so as to be just informative enough.
func (m *measurement) nextLength() int64 {
	switch {
	case m.information < enough:
		return min(2*m.frames(), longestSnippet)
	case m.information > 3*enough:
		return max(m.frames()/2, snippet)
	}
	return m.frames()
}

// meter holds the scratch space for measuring.
type meter struct {
	resampler                       resampler
	spectrogram                     dsp.Spectrogram
	reference, follower, pair, bins dsp.Tile
}

// measure compares the given frames round frame at.
func (e *meter) measure(m *measurement, reference, follower *dsp.History, c clock, at, frames int64) {
	n := int(frames)
	c = c.from(at)
	c.phase = 0
	e.follower.Resize(follower.Layout.Channels, n)
	e.resampler.read(e.follower, follower, c, at-frames/2)
	b := e.follower.Select(0, 1)
	a, ours := firstChannel(reference, &e.reference, at-frames/2, n)
	*m = measurement{at: at, powers: [2]float64{ours, standardize(b)}}
	e.pair.Resize(2, n)
	for part := range 2 {
		copy(e.pair.Row(part), b.Row(part))
		copy(e.pair.Row(2+part), a.Row(part))
	}
	e.spectrogram.Transform(&e.bins, e.pair)

	var halves [2]spectra
	looks := n / dsp.Bins / 2
	for k := range halves {
		half := &halves[k]
		half.looks = float64(looks)
		for bin := range dsp.Bins {
			cross, theirs, ours := products(e.bins.Slice((2*bin+k)*looks, (2*bin+k+1)*looks))
			half.cross[bin], half.ours[bin], half.theirs[bin] = cross/complex(half.looks, 0), ours/half.looks, theirs/half.looks
		}
		m.add(half, math.Inf(1))
	}

	// The frequency shows in how the second half has turned from the first, if both hold the signal.
	early, late := &halves[0], &halves[1]
	var turn complex128
	total := 1e-9
	for bin := range dsp.Bins {
		m.common += m.coherence(bin)
		m.information += m.looks * m.precision(bin)
		precision := min(early.precision(bin), late.precision(bin))
		turn += cmplx.Rect(precision, cmplx.Phase(late.cross[bin]*cmplx.Conj(early.cross[bin])))
		total += m.looks * precision
	}
	m.sharp, m.sharpVariance = cmplx.Phase(turn)/(math.Pi*float64(n)), 8/total/square(math.Pi*float64(n))
}
