package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Gaussian stations have no shape for a contrast to see, but most differ in spectrum or in when they are on. Then one
// rotation makes them uncorrelated in every band and every time slot at once. It is found pair by pair, maximizing the
// likelihood −Σ log(power₁·power₂) over those cells (Pham's criterion).

// separateGaussians turns rows in which no contrast has found anything: by how far each stands over the noise, then
// towards the known rows of stations that were on before, and then by spectrum and time. It also says which loud rows
// none of these could tell from another. It returns no rows if all are noise, and alike in every cell.
func (f *fitter) separateGaussians(s *sample, theta, known cmat.Matrix) (_ cmat.Matrix, alike []bool) {
	theta, shares := byNoise(theta, s.noise)
	noisy := len(indices(len(shares), func(k int) bool { return shares[k] >= loud }))
	if noisy > 0 && noisy < theta.Rows {
		theta = s.factorOut(theta, noisy)
	}
	loudRows := theta.Slice(noisy, theta.Rows)
	known = known.MulH(loudRows)
	known = known.Pick(indices(known.Rows, func(k int) bool { return cmat.Energy(known.Row(k)) > 0.8 }))
	known = known.Slice(0, min(known.Rows, loudRows.Rows))
	copy(loudRows.Data, completed(known).Mul(loudRows).Data)

	cells := survey{f.cells(s, theta), theta.Sandwich(s.noise)}
	rotation, turned := cells.diagonalize()
	if !turned && noisy == theta.Rows && f.stations == 0 {
		return cmat.Matrix{}, nil
	}
	theta, alike = rotation.Mul(theta), make([]bool, theta.Rows)
	for i := noisy + known.Rows; i < theta.Rows; i++ {
		for j := noisy + known.Rows; j < i; j++ {
			if cells.contrast(i, j) < 2*significant {
				alike[i], alike[j] = true, true
			}
		}
	}
	return theta, alike
}

// cells measures outputs in bands and in time slots.
func (f *fitter) cells(s *sample, theta cmat.Matrix) []cell {
	const slices = 16
	cells, persistence := make([]cell, 0, 2*slices), 1.0
	add := func(z dsp.Tile, count int, persistence float64) {
		for k := range count {
			part := z.Slice(k*z.Len()/count, (k+1)*z.Len()/count)
			cells = append(cells, cell{covariance(part), float64(part.Len()) / persistence})
		}
	}
	z := mix(&f.z, theta, s.spectrogram)
	add(z, slices, 2) // a Hann window's bins overlap
	for k := range theta.Rows {
		own := newSpectrum(z, k)
		persistence = max(persistence, own.overlap(own))
	}
	add(mix(&f.z, theta, s.snippets), min(slices, z.Len()/dsp.Bins), persistence)
	return cells
}
