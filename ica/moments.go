package ica

import (
	"math"
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// standardized returns the samples with zero mean and unit power, or zeros if they are constant. Those that are not
// finite are left out.
func standardized[T complex64 | complex128](samples []T) vec.Complex {
	var peak float64
	kept := make([]complex128, 0, len(samples))
	for _, sample := range samples {
		if v := complex128(sample); !cmplx.IsNaN(v) && !cmplx.IsInf(v) {
			kept, peak = append(kept, v), max(peak, math.Abs(real(v)), math.Abs(imag(v)))
		}
	}
	s := vec.Complex{Re: make([]float32, len(kept)), Im: make([]float32, len(kept))}
	var sum complex128
	for i, v := range kept {
		kept[i] = complex(real(v)/peak, imag(v)/peak) // so that no square overflows
		sum += kept[i]
	}
	n, power := float64(len(kept)), 0.0
	for i := range kept {
		kept[i] -= sum / complex(n, 0)
		power += cmat.Power(kept[i]) / n
	}
	const rounding = 1e-20 // the power that the mean's error leaves of a constant
	if power > rounding {
		gain := complex(1/math.Sqrt(power), 0)
		for i, v := range kept {
			s.Set(i, gain*v)
		}
	}
	return s
}

// KurtosisOf returns E|s|⁴ − 2 − |E s²|² of the samples, at zero mean and unit power: −2 for BPSK, −1 for QPSK and 0
// for Gaussian noise or silence.
func KurtosisOf[T complex64 | complex128](samples []T) float64 {
	s := standardized(samples)
	if len(s.Re) == 0 {
		return 0
	}
	kurtosis, _, _ := cumulant(s.Re, s.Im)
	return kurtosis
}

// Noncircularity returns |E s²| of the samples, at zero mean and unit power: 0 for QPSK and 1 for BPSK.
func Noncircularity[T complex64 | complex128](samples []T) float64 {
	return noncircularityOf(standardized(samples))
}

func noncircularityOf(s vec.Complex) float64 {
	_, _, pseudo := vec.Moments(s.Re, s.Im)
	return min(cmplx.Abs(pseudo)/float64(max(len(s.Re), 1)), 1)
}

// ExtremaPhases returns the phases θ at which E|G(e^(−jθ)·s)|² has its extrema, to the leading order in the series of
// an odd G: Novey and Adalı (4), without the minus sign printed there. They are a quarter turn apart. The first lies
// within ±π/2, and lays the long axis of the samples along the real axis.
func ExtremaPhases[T complex64 | complex128](samples []T) (phases [4]float64) {
	twofold, _ := symmetryAxes(standardized(samples))
	for n := range phases {
		phases[n] = twofold + float64(n)*math.Pi/2
	}
	return phases
}

// symmetryAxes returns the phases of E s³s*, halved, and of E s⁴, quartered. The second is for a square constellation,
// whose E s³s* is zero.
func symmetryAxes(s vec.Complex) (twofold, fourfold float64) {
	var two, four complex128
	for i := range s.Re {
		v := s.At(i)
		two, four = two+v*v*v*cmplx.Conj(v), four+v*v*v*v
	}
	return cmplx.Phase(two) / 2, cmplx.Phase(four) / 4
}
