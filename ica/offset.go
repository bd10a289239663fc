package ica

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// offset tracks the antennas' mean, the receivers' DC spikes, with a Kalman filter. It outlasts runs: a spike belongs
// to the receiver, and a short piece alone would mistake its stations' own chance mean for one. A copy made between
// pieces is independent of the original.
type offset struct {
	mean        []complex128
	uncertainty cmat.Matrix // the covariance of its error

	parts   cmat.Matrix // sums over each eighth of the piece being measured
	samples int
	mayJump bool // the piece begins a run
}

// note adds frames spread evenly over the piece being measured.
func (o *offset) note(y dsp.Tile) {
	const parts = 8
	if o.samples == 0 {
		o.parts = cmat.New(parts, y.Channels())
	}
	for k := range parts {
		cmat.AddScaled(o.parts.Row(k), complex(float64(y.Len()), 0), mean(y.Slice(k*y.Len()/parts, (k+1)*y.Len()/parts)))
	}
	o.samples += y.Len()
}

// update takes in the piece that was noted, if any, whose covariance is R.
func (o *offset) update(R cmat.Matrix) {
	if o.samples == 0 {
		return
	}
	n, parts := float64(o.samples), float64(o.parts.Rows)
	mayJump := o.mayJump
	o.samples, o.mayJump = 0, false
	seen, errors := make([]complex128, R.Rows), o.parts.Times(1/n)
	for k := range errors.Rows {
		cmat.AddScaled(seen, complex(1/parts, 0), errors.Row(k))
	}
	for k := range errors.Rows {
		cmat.AddScaled(errors.Row(k), -1, seen)
	}
	// The parts' scatter shows how unsure anything slow makes the mean, and R/n keeps so few from flattering it.
	errors = errors.T()
	noise := R.Times(1/n).Plus(1/(parts*(parts-1)), errors.MulH(errors))

	if o.mean != nil {
		o.uncertainty = o.uncertainty.Times(1 + n/runMemory)
		miss := column(seen).Plus(-1, column(o.mean))
		if !mayJump { // a spike that moved would have ended the run, so this is some station's carrier, turning slowly
			noise = noise.Plus(1.0/4, miss.MulH(miss))
		}
		V := whitening(o.uncertainty.Plus(1, noise))
		surprise := V.MulVec(miss.Data)
		if cmat.Energy(surprise) < float64(changed+2*V.Rows) {
			gain := o.uncertainty.MulH(V)
			o.mean = column(o.mean).Plus(1, gain.Mul(column(surprise))).Data
			o.uncertainty = o.uncertainty.Plus(-1, gain.MulH(gain))
			return
		}
	}
	o.mean, o.uncertainty = seen, noise
}

// column views a vector as a matrix.
func column(v []complex128) cmat.Matrix { return cmat.Matrix{Rows: len(v), Cols: 1, Data: v} }

// beyondChance is a squared number of standard errors.
const beyondChance = 12

// sure returns the mean, or zero if chance explains it.
func (o *offset) sure() []complex128 {
	if V := whitening(o.uncertainty); cmat.Energy(V.MulVec(o.mean)) < float64(beyondChance+2*V.Rows) {
		return make([]complex128, len(o.mean))
	}
	return slices.Clone(o.mean)
}

// spikes returns the part of each output's mean that is to be taken out, given its weights.
func (o *offset) spikes(W cmat.Matrix) []complex128 {
	means, variances := W.MulVec(o.mean), W.Sandwich(o.uncertainty)
	ratio := func(k int) float64 {
		return cmat.Power(means[k]) / (real(variances.At(k, k)) + math.SmallestNonzeroFloat64)
	}
	// Once one output shows a spike beyond chance, the others' means are likelier one too.
	bar := float64(beyondChance)
	if len(indices(len(means), func(k int) bool { return ratio(k) > 2*beyondChance })) > 0 {
		bar = 1
	}
	for k := range means {
		means[k] *= complex(1-square(bar/max(ratio(k), bar)), 0)
	}
	return means
}

// ownsMean reports whether the mean m of an output is its station's carrier, given the mean-free, unit-power samples z.
// A spike has nothing to do with the modulation round it. A carrier has: AM swings along it, and does not reach zero;
// keying and narrow FM are skewed along it.
func ownsMean(m complex128, notched bool, z dsp.Tile, scratch *dsp.Tile) bool {
	const strong = 1.5 // times the modulation's power
	power := cmat.Power(m)
	if power < 0.01 || notched {
		return power > strong
	}
	toward := cmplx.Rect(1, -cmplx.Phase(m))
	re, im := z.IQ(0)
	_, _, pseudo := vec.Moments(re, im)
	if power > strong && real(pseudo*toward*toward) > 0.3*float64(z.Len()) {
		return true
	}
	scratch.Resize(1, z.Len())
	vec.Power(scratch.Row(0), re, im)
	clear(scratch.Row(1))
	skew := correlation(z, *scratch).At(0, 0) * toward
	return math.Abs(real(skew)) > max(0.1, 2*math.Abs(imag(skew)))
}
