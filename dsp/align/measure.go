package align

import (
	"math"
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp"
)

// snippet is the frames in one measurement.
const snippet = 4096

// measurement compares a snippet of a follower, as some clock places it, with the reference.
type measurement struct {
	spectra            // with the follower's own phase in its middle
	at      int64      // the reference's frame there
	common  float64    // the coherence of all the bins together
	powers  [2]float64 // the reference's and the follower's

	sharp, sharpVariance float64 // cycles a frame that the clock's frequency is short by
}

// coherent reports whether the receivers hear something in common at this lag.
func (m *measurement) coherent() bool { return m.common > 0.5 }

// meter holds the scratch space for measuring.
type meter struct {
	resampler                       resampler
	spectrogram                     dsp.Spectrogram
	reference, follower, pair, bins dsp.Tile
}

func (e *meter) measure(m *measurement, reference, follower *dsp.History, c clock, at int64) {
	const looks = snippet / dsp.Bins
	c = c.from(at)
	c.phase, m.at, m.looks, m.common = 0, at, looks, 0
	e.follower.Resize(follower.Layout.Channels, snippet)
	e.resampler.read(e.follower, follower, c, at-snippet/2)
	b := e.follower.Select(0, 1)
	a, ours := firstChannel(reference, &e.reference, at-snippet/2, snippet)
	m.powers = [2]float64{ours, standardize(b)}
	e.pair.Resize(2, snippet)
	for part := range 2 {
		copy(e.pair.Row(part), b.Row(part))
		copy(e.pair.Row(2+part), a.Row(part))
	}
	e.spectrogram.Transform(&e.bins, e.pair)

	// The frequency shows in how the second half of the snippet has turned from the first.
	var turn complex128
	total := 1e-9
	for bin := range dsp.Bins {
		early, b1, a1 := products(e.bins.Slice(bin*looks, bin*looks+looks/2))
		late, b2, a2 := products(e.bins.Slice(bin*looks+looks/2, (bin+1)*looks))
		m.cross[bin], m.ours[bin], m.theirs[bin] = (early+late)/looks, (a1+a2)/looks, (b1+b2)/looks
		m.common += m.coherence(bin)
		turn += cmplx.Rect(m.precision(bin), cmplx.Phase(late*cmplx.Conj(early)))
		total += looks * m.precision(bin)
	}
	m.sharp, m.sharpVariance = cmplx.Phase(turn)/(math.Pi*snippet), 8/total/square(math.Pi*snippet)
}
