package ica

import "github.com/unmix-sdr/unmix/ica/cmat"

// Whitening makes the spare dimensions as loud as a station, so a row that is off by 1/n towards them takes in that much
// noise, however strong the station: 35 dB is all that a short burst allows. But the row that takes in least of the
// receivers' noise is known from the covariance alone, and even with their levels roughly guessed it loses little.

// shunNoise moves the stations' unit rows towards those of least noise, by as much as their own errors outweigh that
// loss. It tightens the bounds on their noise.
func (r *run) shunNoise(theta cmat.Matrix, space white) cmat.Matrix {
	const (
		lost       = 0.5  // of a row's noise, by guessing the levels
		negligible = 0.02 // the same
	)
	spare := float64(theta.Cols - theta.Rows)
	stray := func(k int) float64 { return spare * r.findings[k].variance() / r.whitener.samples }
	rows := indices(theta.Rows, func(k int) bool { return r.findings[k].shaped() && stray(k) > negligible*r.findings[k].noise })
	if len(rows) == 0 {
		return theta
	}
	noise, rest := space.ofNoise(space.noiseBound()), cmat.Complement(theta)
	rest = whitening(rest.Sandwich(noise)).Mul(rest)
	excess := theta.Mul(noise).MulH(rest).Mul(rest)
	least := theta.Plus(-1, excess).Sandwich(noise)
	for _, k := range rows {
		share := max(real(least.At(k, k)), leastNoise)
		cmat.AddScaled(theta.Row(k), complex(-stray(k)/(stray(k)+lost*share), 0), excess.Row(k))
		r.findings[k].noise = min(r.findings[k].noise, share)
	}
	return theta.UnitRows()
}
