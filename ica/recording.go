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

	starts []int
	staged []complex64
}

var errNotFinite = errors.New("ica: the samples hold NaN or Inf")

func newRecording[T Complex](antennas [][]T) (*recording[T], error) {
	const probes = 256
	r := &recording[T]{antennas: antennas, gain: 1}
	switch {
	case len(antennas) < 1 || len(antennas) > dsp.MaxChannels:
		return nil, fmt.Errorf("ica: %d antennas; an array has from 1 to %d, each a slice of its samples", len(antennas), dsp.MaxChannels)
	case slices.ContainsFunc(antennas, func(y []T) bool { return len(y) != r.len() }):
		return nil, errors.New("ica: the antennas differ in length")
	case r.len() <= len(antennas):
		return nil, fmt.Errorf("ica: %d samples are too few for %d antennas", r.len(), len(antennas))
	}
	peak := 0.0
	for _, y := range antennas {
		for i := 0; i < len(y); i += len(y)/probes + 1 {
			peak = max(peak, math.Abs(real(complex128(y[i]))), math.Abs(imag(complex128(y[i]))))
		}
	}
	if !finite(peak) {
		return nil, errNotFinite
	}
	_, exponent := math.Frexp(peak)
	r.gain = math.Ldexp(1, min(-exponent, 1000))
	return r, nil
}

func (r *recording[T]) len() int { return len(r.antennas[0]) }

func (r *recording[T]) format() dsp.Format { return dsp.CF32 }

func (r *recording[T]) gather(dst *dsp.Tile, c comb) dsp.Tile {
	dst.Resize(len(r.antennas), c.teeth*c.width)
	r.starts, r.staged = resize(r.starts, c.teeth), resize(r.staged, dst.Len())
	starts := r.starts
	for k := range starts {
		starts[k] = int(c.tooth(k))
	}
	for channel, y := range r.antennas {
		row, gain := r.staged[:0], r.gain
		switch y := any(y).(type) {
		case []complex64:
			for _, start := range starts {
				if c.width == 1 { // without a call, so that misses of the cache overlap
					row = append(row, y[start])
				} else {
					row = append(row, y[start:start+c.width]...)
				}
			}
		case []complex128: // which may lie beyond float32 until scaled
			for _, start := range starts {
				for _, v := range y[start : start+c.width] {
					row = append(row, complex(float32(gain*real(v)), float32(gain*imag(v))))
				}
			}
			gain = 1
		}
		values := dsp.Floats(row)
		vec.Affine(values, values, float32(gain), 0)
		dst.Select(channel, channel+1).Load(row)
	}
	return *dst
}

// apply returns W times the antennas, in their own precision.
func (r *recording[T]) apply(W cmat.Matrix) ([][]T, error) {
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
