package ica

import (
	"math"
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// MaxIndex is the most that a stability index or a condition number is reported as. Either can be infinite in theory.
const MaxIndex = 1000

// Stability is the shape of J = E|G|² around a separated source, after Novey and Adalı, section 3. Every field is finite.
type Stability struct {
	Value float64    // J
	Gamma float64    // γ, the curvature towards a circular source
	Beta  complex128 `json:"-"` // β, by which another source's E s² adds to that in one direction and takes from it in the other
	Index float64    // I_S = |γ/β| (7), the noncircularity of other sources that the extremum withstands

	PhaseSlope     float64 // ∂J/∂θ, which is zero at an extremum
	PhaseCurvature float64 // ∂²J/∂θ², the left side of (22) less its right side

	// Singular is the share of the samples that lie close to a singularity or branch cut of G. The analysis assumes
	// that G is smooth, so beyond a percent or so it does not describe J. It is 0 for a G from NewNonlinearity.
	Singular float64
}

// Extremum is the verdict of a stability condition on E|G|².
type Extremum int

// The verdicts. Each is the Sign of the CMN that converges there.
const (
	Trough  Extremum = -1 // a minimum
	Neither Extremum = 0  // a saddle, or flat to second order
	Peak    Extremum = 1  // a maximum
)

func (e Extremum) String() string {
	return map[Extremum]string{Trough: "minimum", Neither: "neither", Peak: "maximum"}[e]
}

// StabilityOf analyses G at a source, given its samples at any scale and the phase θ by which G sees it turned back.
func StabilityOf[T Complex](G Nonlinearity, samples []T, phase float64) Stability {
	if (CMN{G: G, Phase: phase}).check() != nil {
		return Stability{}
	}
	return G.stability(standardized(samples), phase)
}

func (a *analytic) stability(source vec.Complex, phase float64) (s Stability) {
	const near = 0.1 // to a singularity
	w, share := borrowWorkspace(), 1/float64(max(len(source.Re), 1))
	defer workspaces.Put(w)
	for batch := range inBatches(source.Re, source.Im) {
		n := len(batch.Re)
		inputs, values, slopes := w.input.first(n), w.value.first(n), w.slope.first(n)
		copy(inputs.Re, batch.Re)
		copy(inputs.Im, batch.Im)
		w.spin(inputs.Re, inputs.Im, 1, -phase)
		a.apply(values, slopes, inputs)
		for i := range n {
			z, G, g := inputs.At(i), values.At(i), slopes.At(i)
			t := float64(a.knee) / max(cmat.Power(G), float64(a.knee)) // as vec.Intensity levels a pole off
			weight := share * t * t
			radial, skew := cmplx.Conj(G)*g*z, cmplx.Conj(G)*a.second(z, G, g) // −λ₀ of (18), and β
			s.Value += share * cmat.Power(G) * t * (2 - t)
			s.Gamma += weight * (cmat.Power(g) - real(radial))
			s.Beta += complex(weight, 0) * skew
			s.PhaseSlope += weight * 2 * imag(radial)
			s.PhaseCurvature += weight * 2 * (cmat.Power(g*z) - real(radial) - real(skew*z*z))
			if a.clearance != nil && a.clearance(z) < near {
				s.Singular += share
			}
		}
	}
	s.Index = boundedRatio(math.Abs(s.Gamma), cmplx.Abs(s.Beta))
	return s
}

func boundedRatio(x, y float64) float64 {
	if x == 0 {
		return 0
	}
	return min(x/y, MaxIndex)
}

// Against is the condition (5): what the source is in the direction of another, whose |E s²| is given.
func (s Stability) Against(noncircularity float64) Extremum {
	return extremumOf(s.Gamma, math.Abs(noncircularity)*cmplx.Abs(s.Beta))
}

// AlongPhase is the condition (22): what the source is as its own phase turns.
func (s Stability) AlongPhase() Extremum { return extremumOf(s.PhaseCurvature, 0) }

// extremumOf judges the two curvatures mean ± spread.
func extremumOf(mean, spread float64) Extremum {
	const flat = 1e-5 // the rounding of float32
	switch {
	case mean-spread > flat:
		return Trough
	case mean+spread < -flat:
		return Peak
	}
	return Neither
}

// ConditionNumber is κ of (8), the greater curvature over the lesser in the direction of another source, whose |E s²|
// is given. It takes |γ|, so that it holds for a maximum too, and is MaxIndex where there is no extremum.
func (s Stability) ConditionNumber(noncircularity float64) float64 {
	if s.Against(noncircularity) == Neither {
		return MaxIndex
	}
	spread := math.Abs(noncircularity) * cmplx.Abs(s.Beta)
	return boundedRatio(math.Abs(s.Gamma)+spread, math.Abs(s.Gamma)-spread)
}
