package ica

import "github.com/unmix-sdr/unmix/ica/cmat"

// longestPause is the frames for which a station may be silent and yet keep its weights, as between two syllables.
const longestPause = 1 << 13

// explains reports whether a piece with the covariance C is of the same channel and stations as the run, with only
// their powers changed, as in speech. The run's weights then hold, and are better than the piece alone could give.
func (r *run) explains(C cmat.Matrix, frames int, abrupt bool) bool {
	const swing, chance = 1.5, 10 // in power; in variances
	space, stations := newWhite(r.whitener.Covariance()), r.W.Rows
	if stations == 0 || stations > space.rank() || whitening(C).Rows != space.rank() {
		return false
	}
	W := space.weights(completed(space.rows(r.W)))
	copy(W.Data, r.before.W.Data)
	Z, swung := W.Sandwich(C), abrupt || r.swings // a drift with no swing in power is the channel's
	pause := (!abrupt || r.swings) && frames < longestPause
	for i := range Z.Rows {
		power := real(Z.At(i, i))
		steady := power < swing && power > 1/swing
		if i >= stations && !steady || i < stations && power < r.findings[i].silence() && !pause {
			return false // a station has come or gone
		}
		swung = swung || !steady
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
	r.swings = swung
	return swung
}

// hushed reports whether one of the run's stations is silent in frames with the covariance C. The tests for change miss
// that when the frames are few, since a power can fall by no more than it has, and when the run has only its last pulses.
func (r *run) hushed(C cmat.Matrix) bool {
	const most = 0.1 // of its power, which chance does not go under
	for k, f := range r.findings {
		if powerUnder(r.W.Row(k), C) < min(f.silence(), most) {
			return true
		}
	}
	return false
}
