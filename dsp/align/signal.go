package align

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// firstChannel returns n frames of a receiver's first channel, standardized, and the power that it had.
func firstChannel(h *dsp.History, scratch *dsp.Tile, from int64, n int) (dsp.Tile, float64) {
	scratch.Resize(h.Layout.Channels, n)
	h.Read(*scratch, from)
	y := scratch.Select(0, 1)
	return y, standardize(y)
}

// standardize makes one channel mean-free, since DC spikes agree at any lag, and of unit power. It returns the power
// that it had.
func standardize(y dsp.Tile) (power float64) {
	n := float64(y.Len())
	for i := range y.Rows {
		vec.Affine(y.Row(i), y.Row(i), 1, float32(-vec.Sum(y.Row(i))/n))
	}
	if power = energy(y) / n; power > 1e-70 {
		scale(y, 1/math.Sqrt(power))
	}
	return power
}

func scale(y dsp.Tile, gain float64) {
	for i := range y.Rows {
		vec.Affine(y.Row(i), y.Row(i), float32(gain), 0)
	}
}

// energy returns Σ|y|² of one channel.
func energy(y dsp.Tile) float64 {
	var sums [4]float64
	vec.Gram(sums[:], y.Matrix)
	return sums[0] + sums[3]
}

// setEnergy scales one channel to an energy, unless it is silent.
func setEnergy(y dsp.Tile, to float64) { scale(y, math.Sqrt(to/(energy(y)+1e-60))) }

// spectrum sets dst to the transform of y, padded with zeros, and returns it.
func spectrum(dst *dsp.Tile, fft *dsp.FFT, y dsp.Tile) dsp.Tile {
	dst.Resize(y.Channels(), fft.Len())
	for i := range y.Rows {
		clear(dst.Row(i)[copy(dst.Row(i), y.Row(i)):])
	}
	fft.Forward(*dst, *dst)
	return *dst
}

// powers returns |y|² of one channel, in place of its real part.
func powers(y dsp.Tile) []float32 {
	re, im := y.IQ(0)
	vec.Power(re, re, im)
	return re
}

func powerAt(y dsp.Tile, channel, i int) float64 {
	re, im := y.IQ(channel)
	return square(float64(re[i])) + square(float64(im[i]))
}

// timesConjugate sets dst to a·b*, for one channel each, and returns it.
func timesConjugate(dst *dsp.Tile, a, b dsp.Tile) dsp.Tile {
	dst.Resize(1, a.Len())
	copy(dst.Row(0), b.Row(0))
	vec.Affine(dst.Row(1), b.Row(1), -1, 0)
	vec.Rotate(dst.Row(0), dst.Row(1), a.Row(0), a.Row(1))
	return *dst
}

// products returns Σ a·b*, Σ|a|² and Σ|b|² over the two channels of a tile.
func products(pair dsp.Tile) (cross complex128, a, b float64) {
	var s [16]float64
	vec.Gram(s[:], pair.Matrix)
	return complex(s[2]+s[7], s[6]-s[3]), s[0] + s[5], s[10] + s[15]
}

func power(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }

func square(x float64) float64 { return x * x }
