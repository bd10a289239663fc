package ica

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// recording is a caller's slices, as frames to learn from.
type recording[T Complex] struct {
	antennas [][]T
	gain     float64 // a power of two that brings any scale within float32
}

var errNotFinite = errors.New("ica: the samples hold NaN or Inf")

func newRecording[T Complex](antennas [][]T) (recording[T], error) {
	const probes = 256
	r := recording[T]{antennas: antennas, gain: 1}
	switch {
	case len(antennas) < 1 || len(antennas) > dsp.MaxChannels:
		return r, fmt.Errorf("ica: %d antennas; an array has from 1 to %d, each a slice of its samples", len(antennas), dsp.MaxChannels)
	case slices.ContainsFunc(antennas, func(y []T) bool { return len(y) != r.len() }):
		return r, errors.New("ica: the antennas differ in length")
	case r.len() <= len(antennas):
		return r, fmt.Errorf("ica: %d samples are too few for %d antennas", r.len(), len(antennas))
	}
	peak := 0.0
	for _, y := range antennas {
		for i := 0; i < len(y); i += len(y)/probes + 1 {
			peak = max(peak, math.Abs(real(complex128(y[i]))), math.Abs(imag(complex128(y[i]))))
		}
	}
	if !finite(peak) {
		return r, errNotFinite
	}
	_, exponent := math.Frexp(peak)
	r.gain = math.Ldexp(1, min(-exponent, 1000))
	return r, nil
}

func (r recording[T]) len() int { return len(r.antennas[0]) }

func (r recording[T]) gather(dst *dsp.Tile, c comb) dsp.Tile {
	const batch = 256 // teeth
	var starts [batch]int
	dst.Resize(len(r.antennas), c.teeth*c.width)
	for first := 0; first < c.teeth; first += batch {
		teeth := starts[:min(batch, c.teeth-first)]
		for k := range teeth {
			teeth[k] = int(c.tooth(first + k))
		}
		for channel, y := range r.antennas {
			re, im := dst.IQ(channel)
			i := first * c.width
			for _, start := range teeth {
				for _, v := range y[start : start+c.width] {
					re[i], im[i] = float32(r.gain*real(complex128(v))), float32(r.gain*imag(complex128(v)))
					i++
				}
			}
		}
	}
	for i := range dst.Rows {
		vec.Blank(dst.Row(i), dst.Row(i), dsp.Absurd)
	}
	return *dst
}

// apply returns W times the antennas, in their own precision.
func (r recording[T]) apply(W cmat.Matrix) ([][]T, error) {
	const batch = 512 // samples, which stay in cache
	outputs := make([][]T, W.Rows)
	for k := range outputs {
		outputs[k] = make([]T, r.len())
	}
	var y, z dsp.Tile
	for from := 0; from < r.len(); from += batch {
		to, sound := min(from+batch, r.len()), true
		switch antennas := any(r.antennas).(type) {
		case [][]complex64:
			y.Resize(len(antennas), to-from)
			for i, samples := range antennas {
				y.Select(i, i+1).Load(samples[from:to])
				sound = sound && vec.CountOver(dsp.Floats(samples[from:to]), float32(math.Inf(1))) == 0
			}
			mix(&z, W, y)
			for k, output := range any(outputs).([][]complex64) {
				z.Select(k, k+1).Store(output[from:to])
			}
		case [][]complex128:
			for i, samples := range antennas {
				sum := cmplxs.Sum(samples[from:to])
				sound = sound && finite(real(sum)+imag(sum))
				for k, output := range any(outputs).([][]complex128) {
					cmplxs.AddScaled(output[from:to], W.At(k, i), samples[from:to])
				}
			}
		}
		if !sound {
			return nil, errNotFinite
		}
	}
	return outputs, nil
}
