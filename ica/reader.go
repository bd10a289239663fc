package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// reader fetches frames to learn from, and mends them. A frame that is clipped, not finite, missing or a lone impulse
// is not a mixture of the stations, and a single one can outweigh all the others. Each is replaced by a sound one, which
// keeps both the tile's shape and its statistics.
type reader struct {
	frames
	turn          turn
	keepsImpulses bool // a caller's heavy-tailed sources are no damage

	bad             []bool
	flagged         int
	y, x, u, phasor dsp.Tile
}

// read returns the frames that c picks, in dst.
func (r *reader) read(dst *dsp.Tile, c comb) dsp.Tile {
	const mostRounds = 3 // an impulse can hide behind a larger one
	y := r.gather(dst, c)
	r.bad = resize(r.bad, y.Len())
	r.flagZeros(y)
	for range mostRounds {
		for k := range y.Channels() {
			r.flagOutliers(y.Select(k, k+1), c)
		}
		if !r.replace(y) {
			break
		}
	}
	return y
}

func (r *reader) flag(t int) {
	if r.flagged == 0 {
		clear(r.bad)
	}
	if !r.bad[t] {
		r.bad[t] = true
		r.flagged++
	}
}

// flagZeros flags runs of frames that are zero on all channels, which is how recorders fill a gap.
func (r *reader) flagZeros(y dsp.Tile) {
	const shortest = 4
	if vec.CountOver(y.Row(0), math.SmallestNonzeroFloat32) > y.Len()-shortest {
		return
	}
	isZero := func(t int) bool {
		for i := range y.Rows {
			if y.Data[i*y.Stride+t] != 0 {
				return false
			}
		}
		return true
	}
	for t := 0; t < y.Len(); t += shortest {
		if y.Data[t] != 0 || !isZero(t) {
			continue
		}
		from := t
		for from > 0 && isZero(from-1) {
			from--
		}
		for t < y.Len() && isZero(t) {
			t++
		}
		for at := from; at < t && t-from >= shortest; at++ {
			r.flag(at)
		}
	}
}

// flagOutliers flags the frames in which one channel is out of range or has an impulse.
func (r *reader) flagOutliers(y dsp.Tile, c comb) {
	const (
		hot     = 12 // times the mean power
		longest = 16 // frames in an impulse; more is a pulse of some station
	)
	re, im := y.IQ(0)
	n, limit := len(re), r.format().Limit()
	energy := vec.Energy(re) + vec.Energy(im)
	bound := min(limit, float32(math.Sqrt(hot*energy/float64(n))))
	if energy > math.SmallestNonzeroFloat32 && vec.CountOver(re, bound)+vec.CountOver(im, bound) == 0 && finite(energy) {
		return
	}

	// A channel that is out of range for the most part is no reason to drop the others' frames.
	if over := vec.CountOver(re, limit) + vec.CountOver(im, limit); over > 0 {
		for t := range re {
			if sound := max(re[t], -re[t], im[t], -im[t]) < limit; !sound && over < n/2 {
				r.flag(t)
			}
		}
		vec.Blank(re, re, dsp.Absurd)
		vec.Blank(im, im, dsp.Absurd)
	}

	power := func(t int) float64 { return square(float64(re[t])) + square(float64(im[t])) }
	energy = real(covariance(y).At(0, 0)) * float64(n)
	reach := longest / c.stride()
	for t := range re {
		if a := power(t); a*float64(n) > hot*energy {
			alone := !r.keepsImpulses && reach > 0 && reach < c.width*c.teeth/4 && power(max(t-reach, 0)) < a/16 && power(min(t+reach, n-1)) < a/16
			if alone || a > energy/8 && n >= fewestToFit {
				r.flag(t)
			}
		}
	}
}

// replace overwrites the flagged frames with the first sound ones, unless most are flagged, and reports whether it did.
func (r *reader) replace(y dsp.Tile) bool {
	flagged, sound := r.flagged, 0
	if r.flagged = 0; flagged == 0 || flagged > y.Len()/2 {
		return false
	}
	for t, bad := range r.bad {
		if !bad {
			continue
		}
		for r.bad[sound] {
			sound++
		}
		for i := range y.Rows {
			y.Data[i*y.Stride+t] = y.Data[i*y.Stride+sound]
		}
		sound++
	}
	return true
}

// quantization returns the power of the noise that rounding adds to each channel.
func (r *reader) quantization() float64 {
	if r.format() == dsp.CF32 {
		return 0
	}
	step := math.Ldexp(2, -4*r.format().Size())
	return step * step / 6
}
