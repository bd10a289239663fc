package ica

import "github.com/unmix-sdr/unmix/ica/cmat"

// trend is a fading sum of a run's Newton steps. On a still channel they cancel; under a drift they add up. That shows
// long before the covariance does, which with no antenna to spare is all but blind to a turn among the stations.
type trend struct {
	sum       cmat.Matrix // as weights
	variances []float64   // that each row has by chance, in each dimension
	drifted   bool
}

// add takes one step's rows in white space, and their variances in each dimension.
func (t *trend) add(steps cmat.Matrix, variances []float64, space white) {
	const kept = 0.75
	if t.sum.Rows != steps.Rows {
		t.sum, t.variances = cmat.New(steps.Rows, space.R.Cols), make([]float64, steps.Rows)
	}
	if steps.Rows == 0 {
		return
	}
	t.sum = space.weights(steps).Plus(kept, t.sum)
	powers := t.sum.Sandwich(space.R)
	for k, v := range variances {
		t.variances[k] = kept*kept*t.variances[k] + v
		// Chance gives one for each dimension but the row's own.
		t.drifted = t.drifted || real(powers.At(k, k)) > t.variances[k]*float64(2*space.rank()+14)
	}
}

// wanders reports whether the stations' weights would differ, beyond chance and by enough to matter, between the
// quarters of a sample.
func (f *fitter) wanders(s *sample, theta cmat.Matrix, findings []finding) bool {
	const quarters, matters = 4, 0.1 // share of the noise
	chi2, excess := make([]float64, theta.Rows), make([]float64, theta.Rows)
	dimensions := float64(theta.Cols - 1)
	for q := range quarters {
		steps, information := f.newton(theta, s.x.Slice(q*s.x.Len()/quarters, (q+1)*s.x.Len()/quarters))
		for k, found := range findings {
			variance := quarters / information[k] / s.independent(found.spectrum.overlap(found.spectrum))
			chi2[k] += cmat.Energy(steps.Row(k)) / variance
			excess[k] += (cmat.Energy(steps.Row(k)) - dimensions*variance) / quarters
		}
	}
	return len(indices(theta.Rows, func(k int) bool {
		return findings[k].information > 1 && chi2[k] > 5*dimensions+14 && excess[k] > matters*findings[k].noise
	})) > 0
}
