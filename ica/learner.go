package ica

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	settled   = 3 << 15 // frames of a run after which its stations are not counted again, and a watch is enough
	hindsight = 1 << 14 // frames of a settled run that a closer look compares with
	jumpRamp  = grain / 2
	stepRamp  = 1 << 11 // frames over which a run's own small steps take effect
)

// Learner is the sequential half of the separator: it decides the weights for a stream of blocks, learning on each
// before they are applied to it. Applying them, the one cost that every frame must pay, is left to any goroutine.
//
// It cuts the stream where the channel changes. Each piece either extends the current run, at little cost, or begins a
// new one with a full fit. What it decides depends on the samples alone, not on how they are cut into blocks.
type Learner struct {
	options Options
	backlog backlog
	waiting []held // for their weights

	read     int64 // frames given to a run
	open     bool  // the run may go on past read
	watching bool  // and it has settled
	jumped   bool  // or it ended in a jump

	series   series
	watch    watch
	run      run
	offset   offset
	lanes    lanes
	stations []Station
	schedule schedule
	scratch  dsp.Tile
}

// NewLearner returns a Learner, or an error for options that make no sense.
func NewLearner(o Options) (*Learner, error) {
	o, err := o.complete()
	if err != nil {
		return nil, err
	}
	l := &Learner{options: o}
	l.watch.backlog, l.run.frames, l.run.offset = &l.backlog, &l.backlog, &l.offset
	l.run.fitter.method = o.Method
	l.lanes.antennas = indices(o.Channels, func(int) bool { return true })
	l.lanes.all = slices.Repeat([]lane{{weights: make([]complex128, o.Channels)}}, o.Lanes)
	return l, nil
}

// Lanes returns the number of outputs.
func (l *Learner) Lanes() int { return l.options.Lanes }

// Learn takes the stream's next block, and with it the caller's hold on the block. A gap before it needs no care, since
// all channels lose the same frames.
func (l *Learner) Learn(b *dsp.Block) {
	if b.Layout.Channels != l.options.Channels {
		panic("ica: a block with the wrong number of channels")
	}
	l.waiting = append(l.waiting, l.backlog.add(b.Retain()))
	for l.backlog.end-l.schedule.end >= int64(l.options.LookAhead) {
		l.step(l.schedule.end+int64(l.options.LookAhead), false)
	}
}

// Flush decides the weights of every block that is waiting, as at the end of the stream. The stream may go on after it.
func (l *Learner) Flush() {
	if l.schedule.end < l.backlog.end {
		l.step(l.backlog.end, true)
	}
}

// Next returns the oldest block whose weights are decided, and sets w to them, reusing w's memory. The caller releases
// the block. It returns nil if no block is ready.
func (l *Learner) Next(w *Weights) *dsp.Block {
	if len(l.waiting) == 0 || l.waiting[0].to > l.schedule.end {
		return nil
	}
	b := l.waiting[0]
	l.waiting = slices.Delete(l.waiting, 0, 1)
	l.schedule.take(w, b)
	return b.Block
}

// Close releases the blocks that the Learner still holds.
func (l *Learner) Close() {
	for _, b := range l.waiting {
		b.Release()
	}
	l.waiting = nil
	l.backlog.forget(l.backlog.end + 1)
}

// step decides the weights for some of the frames before now, or for all of them if they are the last.
func (l *Learner) step(now int64, last bool) {
	end := cut{at: now}
	if !last {
		// The start of a burst is hard to see until more of it has come.
		margin := min(l.options.LookAhead/4, watchedGroup/2)
		end.at = l.read + (now-int64(margin)-l.read)/grain*grain
	}

	stirred, drifted := true, false
	if l.watching {
		stirred, drifted = l.watch.check(stretch{l.read, now})
	}
	if !stirred && !drifted {
		l.advance(l.run.span.from, end, true)
	} else {
		l.lookCloser(now, end, last, drifted)
	}
	l.backlog.forget(l.since())
}

// since returns the first frame that a closer look would take in.
func (l *Learner) since() int64 {
	switch {
	case l.watching:
		return l.read - hindsight
	case l.open:
		return l.run.span.from
	}
	return l.read
}

// lookCloser cuts the frames before now into pieces, and decides those that have ended. A piece after a cut waits for
// more frames, unless it is the only one.
func (l *Learner) lookCloser(now int64, end cut, last, drifted bool) {
	l.series.cover(stretch{l.since(), now}, &l.backlog, &l.scratch)
	from, cuts, decided := l.series.from, l.series.cuts(), false
	if l.open && (len(cuts) > 0 || !drifted) { // with no cut to explain it, a drift outdates the run
		from = l.run.span.from
	}
	for _, c := range cuts {
		if c.at > l.read {
			l.advance(from, c, false)
			decided = true
		}
		from, l.jumped = c.at, c.abrupt
	}
	if decided && !last {
		return
	}
	l.advance(from, end, true)
	if !l.watching && l.run.span.len() >= settled && !last {
		l.watching = true
		l.watch.start(l.series.mean(int(l.run.span.from-l.series.from)/grain, l.series.len()), l.run.span)
	}
}

// advance learns from the piece that began at from and goes at least to end, and schedules its weights.
func (l *Learner) advance(from int64, end cut, open bool) {
	fresh, piece := stretch{l.read, end.at}, stretch{from, end.at}
	lead, trail := min(fresh.len()/2, l.options.LookAhead/4), 0
	if !open {
		trail = lead
	}
	if end.abrupt {
		trail = jumpRamp
	}

	learned, fitted := true, true
	l.run.fitter.tracking = len(l.stations) > 0 && !l.jumped
	switch goesOn := l.open && from == l.run.span.from; {
	case goesOn && (l.watching || piece.len() < min(2*l.run.fitted, settled)):
		learned, fitted, lead = l.run.extend(l.backlog.from, end.at), false, min(lead, stepRamp)
	case goesOn:
		l.run.begin(piece) // twice the frames may show a weaker station
	default:
		l.run.begin(piece)
		l.watching = false
		if l.jumped {
			lead = min(lead, jumpRamp)
		}
	}
	if learned {
		rows := l.publish(fresh, fitted)
		l.schedule.moveTo(fresh.from+int64(lead), rows, l.stations)
	}
	l.schedule.holdTo(fresh.to-int64(trail), l.stations)
	l.read, l.open, l.watching, l.jumped = end.at, open, l.watching && open, false
}

// publish puts the run's stations on their lanes, and returns each lane's weights and then its offset.
func (l *Learner) publish(fresh stretch, fitted bool) cmat.Matrix {
	W, space := l.run.weights()
	steering := space.steering(W)
	if fitted {
		l.lanes.seat(steering, space.R, fresh.from)
	}
	l.stations = l.lanes.follow(W, steering, space.R, fresh)
	rows := cmat.New(l.options.Lanes, l.options.Channels+1)
	for i, lane := range l.lanes.all {
		copy(rows.Row(i), lane.weights)
		carrier := lane.on && l.run.findings[lane.row].carrier
		if !carrier && l.options.Channels > 1 { // one channel passes through untouched
			rows.Set(i, l.options.Channels, -l.offset.under(lane.weights))
		}
	}
	return rows
}
