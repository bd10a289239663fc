package align

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/unmix-sdr/unmix/dsp"
)

// late returns the lag that is left, and its variance. A lag tilts the phase across the band, but so do the stations'
// own phases where their spectra differ, by up to several frames: the peak of the correlation will not do.
func (s *spectra) late() (frames, variance float64) {
	best := bestFit(s.crossFromPowers())
	if converse := bestFit(s.powersFromCross()); converse.excess < best.excess/2 { // it is the likelier to fit by chance
		best = converse
	}
	if frames, variance = s.bySlope(); variance <= best.variance {
		return frames, variance
	}
	return best.frames, best.variance
}

// bySlope takes the lag from the slope of the phase between nearby bins, so that the bins that one station has to itself
// decide.
func (s *spectra) bySlope() (frames, variance float64) {
	const (
		apart     = 3 // bins: past the window's main lobe
		perRadian = dsp.Bins / (2 * math.Pi * apart)
		uncancel  = 0.25 // share of the slopes' scatter that is taken for bias
	)
	var slopes [dsp.Bins]complex128
	var sum complex128
	for bin := range dsp.Bins {
		next := (bin + apart) % dsp.Bins
		if radians(next) > radians(bin) && s.precision(bin) > 0 && s.precision(next) > 0 {
			slopes[bin] = cmplx.Rect(1/(1/s.precision(bin)+1/s.precision(next)), cmplx.Phase(s.cross[next]*cmplx.Conj(s.cross[bin])))
			sum += slopes[bin]
		}
	}
	total, scatter := 1e-9, 0.0
	for _, slope := range slopes {
		total += cmplx.Abs(slope)
		scatter += cmplx.Abs(slope) * square(cmplx.Phase(slope*cmplx.Conj(sum)))
	}
	return -cmplx.Phase(sum) * perRadian, square(perRadian) * (1/s.looks + uncancel*scatter) / total
}

// fit is the lag at which a model suits the spectra best.
type fit struct {
	frames, variance float64
	excess           float64 // its χ² for each degree of freedom, from 1
}

// bestFit minimizes a χ² with a complex degree of freedom for each bin. The variance grows with how badly it fits.
func bestFit(misfit func(frames float64) float64) fit {
	frames, sharpness := summit(-reach, reach, func(frames float64) float64 { return -misfit(frames) })
	if !(sharpness > 0) {
		return fit{0, math.Inf(1), math.Inf(1)}
	}
	// The power spectra's own noise can raise the misfit tenfold; more is a third station.
	excess := max(misfit(frames)/dsp.Bins, 1)
	return fit{frames, excess * square(max(excess/10, 1)) / sharpness, excess}
}

// weighted returns the cross-spectrum in its standard errors, and in the same weights the noise's flat spectrum and the
// two power spectra. The first is of unit length, and the others are orthogonal to it.
func (s *spectra) weighted() (cross [dsp.Bins]complex128, powers [3][dsp.Bins]float64) {
	for bin, v := range s.cross {
		weight := math.Sqrt(s.looks / (s.ours[bin]*s.theirs[bin]*(1-s.coherence(bin)) + 1e-30))
		powers[0][bin], powers[1][bin], powers[2][bin] = weight, weight*s.ours[bin], weight*s.theirs[bin]
		cross[bin] = v * complex(weight, 0)
	}
	normalize(&powers[0])
	takeOut(&powers[1], &powers[0])
	takeOut(&powers[2], &powers[0])
	return cross, powers
}

// crossFromPowers is the misfit of up to two stations. At the true lag their cross-spectrum is a fixed blend of the two
// power spectra and the noise's.
func (s *spectra) crossFromPowers() func(frames float64) float64 {
	cross, basis := s.weighted()
	normalize(&basis[1])
	takeOut(&basis[2], &basis[1])
	normalize(&basis[2])
	total, flat, first, second := energyOf(&cross), times(&cross, &basis[0]), times(&cross, &basis[1]), times(&cross, &basis[2])
	return func(frames float64) float64 {
		return total - power(turned(flat, frames)) - power(turned(first, frames)) - power(turned(second, frames))
	}
}

// powersFromCross is the converse, for receivers that hear the two stations in the same ratio and so have spectra of one
// shape. Each is then Re(γ*·cross) plus the noise's, for a fixed γ.
func (s *spectra) powersFromCross() func(frames float64) float64 {
	cross, powers := s.weighted()
	squares := cross
	for bin, v := range cross {
		squares[bin] *= v
	}
	total, flat := energyOf(&cross), times(&cross, &powers[0])
	along := [...]*[dsp.Bins]complex128{times(&cross, &powers[1]), times(&cross, &powers[2])}
	return func(frames float64) (misfit float64) {
		mean := turned(flat, frames)
		spread, skew := total-power(mean), turned(&squares, 2*frames)-mean*mean
		for k, products := range along {
			b := turned(products, frames)
			gamma := (complex(spread, 0)*b - skew*cmplx.Conj(b)) * complex(2/(square(spread)-power(skew)+1e-30), 0)
			misfit += 2 * (floats.Dot(powers[k+1][:], powers[k+1][:]) - real(cmplx.Conj(gamma)*b)) / (1 + power(gamma))
		}
		return misfit
	}
}

func normalize(v *[dsp.Bins]float64) { floats.Scale(1/(floats.Norm(v[:], 2)+1e-30), v[:]) }

// takeOut makes v orthogonal to a unit vector.
func takeOut(v, unit *[dsp.Bins]float64) { floats.AddScaled(v[:], -floats.Dot(v[:], unit[:]), unit[:]) }

func energyOf(v *[dsp.Bins]complex128) float64 { return square(cmplxs.Norm(v[:], 2)) }

func times(v *[dsp.Bins]complex128, weights *[dsp.Bins]float64) *[dsp.Bins]complex128 {
	product := *v
	for bin, weight := range weights {
		product[bin] *= complex(weight, 0)
	}
	return &product
}
