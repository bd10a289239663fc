package dsp

import (
	"math"
	"math/cmplx"
	"testing"
)

func TestSpectrogramPutsAToneInItsBinAndKeepsItsPower(t *testing.T) {
	const frames, bin = 5, 50
	tone := make([]complex64, frames*Bins)
	for i := range tone {
		tone[i] = complex64(cmplx.Rect(2, 2*math.Pi*bin*float64(i)/Bins))
	}
	var src, dst Tile
	src.Resize(1, len(tone))
	src.Load(tone)
	new(Spectrogram).Transform(&dst, src)

	var near, total float64
	re, im := dst.IQ(0)
	for i := range re {
		power := float64(re[i]*re[i]+im[i]*im[i]) / float64(len(re))
		if total += power; i/frames >= bin-1 && i/frames <= bin+1 {
			near += power
		}
	}
	if math.Abs(total-4) > 1e-3 || near < 0.9999*total {
		t.Errorf("power %g, of which %g within a bin of the tone; want 4", total, near)
	}
}
