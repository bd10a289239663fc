package dsp

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Bins is the size of a Spectrogram's transform.
const Bins = 64

// Spectrogram takes coarse spectra of many short frames at once. The zero value is ready.
type Spectrogram struct{ frames []float32 }

// Transform cuts each channel of src into F frames of Bins samples, and sets dst to their Hann-windowed spectra, bin by
// bin: sample b·F + f is bin b of frame f. So a band is a slice of dst. White noise keeps its power.
func (s *Spectrogram) Transform(dst *Tile, src Tile) {
	count := src.Len() / Bins
	dst.Resize(src.Channels(), count*Bins)
	if cap(s.frames) < 2*Bins*count {
		s.frames = make([]float32, 2*Bins*count)
	}
	frames := vec.Dense(s.frames[:cap(s.frames)], 2*Bins, count) // a column a frame: its I, then its Q
	for channel := range src.Channels() {
		for part := range 2 {
			vec.Transpose(vec.Dense(frames.Data[part*Bins*count:], Bins, count), vec.Dense(src.Row(2*channel+part), count, Bins))
		}
		for part, dft := range windowedDFT() {
			vec.Mul(vec.Dense(dst.Row(2*channel+part), Bins, count), dft, frames, nil)
		}
	}
}

// windowedDFT returns the matrices that give a frame's spectrum's I and its Q.
var windowedDFT = sync.OnceValue(func() (dft [2]vec.Matrix) {
	for part := range dft {
		dft[part] = vec.Dense(make([]float32, Bins*2*Bins), Bins, 2*Bins)
	}
	for t := range Bins {
		hann := math.Pow(math.Sin(math.Pi*(float64(t)+0.5)/Bins), 2) / math.Sqrt(Bins*3.0/8)
		for bin := range Bins {
			w := complex64(cmplx.Rect(hann, -2*math.Pi*float64(bin*t)/Bins))
			re, im := dft[0].Row(bin), dft[1].Row(bin)
			re[t], re[Bins+t] = real(w), -imag(w)
			im[t], im[Bins+t] = imag(w), real(w)
		}
	}
	return dft
})
