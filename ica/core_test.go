package ica

import (
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

func TestTheCoreLeavesASaddle(t *testing.T) {
	// With the stations swapped halfway, their sum and difference are exactly a stationary point.
	sources := pair(1, 2000).Sources
	var y dsp.Tile
	y.Resize(2, 2*len(sources[0]))
	for k := range sources {
		y.Select(k, k+1).Load(slices.Concat(sources[k], sources[1-k]))
	}
	s := sample{white: newWhite(covariance(y))}
	mix(&s.x, s.V, y)

	W := s.weights(new(fitter).separate(&s, cmat.FromRows([]complex128{1, 1}, []complex128{1, -1})))
	if leak := cmat.Power(W.At(0, 0) * W.At(0, 1)); leak > 0.001 {
		t.Errorf("the first output has the weights %v", W.Row(0))
	}
}
