package audio

import "slices"

// The sound is open for this long before and after a station, in its own samples. It fades over a hop beyond that.
const (
	lead = 2 * hop
	tail = 3 * hop
)

// Squelch is what a caller knows of whether a station is on.
type Squelch int

// The states of the squelch.
const (
	Open Squelch = iota
	Shut
	Auto // open while a carrier is heard, so never for a sideband
)

// gate remembers when there is a station, until the sound of that time comes out.
type gate struct{ open, auto, sensed timeline }

// knows reports whether it is settled if the sound is open at a time.
func (g *gate) knows(at int64) bool { return at+lead < min(g.open.known, g.sensed.known) }

// isOpen is asked for times in order.
func (g *gate) isOpen(at int64) bool {
	open, auto, sensed := g.open.covers(at), g.auto.covers(at), g.sensed.covers(at)
	return open || auto && sensed
}

// timeline is when something holds, with the lead and the tail. Times are in samples of sound.
type timeline struct {
	known int64      // how far it has been told
	holds []interval // in order, and apart
}

type interval struct{ from, to int64 }

// extend takes the time up to an end.
func (t *timeline) extend(end int64, holds bool) {
	switch last := len(t.holds) - 1; {
	case !holds:
	case last >= 0 && t.holds[last].to >= t.known-lead:
		t.holds[last].to = end + tail
	default:
		t.holds = append(t.holds, interval{t.known - lead, end + tail})
	}
	t.known = end
}

// covers forgets all before the time that it is asked for.
func (t *timeline) covers(at int64) bool {
	t.holds = slices.DeleteFunc(t.holds, func(i interval) bool { return i.to < at })
	return len(t.holds) > 0 && t.holds[0].from <= at
}
