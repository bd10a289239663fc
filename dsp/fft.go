package dsp

import "gonum.org/v1/gonum/dsp/fourier"

// FFT is the discrete Fourier transform of one size. One goroutine uses it at a time.
type FFT struct {
	plan   *fourier.CmplxFFT
	values []complex128
}

// NewFFT returns the transform of n points, which is a power of two.
func NewFFT(n int) *FFT { return &FFT{fourier.NewCmplxFFT(n), make([]complex128, n)} }

// Forward sets each channel of dst to Σ src[t]·e^(−2πi·kt/n), with bin k at index k. dst may be src.
func (f *FFT) Forward(dst, src Tile) { f.transform(dst, src, f.plan.Coefficients) }

// Inverse undoes Forward, but for a factor of n. dst may be src.
func (f *FFT) Inverse(dst, src Tile) { f.transform(dst, src, f.plan.Sequence) }

func (f *FFT) transform(dst, src Tile, do func(dst, src []complex128) []complex128) {
	for channel := range src.Channels() {
		re, im := src.IQ(channel)
		for i := range f.values {
			f.values[i] = complex(float64(re[i]), float64(im[i]))
		}
		re, im = dst.IQ(channel)
		for i, v := range do(f.values, f.values) {
			re[i], im[i] = float32(real(v)), float32(imag(v))
		}
	}
}
