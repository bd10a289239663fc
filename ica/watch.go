package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// The watch reads one frame in 32, and some in every 512.
const (
	glance       = 16   // consecutive frames
	glances      = 4    // in a group
	watchedGroup = 2048 // frames
)

// watch is the cheap test for change on a channel that has long stood still. A false alarm costs only a closer look.
type watch struct {
	backlog   *backlog
	V         cmat.Matrix // whitens the channel as it stood
	variances []float64   // of each departure
	trend     departures  // their recent mean, which shows a drift too slow for any one look
	y, x      dsp.Tile
}

// start begins to watch for departures from the covariance R, which held over span.
func (w *watch) start(R cmat.Matrix, span stretch) {
	w.V = whitening(R)
	w.variances = w.look(span).jitter(glances * glance)
	w.trend = newDepartures(1, w.V.Rows)
}

// check reports whether span may hold a jump or a burst, and whether the channel has come to differ on the whole.
func (w *watch) check(span stretch) (stirred, drifted bool) {
	const memory = 256 // groups in the trend
	d := w.look(span)
	for x := range d.excursions(w.variances) {
		stirred = stirred || x.worst > changed*float64(x.to-x.from)
	}
	trend := w.trend.Row(0)
	for g := range d.Rows {
		cmat.Scale(trend, 1-1.0/memory)
		cmat.AddScaled(trend, 1.0/memory, d.Row(g))
	}
	for e, v := range trend {
		drifted = drifted || cmat.Power(v) > changed*w.variances[e]/memory
	}
	return stirred || w.woke(), drifted
}

// woke reports whether the last look found power outside the dimensions that the channel had, as when silence ends.
func (w *watch) woke() bool {
	return w.V.Rows < w.V.Cols && whitening(covariance(w.y)).Rows > w.V.Rows
}

func (w *watch) look(span stretch) departures {
	const size = glances * glance
	groups := max(span.len()/watchedGroup, 1)
	x := mix(&w.x, w.V, w.backlog.gather(&w.y, span.snippets(groups*glances, glance)))
	d := newDepartures(x.Len()/size, w.V.Rows)
	for g := range d.Rows {
		d.set(g, covariance(x.Slice(g*size, (g+1)*size)))
	}
	return d
}
