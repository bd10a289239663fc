package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Gaussian stations have no shape for a contrast to see, but most differ in spectrum or in when they are on. Then one
// rotation makes them uncorrelated in every band and every time slot at once. It is found pair by pair, maximizing the
// likelihood −Σ log(power₁·power₂) over those cells (Pham's criterion).

// cell is the covariance of some outputs within a band or a time slot, and the independent samples behind it.
type cell struct {
	covariance cmat.Matrix
	samples    float64
}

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

	cells := f.cells(s, theta)
	rotation, turned := partGaussians(cells)
	if !turned && noisy == theta.Rows && f.stations == 0 {
		return cmat.Matrix{}, nil
	}
	theta, alike = rotation.Mul(theta), make([]bool, theta.Rows)
	for i := noisy + known.Rows; i < theta.Rows; i++ {
		for j := noisy + known.Rows; j < i; j++ {
			if contrast(cells, i, j) < 2*significant {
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

// contrast returns the log-likelihood that outputs i and j gain by being apart rather than evenly mixed.
func contrast(cells []cell, i, j int) (gain float64) {
	for _, c := range cells {
		a, b := real(c.covariance.At(i, i))+silence, real(c.covariance.At(j, j))+silence
		gain += c.samples * math.Log(square(a+b)/(4*a*b))
	}
	return gain
}

// partGaussians returns the rotation that makes the cells most nearly diagonal, turning only pairs that differ beyond
// chance, and whether any do. It leaves the cells turned.
func partGaussians(cells []cell) (cmat.Matrix, bool) {
	const mostSweeps = 6
	n := cells[0].covariance.Rows
	rotation, turned := cmat.Identity(n), cmat.New(n, n)
	for sweep, moved := 0, true; moved && sweep < mostSweeps; sweep++ {
		moved = false
		for i := range n {
			for j := range i {
				worthwhile := 2.0 * significant
				if turned.At(i, j) != 0 { // once a pair is known to differ, any gain is worth having
					worthwhile = 1
				}
				if mostGain(cells, i, j) < worthwhile {
					continue
				}
				axis, gain := bestAxis(cells, i, j)
				if gain < worthwhile {
					continue
				}
				c := math.Sqrt((1 + axis[0]) / 2)
				s := complex(axis[1], axis[2]) / complex(2*c, 0)
				rotation.Turn(i, j, c, s)
				for k := range cells {
					cells[k].covariance.Turn(i, j, c, s)
					cells[k].covariance = cells[k].covariance.H()
					cells[k].covariance.Turn(i, j, c, s)
				}
				turned.Set(i, j, 1)
				moved = true
			}
		}
	}
	return rotation, turned.Norm() > 0
}

// mostGain bounds what a rotation of outputs i and j can gain, by what a rotation for each cell would: −log(1 − ρ²) for
// the correlation ρ, which is at most ρ²/(1 − ρ²).
func mostGain(cells []cell, i, j int) (gain float64) {
	for _, c := range cells {
		cross := cmat.Power(c.covariance.At(i, j))
		gain += c.samples * cross / max(real(c.covariance.At(i, i))*real(c.covariance.At(j, j))-cross, silence)
	}
	return gain
}

// stokes is a point in the unit ball that stands for a 2 × 2 covariance of unit trace, or on the sphere for a rotation.
// After the rotation u, the covariance p has the powers (1 ± p·u)/2.
type stokes [3]float64

func (p stokes) dot(u stokes) float64 { return p[0]*u[0] + p[1]*u[1] + p[2]*u[2] }

// direction returns the unit vector along ±p that is nearer to no rotation.
func (p stokes) direction() stokes {
	length := math.Copysign(math.Sqrt(p.dot(p)), p[0])
	if length == 0 {
		return stokes{1, 0, 0}
	}
	return stokes{p[0] / length, p[1] / length, p[2] / length}
}

// bestAxis returns the likeliest rotation of outputs i and j, and the log-likelihood that it gains over none.
func bestAxis(cells []cell, i, j int) (axis stokes, gain float64) {
	const inside = 1 - 1e-6 // keeps the logarithm finite
	points, clearest := make([]stokes, len(cells)), 0.0
	for k, c := range cells {
		a, b, cross := real(c.covariance.At(i, i)), real(c.covariance.At(j, j)), c.covariance.At(i, j)
		scale := inside / (a + b + silence)
		points[k] = stokes{scale * (a - b), 2 * scale * real(cross), 2 * scale * imag(cross)}
		if clarity := c.samples * points[k].dot(points[k]); clarity > clearest {
			clearest, axis = clarity, points[k]
		}
	}
	// The likelihood is convex in the axis, so the fixed point climbs it monotonically.
	axis = axis.direction()
	for range 12 {
		var gradient stokes
		for k, p := range points {
			along := p.dot(axis)
			for d := range gradient {
				gradient[d] += cells[k].samples * along / (1 - along*along) * p[d]
			}
		}
		axis = gradient.direction()
	}
	for k, p := range points {
		gain += cells[k].samples * math.Log((1-p[0]*p[0])/(1-square(p.dot(axis))))
	}
	return axis, gain
}
