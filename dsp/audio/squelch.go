package audio

import "slices"

// The sound is open for this long before and after a station, in its own samples. It fades over a hop beyond that.
const (
	lead = 2 * hop
	tail = 3 * hop
)

// squelch remembers when there is a station, until the sound of that time comes out. Times are in samples of sound.
type squelch struct {
	idle  bool
	known int64      // how far the caller has come
	open  []interval // in order, and apart
}

type interval struct{ from, to int64 }

// note takes the next stretch of time.
func (s *squelch) note(from, to int64) {
	s.known = to
	switch last := len(s.open) - 1; {
	case s.idle:
	case last >= 0 && s.open[last].to >= from-lead:
		s.open[last].to = to + tail
	default:
		s.open = append(s.open, interval{from - lead, to + tail})
	}
}

// knows reports whether it is settled if the sound is open at a time.
func (s *squelch) knows(at int64) bool { return at+lead < s.known }

// isOpen is asked for times in order.
func (s *squelch) isOpen(at int64) bool {
	s.open = slices.DeleteFunc(s.open, func(i interval) bool { return i.to < at })
	return len(s.open) > 0 && s.open[0].from <= at
}
