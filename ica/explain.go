package ica

import "github.com/unmix-sdr/unmix/ica/cmat"

// longestPause is the frames for which a station may be silent and yet keep its weights, as between two syllables.
const longestPause = 1 << 13

// explains reports whether a piece with the covariance C is of the same channel and stations as the run, with only
// their powers changed, as in speech. The run's weights then hold, and are better than the piece alone could give.
func (r *run) explains(C cmat.Matrix, frames int, abrupt bool) bool {
	stations, pause := r.W.Rows, (!abrupt || r.swings) && frames < longestPause
	if stations == 0 || !r.holds(r.before.W.Sandwich(C), frames, pause) { // most pieces fail on the stations alone, which is quick
		return false
	}
	space := newWhite(r.whitener.Covariance())
	if stations > space.rank() || whitening(C).Rows != space.rank() {
		return false
	}
	W := space.weights(completed(space.rows(r.W)))
	copy(W.Data, r.before.W.Data)
	Z := W.Sandwich(C)
	if !r.holds(Z, frames, pause) {
		return false
	}
	// A drift with no swing in power is the channel's.
	r.swings = r.swings || abrupt || len(indices(stations, func(k int) bool { return !steady(real(Z.At(k, k))) })) > 0
	return r.swings
}

// steady reports whether an output of unit power has about kept it.
func steady(power float64) bool { return power < 1.5 && power > 1/1.5 }

// holds reports whether outputs with the covariance Z are the run's stations, still apart, and then its spare dimensions.
// In a pause, a station may be silent.
func (r *run) holds(Z cmat.Matrix, frames int, pause bool) bool {
	const chance = 10 // variances
	stations := r.W.Rows
	for i := range Z.Rows {
		power := real(Z.At(i, i))
		if i >= stations && !steady(power) || i < stations && power < r.findings[i].silence() && !pause {
			return false // a station has come or gone
		}
		for j := range min(i, stations) {
			// An error in the weights shows in proportion to the change in power from 1, a fall as much as a rise.
			other, overlap := real(Z.At(j, j)), 1.0
			doubt := square(max(other, 1)) * r.findings[j].variance() / r.independent(j, j)
			if i < stations {
				overlap = r.findings[i].spectrum.overlap(r.findings[j].spectrum)
				leak := r.findings[i].noise * r.findings[j].noise // that the MMSE combiner allows
				doubt = (square(max(power, 1)) + square(max(other, 1))) * (1/r.independent(i, j) + leak)
			}
			if cmat.Power(Z.At(i, j)) > chance*(power*other*max(overlap, 1)/float64(frames)+doubt) {
				return false
			}
		}
	}
	return true
}

// hushed reports whether one of the run's stations is silent in frames with the covariance C. The tests for change miss
// that when the frames are few, since a power can fall by no more than it has, and when the run has only its last pulses.
func (r *run) hushed(C cmat.Matrix) bool {
	for k, f := range r.findings {
		if powerUnder(r.W.Row(k), C) < f.hush() {
			return true
		}
	}
	return false
}
