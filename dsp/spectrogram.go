package dsp

import (
	"math"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Bins is the size of a Spectrogram's transform.
const Bins = radix * radix

// radix is the size of the transforms in each of a Spectrogram's two stages.
const radix = 8

// Spectrogram takes coarse spectra of many short frames at once. The zero value is ready.
type Spectrogram struct{ frames []float32 }

// Transform cuts each channel of src into F frames of Bins samples, and sets dst to their Hann-windowed spectra, bin by
// bin: sample b·F + f is bin b of frame f. So a band is a slice of dst. White noise keeps its power.
func (s *Spectrogram) Transform(dst *Tile, src Tile) {
	count := src.Len() / Bins
	dst.Resize(src.Channels(), count*Bins)
	if count == 0 {
		return
	}
	dft, size := stages(), 2*Bins*count
	s.frames = slices.Grow(s.frames[:0], 2*size)[:2*size]
	frames, halfway := s.frames[:size], s.frames[size:] // a column a frame: its I, then its Q
	every := func(data []float32, first, rows int) vec.Matrix {
		return vec.Matrix{Rows: rows, Cols: count, Stride: radix * count, Data: data[first*count:]}
	}
	for channel := range src.Channels() {
		for part := range 2 {
			vec.Transpose(vec.Dense(frames[part*Bins*count:], Bins, count), vec.Dense(src.Row(2*channel+part), count, Bins))
		}
		for k := range radix {
			vec.Mul(every(halfway, k, 2*radix), vec.Dense(dft.first[k][:], 2*radix, 2*radix), every(frames, k, 2*radix), nil)
		}
		for k := range radix {
			from := vec.Dense(halfway[2*radix*k*count:], 2*radix, count)
			for part := range 2 {
				vec.Mul(every(dst.Row(2*channel+part), k, radix), vec.Dense(dft.second[k][part][:], radix, 2*radix), from, nil)
			}
		}
	}
}

// factors are Cooley and Tukey's, as real matrices. The first, with the window, takes samples k, k + 8... to the I and Q of
// each partial sum. The second, with the twiddles, takes the partial sums k to the I, and to the Q, of bins k, k + 8...
type factors struct {
	first  [radix][4 * Bins]float32
	second [radix][2][2 * Bins]float32
}

var stages = sync.OnceValue(func() *factors {
	f := new(factors)
	set := func(re, im []float32, column int, gain float64, turns int) {
		sin, cos := math.Sincos(-2 * math.Pi * float64(turns%Bins) / Bins)
		re[column], re[radix+column] = float32(gain*cos), float32(-gain*sin)
		im[column], im[radix+column] = float32(gain*sin), float32(gain*cos)
	}
	for t := range Bins {
		k, column := t%radix, t/radix
		hann := (1 - math.Cos(2*math.Pi*(float64(t)+0.5)/Bins)) / 2 / math.Sqrt(Bins*3.0/8)
		for row := range radix {
			set(f.first[k][4*radix*row:], f.first[k][4*radix*row+2*radix:], column, hann, radix*row*column)
			set(f.second[k][0][2*radix*row:], f.second[k][1][2*radix*row:], column, 1, (radix*row+k)*column)
		}
	}
	return f
})
