package ica

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	settled      = 3 << 15          // frames of a run after which its stations are not counted again, and a watch is enough
	hindsight    = 1 << 14          // frames of a settled run that a closer look compares with
	shortestPace = 1 << 12          // frames
	longPiece    = 4 * shortestPace // frames that are worth testing for wandering weights
	stepRamp     = 1 << 11          // frames over which a run's own small steps take effect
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
		stirred, drifted = l.watch.check(stretch{l.read, now})
		stirred = stirred || l.run.hushed(l.watch.latest())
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
		l.advance(l.run.span.from, end, true)
	}
	if l.open && l.run.trend.drifted && len(l.settings) == 1 { // learning from these very frames showed the drift
		l.read, l.settings, l.lifetime = read, l.settings[:0], (end.at-l.run.span.from)/2
		l.lookCloser(now, end, last, true)
	}
	l.schedule.extend(l.settings)
	l.settings = l.settings[:0]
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
	from, cuts, decided := span.from, l.series.cuts(), false
	// Too little follows a cut in the margin to tell a jump from a drift, so it waits for the next step.
	cuts = slices.DeleteFunc(cuts, func(c cut) bool { return !c.abrupt && c.at > end.at })
	if grains := l.series.len(); l.open && len(cuts) == 0 && grains > longestPause/grain {
		drifted = drifted || l.run.hushed(l.series.mean(grains-longestPause/grain, grains))
	}
	if l.open && drifted && len(cuts) == 0 { // with no cut to explain it, a drift outdates the run
		l.open, l.lastCut = false, cut{}
		from = max(from, l.read-hindsight, min(l.read, (end.at-l.lifetime)/grain*grain))
	} else if l.open {
		from = l.run.span.from
	}
	for k, c := range cuts {
		if c.at > l.read {
			if from = l.keepPace(from, c); l.abandoned() {
				return
			}
			l.advance(from, c, false)
			decided = true
		}
		from, l.lastCut = c.at, c
		first, after := int(c.at-span.from)/grain, l.series.len()
		if k+1 < len(cuts) {
			after = int(cuts[k+1].at-span.from) / grain
		}
		if l.run.explains(l.series.mean(first+1, after-1), (after-first-2)*grain, c.abrupt) {
			if !l.run.settled() { // a new fit can take in only the frames that are held
				l.run.span.from = max(l.run.span.from, l.backlog.from)
			}
			from, l.open, l.lastCut, l.lifetime = l.run.span.from, true, cut{}, 0
		}
	}
	if decided && !last {
		return
	}
	read := l.read
	if from = l.keepPace(from, end); l.read > read && !last || l.abandoned() {
		return
	}
	l.advance(from, end, true)
	// The watch takes its measure from a long stretch with no cut in it.
	if still := (stretch{max(from, span.from), end.at}); !l.watching && l.run.settled() && len(cuts) == 0 && still.len() >= settled/2 {
		l.watching = true
		l.watch.start(l.series.mean(int(still.from-span.from)/grain, l.series.len()), still)
	}
}

// keepPace decides the start of a piece in parts, where the weights wander too gently for the covariance to show it. It
// returns where the rest begins.
func (l *Learner) keepPace(from int64, end cut) int64 {
	if fresh := int(end.at - l.read); l.pace == 0 && fresh >= longPiece && (!l.open || from != l.run.span.from) {
		// A piece that long is worth a trial fit, which then serves if it is still.
		l.open = false
		if l.begin(from, end); l.run.wandered {
			l.pace = max(fresh/8, shortestPace)
		}
	}
	for l.pace > 0 && int(end.at-l.read) > l.pace*3/2 && !l.abandoned() {
		next := l.read + int64(l.pace/grain*grain)
		l.open = false
		l.advance(l.read, cut{at: next}, false)
		if from, l.pace = next, l.pace*9/8; l.run.wandered {
			l.pace = max(l.pace/2, shortestPace)
		} else if l.pace > l.options.LookAhead/2 {
			l.pace = 0
		}
	}
	return from
}

// begin fits a piece, unless the run has just been fitted to it.
func (l *Learner) begin(from int64, end cut) {
	if piece := (stretch{from, end.at}); l.run.span != piece {
		l.run.fitter.tracking = len(l.stations) > 0 && !l.lastCut.abrupt && !l.open
		l.run.paced = l.pace > 0
		l.run.begin(piece, end.louder > 0)
	}
}

// advance learns from the piece that began at from and goes at least to end, and adds its setting.
func (l *Learner) advance(from int64, end cut, open bool) {
	piece, s := stretch{from, end.at}, setting{fresh: stretch{l.read, end.at}, length: int(end.at - from)}
	// Under a drift the weights move from the middle of one piece to the middle of the next.
	half := int64(min(s.fresh.len()/2, l.options.LookAhead/4))
	s.hold = stretch{s.fresh.from + half, s.fresh.to - half}
	switch {
	case open:
		s.hold.to = s.fresh.to
	case end.abrupt:
		s.hold.to, l.lifetime = end.ramp().from, 0
	default:
		l.lifetime = int64(piece.len()) / 2
	}

	learned, fitted := true, true
	switch goesOn := l.open && from == l.run.span.from; {
	case goesOn && (l.run.settled() || piece.len() < min(2*l.run.fitted, settled)):
		learned, fitted = l.run.extend(l.backlog.from, end.at), false
		s.hold.from = s.fresh.from + min(half, stepRamp)
	case goesOn:
		l.begin(from, end) // twice the frames may show a weaker station
		s.hold.from = s.fresh.from + min(half, stepRamp)
	default:
		l.begin(from, end)
		l.watching, s.drifted = false, !l.lastCut.abrupt
		if l.lastCut.abrupt {
			s.hold.from = max(l.lastCut.ramp().to, l.schedule.end+grain/4)
		}
	}
	if learned {
		s.rows, s.R = l.publish(s.fresh, fitted)
	}
	s.stations = l.stations
	l.settings = append(l.settings, s)
	l.read, l.open, l.watching, l.lastCut = end.at, open, l.watching && open, cut{}
}

// publish puts the run's stations on their lanes. It returns each lane's weights and then its offset, and the antennas'
// covariance.
func (l *Learner) publish(fresh stretch, fitted bool) (rows, R cmat.Matrix) {
	W, space := l.run.weights()
	steering, theta := space.steering(W), space.rows(W)
	heard := hearing{W, steering, space.R, balancing(space.R), fresh}
	if fitted {
		l.lanes.seat(heard)
	}
	l.lanes.follow(heard)

	rows, l.stations = cmat.New(l.options.Lanes, l.options.Channels+1), nil
	spiked := cmat.New(l.options.Lanes, l.options.Channels) // the weights of the lanes whose mean is a spike
	for i, lane := range l.lanes.all {
		copy(rows.Row(i), lane.weights)
		// One channel passes through untouched.
		if ownsMean := lane.on && l.run.findings[lane.row].ownsMean; !ownsMean && l.options.Channels > 1 {
			copy(spiked.Row(i), lane.weights)
		}
		if lane.on {
			sinr, verdict := l.run.judge(theta, lane.row)
			relative := slices.Clone(steering.Row(lane.row))
			cmat.Scale(relative, 1/slices.MaxFunc(relative, byPower))
			l.stations = append(l.stations, Station{
				ID: lane.who.id, Lane: i, Steering: relative, Verdict: verdict,
				Level: decibels(powerUnder(lane.weights, space.R) * (1 + l.run.findings[lane.row].carrier)), SINR: decibels(sinr),
			})
		}
	}
	for i, spike := range l.offset.spikes(spiked) {
		rows.Set(i, l.options.Channels, -spike)
	}
	return rows, space.R
}

// powerUnder returns the power of the output with the weights w, for antennas of covariance R.
func powerUnder(w []complex128, R cmat.Matrix) float64 {
	power := 0.0
	for i, weight := range w {
		power += real(weight * cmat.Dot(R.Row(i), w))
	}
	return max(power, math.SmallestNonzeroFloat64)
}

func decibels(ratio float64) float64 { return 10 * math.Log10(ratio) }
