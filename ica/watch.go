package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// The watch reads one frame in 64, and some in every 512.
const (
	glance       = 8    // consecutive frames
	glances      = 8    // in a group
	watchedGroup = 4096 // frames
	groupSize    = glances * glance
)

// watch is the cheap test for change on a channel that has long stood still. A jump or a burst shows in the whitened
// channels' powers, group by group; a drift, in their whole covariance over many groups.
type watch struct {
	V        cmat.Matrix // whitens the channel as it stood, into its stations and then the rest
	silences []float64   // the power under which each station is silent

	powerJitter, covarianceJitter []float64
	trend                         cmat.Matrix // the covariance's departures, lately
	groups, whole                 departures

	y, x       dsp.Tile
	covariance cmat.Matrix
	powers     []float32
	sums       []float64
}

// start begins to watch for departures from the covariance R, which held over span, with the stations of a run.
func (w *watch) start(r *reader, R cmat.Matrix, span stretch, run *run) {
	space := newWhite(R)
	stations := min(run.W.Rows, space.rank())
	w.V, w.silences = space.weights(completed(space.rows(run.W.Slice(0, stations)))), w.silences[:0]
	for _, f := range run.findings[:stations] {
		w.silences = append(w.silences, f.hush())
	}
	groups := w.look(r, span)
	var d departures
	d.reset(groups, w.V.Rows)
	for g := range groups {
		d.set(g, w.covarianceOf(w.x.Slice(g*groupSize, (g+1)*groupSize)))
	}
	w.covarianceJitter, w.powerJitter = d.jitter(groupSize), w.groupPowers(groups).jitter(groupSize)
	w.trend = cmat.New(1, d.Cols)
}

// check reports whether span may hold a jump or a burst, and whether the channel has come to differ on the whole.
func (w *watch) check(r *reader, span stretch) (stirred, drifted bool) {
	const (
		memory = 128 // groups in the trend
		skew   = 2   // so few frames give their power a long tail
	)
	groups := w.look(r, span)
	w.groupPowers(groups).accumulate(w.powerJitter)
	for x := range w.groups.excursions {
		stirred = stirred || w.groups.passes(x, changed*float64(x.to-x.from+skew))
	}

	whole, share := &w.whole, min(float64(groups)/memory, 1)
	whole.reset(1, w.V.Rows)
	whole.set(0, w.covarianceOf(w.x))
	cmat.Scale(w.trend.Data, complex(1-share, 0))
	cmat.AddScaled(w.trend.Data, complex(share, 0), whole.Data)
	for e, variance := range w.covarianceJitter {
		stirred = stirred || cmat.Power(whole.Data[e]) > changed*variance*float64(groups+skew)/square(float64(groups))
		drifted = drifted || cmat.Power(w.trend.Data[e]) > changed*variance/memory
	}

	// Power may also come in a dimension that the channel lacked, as when silence ends.
	woke := w.V.Rows < w.V.Cols && whitening(w.covarianceOf(w.y)).Rows > w.V.Rows
	return stirred || woke || w.hushed(), drifted
}

// hushed reports whether a station was silent in the last group, or in two on end. The jitter of a keyed one hides that
// from the tests for change.
func (w *watch) hushed() bool {
	d := &w.groups
	for k, silence := range w.silences {
		silent := func(g int) bool { return g == d.Rows || 1+real(d.At(g, k)) < silence }
		for g := range d.Rows {
			if silent(g) && silent(g+1) {
				return true
			}
		}
	}
	return false
}

// covarianceOf returns a covariance that holds until the next call.
func (w *watch) covarianceOf(x dsp.Tile) cmat.Matrix {
	return covarianceIn(reshape(&w.covariance, x.Channels(), x.Channels()), x)
}

// look whitens the glances at span into w.x, and returns the number of groups.
func (w *watch) look(r *reader, span stretch) int {
	groups := max(span.len()/watchedGroup, 1)
	return mix(&w.x, w.V, r.read(&w.y, span.snippets(groups*glances, glance))).Len() / groupSize
}

// groupPowers returns how far each whitened channel's power, and last their sum, departs from the usual in each group.
func (w *watch) groupPowers(groups int) *departures {
	d := &w.groups
	reshape(&d.Matrix, groups, w.V.Rows+1)
	w.powers, w.sums = resize(w.powers, groups*groupSize), resize(w.sums, groups)
	for k := range w.V.Rows {
		re, im := w.x.IQ(k)
		vec.Power(w.powers, re, im)
		clear(w.sums)
		vec.Correlate(w.sums, vec.Dense(ones, 1, groupSize), vec.Dense(w.powers, groups, groupSize))
		for g, sum := range w.sums {
			excess := complex(min(sum/groupSize, dsp.Absurd)-1, 0)
			d.Row(g)[k] = excess
			d.Row(g)[w.V.Rows] += excess
		}
	}
	return d
}
