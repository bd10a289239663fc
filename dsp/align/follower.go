package align

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	firstWindow = 1 << 14 // frames of each receiver in the first search
	widestLag   = 1.0     // seconds
)

// follower is a receiver other than the reference.
type follower struct {
	dsp.History
	applied clock
	tracker tracker
	offset  Offset

	everLocked bool
	length     int64       // frames in the next measurement
	checked    int64       // the frame of the last
	usual      measurement // the last that was coherent
	floor      [2]float64  // the least powers since then; 0 before any
	doubts     int         // measurements in a row that should have been coherent
	search     search
}

// search is a window of both receivers in which to look for the lag. It doubles until it covers the widest lag, and
// then slides.
type search struct {
	active   bool
	from     int64
	length   int
	patience int64 // the output waits for a window that ends by this frame
}

func (s search) end() int64 { return s.from + int64(s.length) }

// beginSearch looks for the lag from a frame on. Live output waits for no more than the given seconds of it.
func (a *Aligner) beginSearch(f *follower, from int64, length int, seconds float64) {
	f.search = search{active: true, from: from, length: length, patience: math.MaxInt64}
	if a.options.Live {
		f.search.patience = from + max(int64(seconds*a.options.Rate), firstWindow)
	}
	f.offset.State = Searching
}

// pursue runs a follower's search as far as its frames allow. If the output must wait for more, it returns the history
// that lacks them.
func (a *Aligner) pursue(f *follower) (starved *dsp.History) {
	for f.search.active {
		s := &f.search
		theirs := f.applied.frame(s.from)
		if !a.reference.Has(s.end()) {
			starved = &a.reference
		} else if !f.Has(theirs + int64(s.length)) {
			starved = &f.History
		}
		if starved != nil {
			if a.at < s.from || s.end() > s.patience {
				return nil
			}
			return starved
		}

		held := int(min(max(a.reference.End-s.from, f.End-theirs), int64(s.length)))
		if held >= snippet && a.lock(f, theirs, held) {
			return nil
		}
		switch widest := max(int(1.5*widestLag*a.options.Rate), firstWindow); {
		case held < s.length: // the streams have ended
			s.active, f.offset.State = false, Unrelated
		case s.length < widest:
			s.length = min(2*s.length, widest)
		default:
			s.from, f.offset.State = s.from+int64(s.length/3), Unrelated
		}
	}
	return nil
}

// lock searches n frames of the window, and settles on the lag if measurements bear it out.
func (a *Aligner) lock(f *follower, theirs int64, n int) bool {
	m, found := a.searcher.find(&a.reference, &f.History, f.search.from, theirs, n)
	if !found {
		return false
	}
	t, best := a.settle(f, m, overlap(f.search.from, theirs-m.lag, n))
	if !best.coherent() {
		return false
	}
	if old := &f.tracker; f.everLocked && math.Abs(t.frequency-old.frequency) < 0.5/float64(hop(a.options.Rate)) {
		jump := old.jump(t.lag-old.lagAt(t.at), t.doubt+t.lagLag)
		old.last, f.applied.lag = math.MaxInt64, f.applied.lag+jump
		f.slipped(jump)
	} else {
		f.tracker = t
	}
	f.trust(&best)
	begun := max(a.at, t.beginning(a.at)) // a drift that is no more than noise must not be followed back before that
	f.applied = f.tracker.steer(f.applied, begun, a.options.Rate, true)
	if !f.everLocked {
		f.offset.Start = f.applied.lagAt(0)
	}
	f.everLocked = true
	return true
}

// trust takes a coherent measurement as the usual one.
func (f *follower) trust(m *measurement) {
	f.usual, f.length, f.floor, f.doubts = *m, m.nextLength(), [2]float64{}, 0
	f.search.active, f.offset.State = false, Locked
}

func (f *follower) slipped(frames float64) {
	if n := int64(math.Round(math.Abs(frames))); n > 0 {
		f.offset.Slips++
		f.offset.Slipped += n
	}
}

// check measures the frames that have just gone out. Silence leaves the clock as it is; a signal that is there on both
// receivers and yet does not agree means that one has lost samples.
func (a *Aligner) check(f *follower) {
	m := &a.measurement
	a.meter.measure(m, &a.reference, &f.History, f.tracker.clock, a.at-f.length/2-taps, f.length)
	f.checked = a.at
	steady, risen := true, true
	for k, power := range m.powers {
		steady = steady && power > f.usual.powers[k]/2
		risen = risen && f.floor[k] > 0 && power > 2*f.floor[k]
	}

	if m.coherent() && (!steady || m.common > f.usual.common/4 || f.doubts > 8) {
		jump := f.tracker.update(m, a.options.Rate)
		f.applied.lag += jump
		f.slipped(jump)
		f.applied = f.tracker.steer(f.applied, a.at, a.options.Rate, false)
		f.trust(m)
		return
	}
	if !steady {
		for k, power := range m.powers {
			if f.floor[k] == 0 || power < f.floor[k] {
				f.floor[k] = power
			}
		}
	}
	if !steady && !risen {
		f.doubts, f.search.active, f.offset.State = 0, false, Locked
	} else if f.doubts++; f.doubts == 1 && !m.coherent() || f.doubts == 2 && !f.search.active {
		a.beginSearch(f, m.at-f.length/2, firstWindow, 0.025)
	}
}
