package ica

import (
	"cmp"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// lately is the number of frames for which a lane stays reserved for a station that has paused.
const lately = 1 << 16

// seat chooses lanes for the stations of a new fit, which have the given steering vectors. Those that stay on keep
// theirs. One that returns gets its ID back, and its lane if that is free.
func (l *lanes) seat(heard hearing) {
	steering, scales, now := heard.steering, heard.scales, heard.piece.from
	for i := range l.all {
		if lane := &l.all[i]; lane.on {
			lane.heard, lane.who.heard = now, now
		}
	}
	carried := l.strongest(steering, scales)
	placed, stayed := l.recognize(heard, carried)

	seated := make([]*identity, len(carried))
	for k, i := range placed {
		if i >= 0 && stayed[k] {
			seated[k] = l.all[i].who
		}
	}
	for k := range seated {
		if seated[k] == nil {
			seated[k] = l.register.recall(steering.Row(carried[k]), scales, seated)
		}
		if own := seated[k].lane; placed[k] < 0 && !slices.Contains(placed, own) {
			placed[k] = own
		}
	}
	for k := range placed {
		if placed[k] < 0 {
			placed[k] = l.vacant(placed, now)
		}
	}

	for i := range l.all {
		lane := &l.all[i]
		k := slices.Index(placed, i)
		if k < 0 {
			lane.row, lane.on = -1, false
			continue
		}
		lane.row, lane.who, lane.on = carried[k], seated[k], lane.on && lane.who == seated[k]
		lane.who.lane = i
	}
}

// strongest returns the stations to carry when they outnumber the lanes. One that is on already counts double.
func (l *lanes) strongest(steering cmat.Matrix, scales []float64) []int {
	order := indices(steering.Rows, func(int) bool { return true })
	if len(order) <= len(l.all) {
		return order
	}
	strengths := make([]float64, len(order))
	for k := range strengths {
		strengths[k] = cmat.Energy(balance(steering.Row(k), scales))
		if slices.ContainsFunc(l.all, func(a lane) bool { return a.on && cmat.Likeness(a.who.steering, steering.Row(k)) > 0.9 }) {
			strengths[k] *= 2
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(strengths[j], strengths[i]) })
	return order[:len(l.all)]
}

// vacant returns the lowest lane that is neither taken nor reserved, or else the one that has been idle longest.
func (l *lanes) vacant(taken []int, now int64) int {
	idleFor := func(i int) int64 {
		if l.all[i].who == nil {
			return lately
		}
		return min(now-l.all[i].heard, lately)
	}
	free := indices(len(l.all), func(i int) bool { return !slices.Contains(taken, i) })
	return slices.MaxFunc(free, func(i, j int) int { return cmp.Compare(idleFor(i), idleFor(j)) })
}
