package ica

const (
	shortestPace = 1 << 12          // frames
	longPiece    = 4 * shortestPace // frames that are worth testing for wandering weights
	stepRamp     = 1 << 11          // frames over which a run's own small steps take effect
)

// walker goes through the stream from cut to cut, and estimates the weights of each piece.
type walker struct {
	options *Options
	backlog *backlog

	read     int64 // frames given to a run
	from     int64 // where the piece that goes on past read began
	lastCut  cut   // the same, unless that piece has had weights
	open     bool  // the run may go on past read
	watching bool  // and it has settled
	lifetime int64 // of a run, where the last was ended by a drift, which shows only once it has done harm; or 0
	pace     int   // the most frames in a piece, where the weights wander; or 0

	reader    reader
	run       run
	estimates []estimate // of the step under way
}

func newWalker(o *Options, b *backlog) *walker {
	w := &walker{options: o, backlog: b, reader: reader{frames: &gatherer{backlog: b, pair: o.Pair}}}
	w.run = run{reader: &w.reader, fitter: fitter{method: o.Method, bandwidth: o.Bandwidth, pair: o.Pair}}
	return w
}

// cross decides the piece before cut k of a series, and looks whether the run also explains the piece after it.
func (w *walker) cross(s series, cuts []cut, k int) {
	c := cuts[k]
	if c.at > w.read {
		if w.keepPace(c); w.options.abandoned() {
			return
		}
		w.advance(c, false)
	}
	w.from, w.lastCut = c.at, c
	first, after := s.grainAt(c.at), s.len()
	if k+1 < len(cuts) {
		after = s.grainAt(cuts[k+1].at)
	}
	if w.run.explains(s.mean(first+1, after-1), (after-first-2)*grain, c.abrupt) {
		if !w.run.settled() { // a new fit can take in only the frames that are held
			w.run.span.from = max(w.run.span.from, w.backlog.from)
		}
		w.from, w.open, w.lastCut, w.lifetime = w.run.span.from, true, cut{}, 0
	}
}

// keepPace decides the start of a piece in parts, where the weights wander too gently for the covariance to show it.
func (w *walker) keepPace(end cut) {
	if fresh := int(end.at - w.read); w.pace == 0 && fresh >= longPiece && !w.goesOn() {
		// A piece that long is worth a trial fit, which then serves if it is still.
		w.open = false
		if w.begin(end); w.run.wandered {
			w.pace = max(fresh/8, shortestPace)
		}
	}
	for w.pace > 0 && int(end.at-w.read) > w.pace*3/2 && !w.options.abandoned() {
		w.from, w.open = w.read, false
		w.advance(cut{at: w.read + int64(w.pace/grain*grain)}, false)
		if w.from, w.pace = w.read, w.pace*9/8; w.run.wandered {
			w.pace = max(w.pace/2, shortestPace)
		} else if w.pace > w.options.LookAhead/2 {
			w.pace = 0
		}
	}
}

// goesOn reports whether the piece under way belongs to the run.
func (w *walker) goesOn() bool { return w.open && w.from == w.run.span.from }

// begin fits the piece up to end, unless the run has just been fitted to it.
func (w *walker) begin(end cut) {
	if piece := (stretch{w.from, end.at}); w.run.span != piece {
		w.run.fitter.tracking = w.run.before.W.Rows > 0 && !w.lastCut.abrupt && !w.open
		w.run.paced = w.pace > 0
		w.run.begin(piece, end.louder > 0)
	}
}

// advance learns from the piece under way, which goes at least to end, and adds its estimate.
func (w *walker) advance(end cut, open bool) {
	e := estimate{setting: setting{fresh: stretch{w.read, end.at}, length: int(end.at - w.from)}, fitted: true}
	// Under a drift the weights move from the middle of one piece to the middle of the next.
	half := int64(min(e.fresh.len()/2, w.options.LookAhead/4))
	e.hold = stretch{e.fresh.from + half, e.fresh.to - half}
	switch {
	case open:
		e.hold.to = e.fresh.to
	case end.abrupt:
		e.hold.to, w.lifetime = end.ramp().from, 0
	default:
		w.lifetime = int64(e.length) / 2
	}

	learned := true
	switch {
	case (w.lastCut.abrupt || end.abrupt) && !open && e.length <= shortestPiece/2*grain && w.run.W.Rows > 0:
		learned = false // such a sliver holds a change in two steps, which a fit would take for a further station
	case w.goesOn() && (w.run.settled() || e.length < min(2*w.run.fitted, settled)):
		learned, e.fitted = w.run.extend(w.backlog.from, end.at), false
		e.hold.from = e.fresh.from + min(half, stepRamp)
	case w.goesOn():
		w.begin(end) // twice the frames may show a weaker station
		e.hold.from = e.fresh.from + min(half, stepRamp)
	default:
		w.begin(end)
		w.watching, e.anew, e.drifted = false, true, !w.lastCut.abrupt
		if w.lastCut.abrupt {
			e.hold.from = w.lastCut.ramp().to
		}
	}
	if learned {
		w.run.describe(&e)
	}
	w.estimates = append(w.estimates, e)
	w.read, w.open, w.watching, w.lastCut = end.at, open, w.watching && open, cut{}
}
