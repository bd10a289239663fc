package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	// rankFloor is the share of an antenna's power that the others must leave unexplained for it to add a dimension:
	// −100 dB, under any receiver's noise and over float32 rounding.
	rankFloor = 1e-10
	// silence is the power under which an antenna is dead. Whitening a weaker one would overflow float32.
	silence = 1e-64
)

// Whitener learns, online, the transform that makes an array's channels uncorrelated and of unit power.
// The zero value is ready, and forgets nothing.
type Whitener struct {
	// Memory, unless zero, is about the number of samples after which old ones fade.
	Memory int

	covariance cmat.Matrix
	samples    float64
	pair       Pair
}

// Observe learns from a tile of mean-free samples, and returns the tile's share of all that is remembered.
func (w *Whitener) Observe(y dsp.Tile) (share float64) {
	n := float64(y.Len())
	if n == 0 {
		return 0
	}
	if w.samples == 0 {
		w.covariance = cmat.New(y.Channels(), y.Channels())
	}
	w.samples += n
	if w.Memory > 0 {
		w.samples = min(w.samples, max(n, float64(w.Memory)))
	}
	share = n / w.samples
	w.covariance = w.covariance.Times(1-share).Plus(share, w.pair.covariance(y))
	return share
}

// Covariance returns R = E[y·yᴴ].
func (w *Whitener) Covariance() cmat.Matrix { return w.covariance }

// Matrix returns V with V·R·Vᴴ = 1. It has a row for each dimension that the samples span, so dead and repeated
// channels add none, and it does not favour channels of high gain.
func (w *Whitener) Matrix() cmat.Matrix { return whitening(w.covariance) }

func whitening(R cmat.Matrix) cmat.Matrix {
	loudest := 0.0
	for i := range R.Rows {
		loudest = max(loudest, real(R.At(i, i)))
	}
	for i := range R.Rows {
		// A weight that lifted a channel by more than 140 dB could overflow on its next stray sample.
		if real(R.At(i, i)) < max(silence, 1e-14*loudest) {
			R = R.Clone()
			clear(R.Row(i))
		}
	}
	return cmat.InverseRoot(R, rankFloor)
}

// white is a covariance with its whitening, and carries rows of weights between antenna space (w, with z = w·y) and
// white space (θ, with z = θ·x and x = V·y).
type white struct {
	R, V cmat.Matrix
}

func newWhite(R cmat.Matrix) white { return white{R: R, V: whitening(R)} }

// rank returns the number of dimensions.
func (s white) rank() int { return s.V.Rows }

// rows returns the rows Θ of unit output power that give the same outputs as the weights W.
func (s white) rows(W cmat.Matrix) cmat.Matrix { return W.Mul(s.R).MulH(s.V).UnitRows() }

// weights returns the weights W that give the same outputs as the rows theta.
func (s white) weights(theta cmat.Matrix) cmat.Matrix { return theta.Mul(s.V) }

// steering returns, a row for each output of unit power, how the antennas hear it: h = R·wᴴ.
func (s white) steering(W cmat.Matrix) cmat.Matrix { return s.R.MulH(W).T() }
