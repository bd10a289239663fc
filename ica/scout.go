package ica

import (
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Each fit starts from the last, so a walk cannot be shared between cores. But a fit seldom depends on where it starts.
// So among many cuts a scout walks the later half from a cold start, beginning one piece early. Once the walker has
// reached the same stations on some piece, the scout has found the rest, and takes its place.

// crossAll decides the pieces before the cuts.
func (l *Learner) crossAll(cuts []cut) {
	walk := func(w *walker, from, to int) {
		for k := from; k < to; k++ {
			w.cross(l.series.series, cuts, k)
		}
	}
	fork, worthwhile := l.fork(cuts)
	if !worthwhile {
		walk(l.walker, 0, len(cuts))
		return
	}
	l.scout.startAt(cuts[fork], l.walker)
	l.options.Pair.both(func() {
		walk(l.walker, 0, fork+2)
		l.publish()
	}, func() { walk(l.scout, fork+1, len(cuts)) })
	for k := fork + 2; k < len(cuts) && !l.options.abandoned() && !l.handOver(); k++ {
		walk(l.walker, k, k+1)
	}
}

// fork returns the cut from which a scout would share the work most evenly, and whether that saves a fifth of the time.
func (w *walker) fork(cuts []cut) (k int, worthwhile bool) {
	const overhead = 1 << 12                                            // of a fit, in frames
	if len(cuts) == 0 || w.run.swings && w.run.span.len() > longPiece { // the cuts of keying or speech need no fits
		return 0, false
	}
	spent, at := make([]int64, len(cuts)), w.read // by the time that each cut is crossed
	for i, c := range cuts {
		if c.at > at {
			spent[i], at = spent[max(i-1, 0)]+overhead+c.at-at, c.at
		}
	}
	all := spent[len(cuts)-1]
	least := all * 4 / 5
	for i := range len(cuts) - 1 {
		if longer := max(spent[i+1], all-spent[i]); longer < least {
			k, least, worthwhile = i, longer, true
		}
	}
	return k, worthwhile
}

// startAt sets a scout down at a cut, knowing the receivers as another walker does, and nothing of the stations.
func (w *walker) startAt(c cut, other *walker) {
	w.read, w.from, w.lastCut, w.open, w.watching, w.estimates = c.at, c.at, c, false, false, w.estimates[:0]
	w.lifetime, w.pace, w.reader.turn = other.lifetime, other.pace, other.reader.turn
	w.run.span, w.run.W, w.run.findings = stretch{}, cmat.Matrix{}, nil
	w.run.before, w.run.offset = precedent{}, other.run.offset
}

// handOver lets the scout take the walker's place, if the two agree on the piece that the walker has just ended.
func (l *Learner) handOver() bool {
	theirs := l.scout.estimates
	next := slices.IndexFunc(theirs, func(e estimate) bool { return e.fresh.from == l.read })
	if l.open || next < 1 || !theirs[next].anew || !l.estimates[len(l.estimates)-1].agrees(theirs[next-1]) {
		return false
	}
	l.scout.estimates = slices.Replace(theirs, 0, next, l.estimates...)
	l.walker, l.scout = l.scout, l.walker
	return true
}

// agrees reports whether two estimates give the same outputs, in any order.
func (e estimate) agrees(other estimate) bool {
	const same = 0.97 // squared correlation
	if e.R.Rows == 0 || other.R.Rows == 0 || e.W.Rows != other.W.Rows {
		return false
	}
	correlations := other.W.Mul(e.steering.T())
	return len(indices(e.W.Rows, func(k int) bool { return cmat.Power(slices.MaxFunc(correlations.Row(k), byPower)) < same })) == 0
}
