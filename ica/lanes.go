package ica

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// lately is the number of frames for which a lane stays reserved for a station that has paused.
const lately = 1 << 16

// lane is one output, and the station that it carries or last carried.
type lane struct {
	weights  []complex128
	id       int          // 0 before any station
	steering []complex128 // of the station, at the amplitude at which each antenna hears it
	on       bool
	row      int   // of the station among the run's; −1 if idle
	heard    int64 // the frame up to which it was on
}

// lanes gives each station an output, and keeps its order, phase and level from one fit to the next, which ICA leaves
// open.
type lanes struct {
	all      []lane
	lastID   int
	antennas []int // strongest first: what the idle lanes carry
}

// seat chooses lanes for the stations of a new fit, which have the given steering vectors.
func (l *lanes) seat(steering, R cmat.Matrix, now int64) {
	carried := l.strongest(steering, R)
	placed := l.recognize(steering.Pick(carried), R, now)
	l.admit(placed, now)
	for i := range l.all {
		if k := slices.Index(placed, i); k >= 0 {
			l.all[i].row = carried[k]
		} else {
			l.all[i].row, l.all[i].on = -1, false
		}
	}
}

// follow sets the lanes' weights from the seated stations' own, as heard over a piece, and describes the stations.
func (l *lanes) follow(W, steering, R cmat.Matrix, piece stretch) (stations []Station) {
	l.rankAntennas(R)
	for i := range l.all {
		lane := &l.all[i]
		if lane.row < 0 {
			lane.weights = l.idle(i, W, steering)
			continue
		}
		station := lane.carry(W.Row(lane.row), steering.Row(lane.row), piece)
		station.Lane = i
		stations = append(stations, station)
	}
	return stations
}

// strongest returns the stations to carry when they outnumber the lanes. One that is on already counts double.
func (l *lanes) strongest(steering, R cmat.Matrix) []int {
	order := indices(steering.Rows, func(int) bool { return true })
	if len(order) <= len(l.all) {
		return order
	}
	balanced, strengths := balance(steering, R), make([]float64, len(order))
	for k := range strengths {
		strengths[k] = cmat.Energy(balanced.Row(k))
		if slices.ContainsFunc(l.all, func(a lane) bool { return a.on && cmat.Likeness(a.steering, steering.Row(k)) > 0.9 }) {
			strengths[k] *= 2
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(strengths[j], strengths[i]) })
	return order[:len(l.all)]
}

// balance divides each antenna's column of steering vectors by its amplitude, so that receivers' gains do not count.
func balance(steering, R cmat.Matrix) cmat.Matrix {
	balanced := steering.Clone()
	for i := range balanced.Data {
		balanced.Data[i] *= complex(1/math.Sqrt(real(R.At(i%R.Cols, i%R.Cols))+silence), 0)
	}
	return balanced
}

// recognize returns, for each steering vector, the lane whose station it is, or −1. The best matches go first.
func (l *lanes) recognize(steering, R cmat.Matrix, now int64) []int {
	known := cmat.New(len(l.all), R.Cols)
	for i, a := range l.all {
		copy(known.Row(i), a.steering)
	}
	known, steering, coherence := balance(known, R), balance(steering, R), balance(balance(R, R).H(), R)

	type match struct {
		station, lane int
		score         float64
	}
	var matches []match
	for k := range steering.Rows {
		h := steering.Row(k)
		// Whitening tells apart stations from like directions; the loading forgives a tenth of drift into the noise.
		V := whitening(coherence.Plus(0.1*cmat.Energy(h), cmat.Identity(R.Rows)))
		for i, a := range l.all {
			plain, apart := cmat.Likeness(h, known.Row(i)), cmat.Likeness(V.MulVec(h), V.MulVec(known.Row(i)))
			if apart > 0.5 || plain > 0.8 || plain > 0.5 && now-a.heard < mostToFit {
				score := plain + apart
				if a.on {
					score += 0.5
				}
				matches = append(matches, match{k, i, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	placed := slices.Repeat([]int{-1}, steering.Rows)
	for _, m := range matches {
		if placed[m.station] < 0 && !slices.Contains(placed, m.lane) {
			placed[m.station] = m.lane
		}
	}
	return placed
}

// admit gives each station that has no lane a new ID and the lowest lane that is not reserved, or else the one that has
// been idle longest.
func (l *lanes) admit(placed []int, now int64) {
	idleFor := func(i int) int64 {
		if l.all[i].id == 0 {
			return lately
		}
		return min(now-l.all[i].heard, lately)
	}
	for k := range placed {
		if placed[k] < 0 {
			free := indices(len(l.all), func(i int) bool { return !slices.Contains(placed, i) })
			placed[k] = slices.MaxFunc(free, func(i, j int) int { return cmp.Compare(idleFor(i), idleFor(j)) })
			l.lastID++
			l.all[placed[k]].id, l.all[placed[k]].on = l.lastID, false
		}
	}
}

// carry sets the lane to the station with the unit-power weights w and the steering vector h.
func (a *lane) carry(w, h []complex128, piece stretch) Station {
	const relaxation = 1 << 15 // frames over which the level returns to the best antenna's
	best := slices.MaxFunc(h, byPower)
	level, phase := cmplx.Abs(best), cmplx.Phase(best)
	if a.on {
		// The station passes as it did before, and a level that has strayed by up to 3 dB returns slowly.
		gain := cmat.DotU(a.weights, a.steering) * cmplx.Conj(cmat.DotU(w, a.steering))
		strayed := cmplx.Abs(gain) / (cmat.Power(cmat.DotU(w, a.steering)) + silence) / level
		level *= math.Pow(min(max(strayed, 0.7), 1.4), relaxation/float64(relaxation+piece.len()))
		phase = cmplx.Phase(gain)
	} else if before := cmat.DotU(a.weights, h); cmplx.Abs(before) > level/4 {
		phase = cmplx.Phase(before) // it was on this lane already, too weak to be counted
	}
	a.weights, a.steering, a.on, a.heard = slices.Clone(w), h, true, piece.to
	cmat.Scale(a.weights, cmplx.Rect(level, phase))

	relative := slices.Clone(h)
	cmat.Scale(relative, 1/best)
	return Station{ID: a.id, Level: 20 * math.Log10(level), Steering: relative, Verdict: Searching}
}

// rankAntennas orders the antennas by power. One passes another only by a clear margin, so that noise does not stir them.
func (l *lanes) rankAntennas(R cmat.Matrix) {
	const margin = 1.15
	power := func(k int) float64 { return real(R.At(l.antennas[k], l.antennas[k])) }
	for k := range l.antennas {
		for better := k + 1; better < len(l.antennas); better++ {
			if power(better) > margin*power(k) {
				l.antennas[k], l.antennas[better] = l.antennas[better], l.antennas[k]
			}
		}
	}
}

// idle returns the weights of idle lane i: an antenna, less the stations. So it carries noise at its natural level, and
// with it whatever is too weak to be counted.
func (l *lanes) idle(i int, W, steering cmat.Matrix) []complex128 {
	weights, antenna := make([]complex128, W.Cols), l.antennas[i]
	weights[antenna] = 1
	for k := range W.Rows {
		cmat.AddScaled(weights, -steering.At(k, antenna), W.Row(k))
	}
	return weights
}

func byPower(x, y complex128) int { return cmp.Compare(cmat.Power(x), cmat.Power(y)) }
