package ica

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// estimate is what a run knows of a piece, before its stations have lanes. Its R is empty if the run learned nothing new.
type estimate struct {
	setting
	W, steering cmat.Matrix // a row for each station
	findings    []finding
	offset      offset
	fitted      bool // rather than stepped: the rows may be other stations than before, or in another order
	anew        bool // and the piece begins a run
}

// describe completes the estimate of the piece that the run has just learned from.
func (r *run) describe(e *estimate) {
	W, space := r.weights()
	e.W, e.steering, e.R = W.Clone(), r.before.steering, space.R
	e.findings, e.offset = slices.Clone(r.findings), r.offset
	for i, mean := range r.offset.mean {
		e.loudest = max(e.loudest, real(e.R.At(i, i))+cmat.Power(mean))
	}
	theta := space.rows(W)
	for k := range e.findings {
		e.findings[k].sinr, e.findings[k].verdict = r.judge(theta, k)
	}
}

// publish puts the stations of the estimates that have no setting yet on their lanes.
func (l *Learner) publish() {
	for _, e := range l.estimates[len(l.settings):] {
		if e.R.Rows > 0 {
			heard := hearing{e.W, e.steering, e.R, balancing(e.R), e.fresh}
			if e.fitted {
				l.lanes.seat(heard)
			}
			l.lanes.follow(heard)
			e.rows, l.stations = l.lanes.rows(e), l.lanes.stations(e)
		}
		e.stations = l.stations
		l.settings = append(l.settings, e.setting)
	}
}

// rows returns each lane's weights, and then its offset.
func (l *lanes) rows(e estimate) cmat.Matrix {
	antennas := e.R.Rows
	rows := cmat.New(len(l.all), antennas+1)
	spiked := cmat.New(len(l.all), antennas) // the weights of the lanes whose mean is a spike
	for i, lane := range l.all {
		copy(rows.Row(i), lane.weights)
		// One channel passes through untouched.
		if ownsMean := lane.on && e.findings[lane.row].ownsMean; !ownsMean && antennas > 1 {
			copy(spiked.Row(i), lane.weights)
		}
	}
	for i, spike := range e.offset.spikes(spiked) {
		rows.Set(i, antennas, -spike)
	}
	return rows
}

// stations returns those that the lanes carry.
func (l *lanes) stations(e estimate) (stations []Station) {
	stations, relative := slices.Grow(stations, e.W.Rows), e.steering.Clone()
	for i, lane := range l.all {
		if !lane.on {
			continue
		}
		found, steering := e.findings[lane.row], relative.Row(lane.row)
		cmat.Scale(steering, 1/slices.MaxFunc(steering, byPower))
		stations = append(stations, Station{
			ID: lane.who.id, Lane: i, Steering: steering, Verdict: found.verdict,
			Level: decibels(powerUnder(lane.weights, e.R) * (1 + found.carrier)), SINR: decibels(found.sinr),
		})
	}
	return stations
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
