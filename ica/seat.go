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

// recognize returns, for each of the carried stations, the lane that has or just had the most similar one, or −1, and
// whether it is near enough to be the same. The best matches go first.
func (l *lanes) recognize(heard hearing, carried []int) (placed []int, same []bool) {
	R, scales := heard.R, heard.scales
	type match struct {
		station, lane int
		score         float64
		same          bool
	}
	coherence := R.Clone()
	for i := range coherence.Data {
		coherence.Data[i] *= complex(scales[i/R.Cols]*scales[i%R.Cols], 0)
	}
	// What each lane may have now, under the present scales and under its own.
	known, own := cmat.New(len(l.all), R.Rows), cmat.New(len(l.all), R.Rows)
	recent := indices(len(l.all), func(i int) bool {
		a := &l.all[i]
		return a.who != nil && a.who.lane == i && (a.on || heard.piece.from-a.heard <= mostToFit)
	})
	for _, i := range recent {
		expected := l.all[i].who.expected(heard.piece)
		copy(known.Row(i), balance(expected, scales))
		copy(own.Row(i), balance(expected, l.all[i].who.scales))
	}
	matches, identity := make([]match, 0, len(carried)*len(recent)), cmat.Identity(R.Rows)
	for k, row := range carried {
		h := balance(heard.steering.Row(row), scales)
		// Whitening tells apart stations from like directions; the loading forgives a tenth of drift into the noise.
		V := whitening(coherence.Plus(0.1*cmat.Energy(h), identity))
		whiteH, whiteKnown := V.MulVec(h), known.Mul(V.T())
		for _, i := range recent {
			a := &l.all[i]
			plain, apart := cmat.Likeness(h, known.Row(i)), cmat.Likeness(whiteH, whiteKnown.Row(i))
			if a.on { // under its own scales, a station is alike across a step in one receiver's gain
				plain = max(plain, cmat.Likeness(h, own.Row(i)))
			}
			if slices.ContainsFunc(a.who.former, func(g []complex128) bool { return cmat.Likeness(h, balance(g, scales)) > 0.995 }) {
				plain, apart = 1, max(apart, 0.95) // as after a receiver's slip is mended
			}
			score := plain + apart
			if near := max(plain, apart) > 0.5; a.on && near {
				matches = append(matches, match{k, i, score + 0.5, true})
			} else if a.on || near { // a lane whose station has just gone is better than opening another
				matches = append(matches, match{k, i, score, plain > 0.95})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	placed, same = slices.Repeat([]int{-1}, len(carried)), make([]bool, len(carried))
	for _, m := range matches {
		if placed[m.station] < 0 && !slices.Contains(placed, m.lane) {
			placed[m.station], same[m.station] = m.lane, m.same
		}
	}
	return placed, same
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
