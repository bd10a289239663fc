package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// A station that fades shows again, times t, in the dimensions that the stations leave spare. This ghost passes for
// another station, and as noise it makes the combiner shun the spare antennas. So a drifting piece is fitted as the
// channel stands at its middle: y − t·K·y, with K found by regression.

// fader holds the scratch space for that.
type fader struct {
	clock  []float32
	z, out dsp.Tile
}

// ticks returns n times from −1 to 1.
func (f *fader) ticks(n int) []float32 {
	if len(f.clock) != n {
		f.clock = resize(f.clock, n)
		for t := range f.clock {
			f.clock[t] = float32(2*t+1)/float32(n) - 1
		}
	}
	return f.clock
}

// timesClock sets dst to t·z, and returns it. dst may be z.
func timesClock(dst, z dsp.Tile, clock []float32) dsp.Tile {
	for i := range z.Rows {
		vec.Product(dst.Row(i), z.Row(i), clock)
	}
	return dst
}

// ghosts returns K for the frames y, whose stations are about those of the weights W. It is empty if they leave no
// dimension spare.
func (f *fader) ghosts(y dsp.Tile, W cmat.Matrix) (K cmat.Matrix) {
	if W.Rows == 0 || W.Rows >= y.Channels() {
		return K
	}
	space := newWhite(covariance(y))
	if W.Rows >= space.rank() {
		return K
	}
	all := space.weights(completed(space.rows(W)))
	stations, spare := all.Slice(0, W.Rows), all.Slice(W.Rows, all.Rows)
	mix(&f.z, stations, y)
	moving := timesClock(f.z, f.z, f.ticks(y.Len()))
	V := whitening(covariance(moving))
	regression := correlation(mix(&f.out, spare, y), moving).MulH(V).Mul(V)
	return space.steering(spare).T().Mul(regression).Mul(stations)
}

// still takes the ghosts K out of the frames y, which are spread evenly over the piece.
func (f *fader) still(y dsp.Tile, K cmat.Matrix) {
	if K.Rows == 0 {
		return
	}
	ghosts := mix(&f.out, K, y)
	for i := range y.Rows {
		vec.AddRamp(y.Row(i), ghosts.Row(i), f.ticks(y.Len()), 0, -1)
	}
}
