package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// cell is the covariance of some outputs within a band or a time slot, and the independent samples behind it.
type cell struct {
	covariance cmat.Matrix
	samples    float64
}

// survey is the cells of some outputs, and the bound on the noise in each.
type survey struct {
	cells []cell
	noise cmat.Matrix
}

// worth returns the samples that a cell counts for in telling outputs i and j apart. Where two stations are both absent,
// as outside their band, their outputs share noise, which says nothing of how they are mixed.
func (s *survey) worth(c cell, i, j int) float64 {
	first, second := real(s.noise.At(i, i)), real(s.noise.At(j, j))
	if max(first, second) >= loud {
		return c.samples
	}
	return c.samples * square(max(1-(first+second)/(real(c.covariance.At(i, i)+c.covariance.At(j, j))+silence), 0))
}

// contrast returns the log-likelihood that outputs i and j gain by being apart rather than evenly mixed.
func (s *survey) contrast(i, j int) (gain float64) {
	for _, c := range s.cells {
		a, b := real(c.covariance.At(i, i))+silence, real(c.covariance.At(j, j))+silence
		gain += s.worth(c, i, j) * math.Log(square(a+b)/(4*a*b))
	}
	return gain
}

// diagonalize returns the rotation that makes the cells most nearly diagonal, turning only pairs that differ beyond
// chance, and whether any do. It leaves the cells turned.
func (s *survey) diagonalize() (cmat.Matrix, bool) {
	const mostSweeps = 6
	n := s.noise.Rows
	rotation, turned := cmat.Identity(n), cmat.New(n, n)
	for sweep, moved := 0, true; moved && sweep < mostSweeps; sweep++ {
		moved = false
		for i := range n {
			for j := range i {
				worthwhile := 2.0 * significant
				if turned.At(i, j) != 0 { // once a pair is known to differ, any gain is worth having
					worthwhile = 1
				}
				if s.mostGain(i, j) < worthwhile {
					continue
				}
				axis, gain := s.bestAxis(i, j)
				if gain < worthwhile {
					continue
				}
				cos := math.Sqrt((1 + axis[0]) / 2)
				sin := complex(axis[1], axis[2]) / complex(2*cos, 0)
				rotation.Turn(i, j, cos, sin)
				turn := func(covariance cmat.Matrix) cmat.Matrix {
					covariance.Turn(i, j, cos, sin)
					covariance = covariance.H()
					covariance.Turn(i, j, cos, sin)
					return covariance
				}
				for k, c := range s.cells {
					s.cells[k].covariance = turn(c.covariance)
				}
				s.noise = turn(s.noise)
				turned.Set(i, j, 1)
				moved = true
			}
		}
	}
	return rotation, turned.Norm() > 0
}

// mostGain bounds what a rotation of outputs i and j can gain, by what a rotation for each cell would: −log(1 − ρ²) for
// the correlation ρ, which is at most ρ²/(1 − ρ²).
func (s *survey) mostGain(i, j int) (gain float64) {
	for _, c := range s.cells {
		cross := cmat.Power(c.covariance.At(i, j))
		gain += s.worth(c, i, j) * cross / max(real(c.covariance.At(i, i))*real(c.covariance.At(j, j))-cross, silence)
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
func (s *survey) bestAxis(i, j int) (axis stokes, gain float64) {
	const inside = 1 - 1e-6 // keeps the logarithm finite
	points, samples, clearest := make([]stokes, len(s.cells)), make([]float64, len(s.cells)), 0.0
	for k, c := range s.cells {
		a, b, cross := real(c.covariance.At(i, i)), real(c.covariance.At(j, j)), c.covariance.At(i, j)
		scale := inside / (a + b + silence)
		points[k] = stokes{scale * (a - b), 2 * scale * real(cross), 2 * scale * imag(cross)}
		samples[k] = s.worth(c, i, j)
		if clarity := samples[k] * points[k].dot(points[k]); clarity > clearest {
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
				gradient[d] += samples[k] * along / (1 - along*along) * p[d]
			}
		}
		axis = gradient.direction()
	}
	for k, p := range points {
		gain += samples[k] * math.Log((1-p[0]*p[0])/(1-square(p.dot(axis))))
	}
	return axis, gain
}
