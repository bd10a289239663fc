package ica

import "slices"

const (
	settled   = 3 << 15 // frames of a run after which its stations are not counted again, and a watch is enough
	hindsight = 1 << 14 // frames of a settled run that a closer look compares with
)

// step decides the weights for some of the frames before now, or for all of them if they are the last.
func (l *Learner) step(now int64, last bool) {
	if l.frozen && l.schedule.base != nil {
		l.hold(now)
		return
	}
	if shared := l.options.Scratch; shared != nil {
		defer shared.takeBack(l, shared.lend(l))
	}
	end := cut{at: now}
	if !last {
		// The start of a burst is hard to see until more of it has come.
		margin := min(l.options.LookAhead/4, watchedGroup/2)
		end.at = l.read + (now-int64(margin)-l.read)/grain*grain
	}

	// The watch cannot follow a carrier.
	stirred, drifted := true, false
	if l.watching && !l.reader.turn.on {
		stirred, drifted = l.watch.check(&l.reader, stretch{l.read, now})
	}
	drifted = drifted || l.run.trend.drifted
	if expired := l.open && l.lifetime > 0 && end.at-l.run.span.from > l.lifetime; expired && !drifted {
		drifted, l.lifetime = true, l.lifetime*3/2 // the channel may have come to rest
	} else if drifted && l.open {
		l.lifetime = (end.at - l.run.span.from) / 2
	}
	read := l.read
	if stirred || drifted {
		l.lookCloser(now, end, last, drifted)
	} else {
		l.from = l.run.span.from
		l.advance(end, true)
	}
	if l.open && l.run.trend.drifted && len(l.estimates) == 1 { // learning from these very frames showed the drift
		l.read, l.estimates, l.lifetime = read, l.estimates[:0], (end.at-l.run.span.from)/2
		l.lookCloser(now, end, last, true)
	}
	l.publish()
	l.schedule.extend(l.settings)
	l.estimates, l.settings = l.estimates[:0], l.settings[:0]
	l.backlog.forget(l.since())
}

// hold keeps the weights up to now, and ends the run, so that learning begins afresh.
func (l *Learner) hold(now int64) {
	l.schedule.extend([]setting{{hold: stretch{now, now}, stations: l.stations}})
	l.read, l.open, l.watching, l.lastCut = now, false, false, cut{}
	l.backlog.forget(now)
}

// since returns the first frame that a closer look would take in.
func (l *Learner) since() int64 {
	switch {
	case !l.open:
		return l.read
	case l.watching:
		return l.read - hindsight
	case l.run.settled():
		return max(l.read-settled, l.run.span.from, l.backlog.from)
	}
	return l.run.span.from
}

// lookCloser cuts the frames before now into pieces, and decides those that have ended. A piece after a cut waits for
// more frames, unless it is the only one.
func (l *Learner) lookCloser(now int64, end cut, last, drifted bool) {
	span, notched := stretch{l.since(), now}, l.reader.turn.notched
	if l.reader.findCarrier(span); l.reader.turn.notched != notched {
		l.series.covariances.Rows, drifted = 0, true // what was measured is of other signals
	}
	l.series.cover(span, l.options.Channels, l.reader.turn)
	// Too little follows a cut in the margin to tell a jump from a drift, so it waits for the next step.
	cuts := slices.DeleteFunc(l.series.cuts(), func(c cut) bool { return !c.abrupt && c.at > end.at })
	if grains := l.series.len(); l.open && len(cuts) == 0 && grains > longestPause/grain {
		drifted = drifted || l.run.hushed(l.series.mean(grains-longestPause/grain, grains))
	}
	switch {
	case !l.open:
		l.from = span.from
	case drifted && len(cuts) == 0: // with no cut to explain it, a drift outdates the run
		l.open, l.lastCut = false, cut{}
		l.from = max(span.from, l.read-hindsight, min(l.read, (end.at-l.lifetime)/grain*grain))
	default:
		l.from = l.run.span.from
	}
	read := l.read
	if l.crossAll(cuts); l.read == read || last {
		l.keepPace(end)
	}
	if l.read > read && !last || l.options.abandoned() {
		return
	}
	l.advance(end, true)
	// The watch takes its measure from a long stretch with no cut in it.
	if still := (stretch{max(l.from, span.from), end.at}); !l.watching && l.run.settled() && len(cuts) == 0 && still.len() >= settled/2 {
		l.watching = true
		l.watch.start(&l.reader, l.series.mean(l.series.grainAt(still.from), l.series.len()), still, &l.run)
	}
}
