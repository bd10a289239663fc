package ica

import (
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Under fading the weights must be fitted every few thousand frames, but who is on the air changes far more seldom. So
// between counts, a piece that has only drifted keeps the last one's stations, and fits their weights alone.

// countEvery is the most frames that go by without a count.
const countEvery = 1 << 16

// track fits the stations of the last run to the sample, and returns their rows. It fails if they are due for a count, or
// no longer explain the sample.
func (r *run) track(piece stretch) (theta cmat.Matrix, ok bool) {
	const kept = 0.25 // of a station's information
	f, s := &r.fitter, &r.sample
	if !f.tracking || !f.method.automatic() || s.stride > 1 || s.notched || piece.to-r.counted >= countEvery ||
		r.W.Rows == 0 || r.W.Rows > s.rank() || slices.ContainsFunc(r.findings, func(f finding) bool { return !f.trackable }) {
		return theta, false
	}
	// The core need only bring the rows within reach of the finish.
	old, middle := r.W.Mul(s.R).MulH(s.V), s.x.Slice(s.x.Len()/3&^15, s.x.Len()*2/3&^15)
	solver := f.solver(middle, f.method)
	solver.Tolerance *= 5
	theta, information := f.finish(solver.solveSampled(middle, cmat.Polar(old.UnitRows()), &f.z).Theta, s.x)
	for k, found := range r.findings {
		if information[k] < kept*found.information {
			return theta, false
		}
	}
	if theta.Rows < theta.Cols && !f.onlyNoise(s, cmat.Complement(theta)) {
		return theta, false
	}
	for k := range r.findings {
		found := &r.findings[k]
		found.information = information[k]
		found.noise = min(found.noise*powerUnder(theta.Row(k), s.noise)/powerUnder(old.Row(k), s.noise), mostNoise)
	}
	return theta, true
}

// onlyNoise reports whether orthonormal rows hold nothing that is worth a count: nothing loud, and nothing shaped.
func (f *fitter) onlyNoise(s *sample, rows cmat.Matrix) bool {
	if cmat.CountEigenvaluesOver(rows.Sandwich(s.noise), loud) < rows.Rows {
		return false
	}
	z := mix(&f.z, rows, s.x)
	for k := range rows.Rows {
		if chi2, _, _ := shape(z.IQ(k)); chi2*float64(z.Len()) > significant*3/4 {
			return false
		}
	}
	return true
}
