package dsp

import (
	"math"
	"math/bits"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// FFT is the discrete Fourier transform of one size. One goroutine uses it at a time.
//
// It is Stockham's, which needs no bit reversal and reads and writes in order: passes of radix 4 from one buffer to the
// other, and a last one of radix 2 if the size asks for it.
type FFT struct {
	passes  []vec.Matrix // the twiddles of each
	scratch Tile
}

// NewFFT returns the transform of n points, which is a power of two.
func NewFFT(n int) *FFT {
	if n < 1 || n&(n-1) != 0 {
		panic("dsp: FFT size is not a power of two")
	}
	f := &FFT{}
	f.scratch.Resize(1, n)
	for ; n >= 4; n /= 4 {
		f.passes = append(f.passes, twiddles(n))
	}
	return f
}

// Len returns the number of points.
func (f *FFT) Len() int { return f.scratch.Len() }

// twiddleTables holds a table for each size that has been asked for. A transform shares those of the smaller sizes.
var twiddleTables [bits.UintSize]struct {
	sync.Once
	Tile
}

// twiddles returns e^(−2πi·kp/n) for k from 1 to 3 and p below n/4.
func twiddles(n int) vec.Matrix {
	table := &twiddleTables[bits.TrailingZeros(uint(n))]
	table.Do(func() {
		table.Resize(3, n/4)
		for k := range 3 {
			re, im := table.IQ(k)
			for p := range re {
				sin, cos := math.Sincos(-2 * math.Pi * float64((k+1)*p) / float64(n))
				re[p], im[p] = float32(cos), float32(sin)
			}
		}
	})
	return table.Matrix
}

// AddPowers transforms x in place, and adds the power of each bin, over all channels, to powers.
func (f *FFT) AddPowers(powers []float32, x Tile) {
	f.Forward(x, x)
	for row := range x.Rows {
		vec.AddProduct(powers, x.Row(row), x.Row(row))
	}
}

// Forward sets each channel of dst to Σ src[t]·e^(−2πi·kt/n), with bin k at index k. dst may be src.
func (f *FFT) Forward(dst, src Tile) { f.channels(dst, src, 0, 1) }

// Inverse undoes Forward, but for a factor of n. dst may be src.
func (f *FFT) Inverse(dst, src Tile) { f.channels(dst, src, 1, 0) }

// channels takes the given row of each channel as its real and its imaginary part. Swapped, they give the inverse.
func (f *FFT) channels(dst, src Tile, re, im int) {
	if dst.Len() != f.Len() || src.Len() != f.Len() {
		panic("dsp: tile is not of the FFT's size")
	}
	for row := 0; row < src.Rows; row += 2 {
		f.transform(vec.Complex{Re: dst.Row(row + re), Im: dst.Row(row + im)}, vec.Complex{Re: src.Row(row + re), Im: src.Row(row + im)})
	}
}

func (f *FFT) transform(dst, src vec.Complex) {
	to, other := vec.Complex{Re: f.scratch.Row(0), Im: f.scratch.Row(1)}, dst
	for _, twiddles := range f.passes {
		if twiddles.Cols == 1 { // the last pass, which can work in place
			vec.Radix4(dst, src, twiddles)
			return
		}
		vec.Radix4(to, src, twiddles)
		src, to, other = to, other, to
	}
	half := len(dst.Re) / 2
	if half == 0 {
		dst.Re[0], dst.Im[0] = src.Re[0], src.Im[0]
		return
	}
	vec.Radix2(dst.Re[:half], dst.Re[half:], src.Re, src.Re[half:])
	vec.Radix2(dst.Im[:half], dst.Im[half:], src.Im, src.Im[half:])
}
