package ica

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// lane is one output, and the station that it carries or last carried.
type lane struct {
	weights []complex128
	who     *identity // nil before any station
	row     int       // of the station among the run's; −1 if idle
	on      bool      // the weights are already that station's
	heard   int64     // the frame up to which it had a station
}

// lanes gives each station an output, and keeps its order, phase and level from one fit to the next, which ICA leaves
// open.
type lanes struct {
	all      []lane
	register register
	antennas []int // strongest first: what the idle lanes carry
}

func newLanes(count, antennas int) lanes {
	return lanes{
		all:      slices.Repeat([]lane{{weights: make([]complex128, antennas), row: -1}}, count),
		antennas: indices(antennas, func(int) bool { return true }),
	}
}

// hearing is a run's stations, a row each, as heard over a piece.
type hearing struct {
	W, steering, R cmat.Matrix
	scales         []float64 // that balance the antennas
	piece          stretch
}

// follow sets the lanes' weights from the seated stations' own.
func (l *lanes) follow(heard hearing) {
	l.rankAntennas(heard.R)
	for i := range l.all {
		lane := &l.all[i]
		if lane.row < 0 {
			lane.weights = l.idle(i, heard.W, heard.steering)
			continue
		}
		lane.carry(heard.W.Row(lane.row), heard.steering.Row(lane.row), heard.piece)
		lane.who.hear(heard.steering.Row(lane.row), heard.scales, heard.piece, lane.on)
		lane.on = true
	}
}

// carry sets the lane to the station with the unit-power weights w and the steering vector h.
func (a *lane) carry(w, h []complex128, piece stretch) {
	const relaxation = 1 << 15 // frames over which the level returns to the best antenna's
	level, phase := cmplx.Polar(slices.MaxFunc(h, byPower))
	if old := a.who.steering; a.on {
		// The station passes as it did before, and a level that has strayed by up to 3 dB returns slowly.
		gain := cmat.DotU(a.weights, old) * cmplx.Conj(cmat.DotU(w, old))
		strayed := cmplx.Abs(gain) / (cmat.Power(cmat.DotU(w, old)) + silence) / level
		level *= math.Pow(min(max(strayed, 0.7), 1.4), relaxation/float64(relaxation+piece.len()))
		phase = cmplx.Phase(gain)
	} else if a.who.weights != nil {
		phase = cmplx.Phase(cmat.DotU(a.who.weights, h)) // it has paused
	} else if before := cmat.DotU(a.weights, h); cmplx.Abs(before) > level/4 {
		phase = cmplx.Phase(before) // it was on this lane already, too weak to be counted
	}
	a.weights = slices.Clone(w)
	a.who.weights = a.weights
	cmat.Scale(a.weights, cmplx.Rect(level, phase))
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
