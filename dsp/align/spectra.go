package align

import (
	"math"
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp"
)

// spectra is a follower and the reference, bin by bin, at unit power.
type spectra struct {
	cross        [dsp.Bins]complex128 // follower times reference*
	ours, theirs [dsp.Bins]float64    // the reference's power, and the follower's
	looks        float64              // behind each bin
}

// reach is the most frames of lag that spectra can tell.
const reach = 10

// radians returns the phase that a frame of lag makes in a bin.
func radians(bin int) float64 { return 2 * math.Pi * math.Remainder(float64(bin)/dsp.Bins, 1) }

// coherence returns the share of a bin's power that the receivers have in common, less what chance gives. It is capped,
// since a strong carrier spills over several bins and must not outvote the rest.
func (s *spectra) coherence(bin int) float64 {
	return min(max(power(s.cross[bin])/(s.ours[bin]*s.theirs[bin]+1e-30)-4/s.looks, 0), 0.98)
}

// precision returns 1/variance of a bin's phase, for one look.
func (s *spectra) precision(bin int) float64 { return 2 * s.coherence(bin) / (1 - s.coherence(bin)) }

// shift makes s what it would have been with so many frames more of lag, and the given phase taken out.
func (s *spectra) shift(frames, phase float64) {
	for bin := range s.cross {
		s.cross[bin] *= cmplx.Rect(1, radians(bin)*frames-phase)
	}
}

// add averages other in, remembering no more than the given looks.
func (s *spectra) add(other *spectra, memory float64) {
	s.looks = min(s.looks+other.looks, memory)
	share := other.looks / s.looks
	for bin := range s.cross {
		s.cross[bin] += complex(share, 0) * (other.cross[bin] - s.cross[bin])
		s.ours[bin] += share * (other.ours[bin] - s.ours[bin])
		s.theirs[bin] += share * (other.theirs[bin] - s.theirs[bin])
	}
}

// turned returns Σ v·e^(jω·frames) over the bins.
func turned(v *[dsp.Bins]complex128, frames float64) (sum complex128) {
	step, phasor := cmplx.Rect(1, 2*math.Pi*frames/dsp.Bins), cmplx.Rect(1, -math.Pi*frames)
	for k := range dsp.Bins {
		sum, phasor = sum+v[(k+dsp.Bins/2)%dsp.Bins]*phasor, phasor*step
	}
	return sum
}

// summit returns where a smooth function is highest between two lags, and how sharply it falls: its second derivative,
// negated.
func summit(from, to float64, height func(frames float64) float64) (at, sharpness float64) {
	step, best := 0.25, math.Inf(-1)
	for frames := from; frames <= to; frames += step {
		if h := height(frames); h > best {
			best, at = h, frames
		}
	}
	for range 2 {
		before, here, after := height(at-step), height(at), height(at+step)
		if sharpness = (2*here - before - after) / square(step); sharpness > 0 {
			at += min(max((after-before)/(2*step)/sharpness, -step), step)
		}
		step /= 4
	}
	return at, sharpness
}

// phaseAgainst returns the phase by which s is ahead of other.
func (s *spectra) phaseAgainst(other *spectra) float64 {
	var sum complex128
	for bin, v := range other.cross {
		sum += cmplx.Rect(other.precision(bin), cmplx.Phase(s.cross[bin]*cmplx.Conj(v)))
	}
	return cmplx.Phase(sum)
}

// against compares s with how the same stations looked before. It returns the frames of lag by which s has
// moved, the variance of that lag, and how alike the two then are, from 0 to 1.
func (s *spectra) against(before *spectra) (late, variance, likeness float64) {
	var weighted [dsp.Bins]complex128
	var total, first, second, ours, theirs float64
	for bin, v := range before.cross {
		scale := math.Sqrt(s.ours[bin]*s.theirs[bin]) + 1e-30
		if weight := before.precision(bin); weight > 0 {
			weighted[bin] = s.cross[bin] * cmplx.Rect(weight/scale/math.Sqrt(before.coherence(bin)), -cmplx.Phase(v))
			total, first, second = total+weight, first+weight*radians(bin), second+weight*square(radians(bin))
		}
		ours, theirs = ours+s.coherence(bin), theirs+before.coherence(bin)
	}
	if total == 0 {
		return 0, math.Inf(1), 0
	}
	late, _ = summit(-reach, reach, func(frames float64) float64 { return power(turned(&weighted, frames)) })
	// A station that has come adds coherence where there was none.
	likeness = min(cmplx.Abs(turned(&weighted, late))/total, 2*theirs/(ours+1e-30), 1)
	return late, 1.5 * (1/s.looks + 1/before.looks) / (second - first*first/total + 1e-9), likeness
}
