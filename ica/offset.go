package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// offset tracks the antennas' mean, the receivers' DC spikes, with a Kalman filter. It outlasts runs: a spike belongs
// to the receiver, and a short piece alone would mistake its stations' own chance mean for one.
type offset struct {
	mean        []complex128
	uncertainty cmat.Matrix // the covariance of its error

	// The last tile's mean, and how much its parts disagree about it.
	seen    []complex128
	scatter cmat.Matrix
	samples int
}

// note measures a tile, before it is centred.
func (o *offset) note(y dsp.Tile) {
	const parts = 8
	o.seen, o.samples = mean(y), y.Len()
	errors := cmat.New(parts, y.Channels())
	for k := range parts {
		copy(errors.Row(k), mean(y.Slice(k*y.Len()/parts, (k+1)*y.Len()/parts)))
		cmat.AddScaled(errors.Row(k), -1, o.seen)
	}
	errors = errors.T()
	o.scatter = errors.MulH(errors).Times(1.0 / (parts * (parts - 1)))
}

// update takes in the tile last noted, whose covariance is about R.
func (o *offset) update(R cmat.Matrix) {
	noise := o.scatter.Plus(1/float64(o.samples), R)
	if o.mean != nil {
		o.uncertainty = o.uncertainty.Times(1 + float64(o.samples)/runMemory)
		V := whitening(o.uncertainty.Plus(1, noise))
		cmat.AddScaled(o.seen, -1, o.mean)
		if surprise := V.MulVec(o.seen); cmat.Energy(surprise) < float64(changed+2*V.Rows) {
			gain := o.uncertainty.MulH(V)
			cmat.AddScaled(o.mean, 1, gain.MulVec(surprise))
			o.uncertainty = o.uncertainty.Plus(-1, gain.MulH(gain))
			return
		}
		cmat.AddScaled(o.seen, 1, o.mean)
	}
	o.mean, o.uncertainty = o.seen, noise
}

// under returns the mean of the output with weights w, shrunk to zero where chance explains it.
func (o *offset) under(w []complex128) complex128 {
	const sure = 6 // variances
	m, variance := cmat.DotU(w, o.mean), real(cmat.FromRows(w).Sandwich(o.uncertainty).At(0, 0))
	if cmat.Power(m) <= sure*variance {
		return 0
	}
	return m * complex(1-square(sure*variance/cmat.Power(m)), 0)
}
