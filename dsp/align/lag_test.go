package align

import (
	"math"
	"math/cmplx"
	"testing"
)

func TestTheLagOfTwoStationsAtAnyRatio(t *testing.T) {
	const lag, noise = 0.45, 0.01
	for _, ratio := range []float64{1, 0.3, 5} { // of the second station's power on the two receivers
		s := spectra{looks: 256}
		for bin := range s.cross {
			wide, narrow := math.Exp(-square(square(radians(bin)))), 3*math.Exp(-square(radians(bin)-0.2)/0.1)
			s.ours[bin], s.theirs[bin] = wide+narrow+noise, wide+ratio*narrow+noise
			s.theirs[bin] *= 1 + 0.01*math.Sin(float64(bin*bin)) // as if measured
			s.cross[bin] = (complex(wide, 0) + cmplx.Rect(math.Sqrt(ratio)*narrow, 2.3)) * cmplx.Rect(1, -radians(bin)*lag)
		}
		if frames, variance := s.late(); math.Abs(frames-lag) > 0.01 || variance > square(0.05) {
			t.Errorf("at a ratio of %g, the lag is %.3f ± %.3f", ratio, frames, math.Sqrt(variance))
		}
	}
}
