package ica

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Receivers' noises are independent of each other, at whatever gain. All that is known of their powers follows from that.

// noiseBound returns, for each antenna, the power that the others cannot explain: 1/(R⁻¹)ᵢᵢ, which bounds its own noise
// from above. It is 0 for an antenna that adds no dimension.
func (s white) noiseBound() []float64 {
	bound, columns := make([]float64, s.V.Cols), s.V.H()
	for i := range bound {
		if e := cmat.Energy(columns.Row(i)); e > 0 {
			bound[i] = 1 / e
		}
	}
	return bound
}

// noiseUnder returns each antenna's noise power, given orthonormal rows that hold nothing else: an antenna hears such an
// output in proportion to its noise times its weight, h = D·wᴴ.
func (s white) noiseUnder(rows cmat.Matrix) []float64 {
	W, powers := s.weights(rows), s.noiseBound()
	heard, weighted := s.steering(W).T(), W.T()
	for i := range powers {
		if weight := cmat.Energy(weighted.Row(i)); weight > 0 {
			powers[i] = min(powers[i], math.Sqrt(cmat.Energy(heard.Row(i)))/math.Sqrt(weight))
		}
	}
	return powers
}

// ofNoise returns the covariance in white space of independent noises with the given powers.
func (s white) ofNoise(powers []float64) cmat.Matrix {
	scaled := s.V.Clone()
	for i := range scaled.Data {
		scaled.Data[i] *= complex(math.Sqrt(powers[i%scaled.Cols]), 0)
	}
	return scaled.MulH(scaled)
}

// byNoise turns orthonormal rows to the axes of a noise covariance. It returns them noisiest first, with their shares
// of noise.
func byNoise(rows, noise cmat.Matrix) (cmat.Matrix, []float64) {
	shares, axes := cmat.Eigen(rows.Sandwich(noise))
	return axes.Mul(rows), shares
}

// factorOut turns orthonormal rows so that the first ones, as many as given, hold noise alone. It is factor analysis.
// With few antennas many noise powers fit as well, and it keeps to those nearest to equal.
func (s white) factorOut(rows cmat.Matrix, noisy int) cmat.Matrix {
	const steps, likelyWithin = 8, 10
	powers := s.noiseBound()
	least := slices.Min(slices.DeleteFunc(slices.Clone(powers), func(p float64) bool { return p == 0 }))
	for i, bound := range powers {
		powers[i] = min(bound, max(least, bound/likelyWithin/likelyWithin))
	}
	for range steps {
		rows, _ = byNoise(rows, s.ofNoise(powers))
		powers = s.noiseUnder(rows.Slice(0, noisy))
	}
	return rows
}
