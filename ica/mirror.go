package ica

import (
	"math"
	"math/bits"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Seen from their midpoint, two carriers are e^(jωt) and e^(−jωt). Their sum and difference are a cosine and a sine, which
// pass for two real-valued stations on one carrier, and which kurtosis prefers to the true ones. So frames are never
// turned to such a midpoint, and if the receiver is tuned to it they are turned astray.

// astray is a turn in cycles a frame. Any would do that is not a round number.
const astray = 0.0381966

// avoidMirror corrects the turn for a span.
func (r *reader) avoidMirror(span stretch) {
	t, nearRest := &r.turn, false
	if t.on && r.mirrored(span, t.frequency) {
		t.on, t.notched, nearRest = false, false, math.Abs(t.frequency)*notchLength < 1
	}
	if !t.on && (nearRest || r.mirroredAtRest(span)) {
		t.on, t.frequency = true, astray
	}
}

// mirroredAtRest reports whether the receiver is tuned midway between two carriers.
func (r *reader) mirroredAtRest(span stretch) bool {
	const least = 0.15 // the product of the carriers' shares of their stations' power
	y, V := r.readWhite(span.thin(span.len()/notchLength, 1, 0))
	return V.Rows > 1 && twinned(r.pseudoCovariance(mix(&r.x, V, y)), y.Len(), least) && r.mirrored(span, 0)
}

// mirrored reports whether a span has two carriers that lie evenly on either side of a frequency.
func (r *reader) mirrored(span stretch, frequency float64) bool {
	n := min(1<<(bits.Len(uint(span.len()))-1), 2*mostToFit)
	c := span.middle(n).whole()
	y, V := r.readWhite(c)
	if V.Rows < 2 {
		return false
	}
	r.tune(turn{frequency: frequency}, mix(&r.x, V, y), c)
	shares := lineShares(r.x)
	for bin := 2; bin < n/2-1; bin++ { // closer carriers are twins
		// The sidebands of a tone are such lines too, but come from one direction.
		if min(shares[bin], shares[n-bin]) > leastCarrier/2 && cmat.Power(cmat.Dot(direction(r.x, bin), direction(r.x, n-bin))) < 0.5 {
			return true
		}
	}
	return false
}

// hasLine reports whether white channels may hold a carrier. It spoils them.
func hasLine(x dsp.Tile) bool {
	const chance = 8 // times the mean of a bin
	return slices.Max(lineShares(x)) > leastCarrier/4+chance*float32(x.Channels())/float32(x.Len())
}

// lineShares transforms white channels, in place, and returns the share of one's power that lies in each bin. A line
// between two bins gives each under half.
func lineShares(x dsp.Tile) []float32 {
	shares := make([]float32, x.Len())
	dsp.NewFFT(x.Len()).AddPowers(shares, x)
	vec.Affine(shares, shares, float32(1/square(float64(x.Len()))), 0)
	return shares
}

// direction returns one frame of x, at unit length.
func direction(x dsp.Tile, frame int) []complex128 {
	v := make([]complex128, x.Channels())
	for k := range v {
		re, im := x.IQ(k)
		v[k] = complex128(complex(re[frame], im[frame]))
	}
	cmat.Normalize(v)
	return v
}
