package dsp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
)

func noiseTile(channels, n int) (t Tile) {
	random := rand.New(rand.NewPCG(1, 2))
	t.Resize(channels, n)
	for i := range t.Data {
		t.Data[i] = random.Float32() - 0.5
	}
	return t
}

func doubles(t Tile, channel int) []complex128 {
	re, im := t.IQ(channel)
	z := make([]complex128, t.Len())
	for i := range z {
		z[i] = complex(float64(re[i]), float64(im[i]))
	}
	return z
}

func TestFFTRoundsLittle(t *testing.T) {
	for _, order := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 20} {
		n, last := 1<<order, 1-order/20 // one channel of the largest is enough
		fft, exact, src := NewFFT(n), fourier.NewCmplxFFT(n), noiseTile(last+1, n)
		check := func(name string, do func(dst, src Tile), want []complex128) {
			var apart Tile
			apart.Resize(last+1, n)
			inPlace := src
			inPlace.Data = slices.Clone(src.Data)
			do(apart, src)
			do(inPlace, inPlace)
			got := doubles(apart, last)
			if noise := 20 * math.Log10(cmplxs.Distance(got, want, 2)/cmplxs.Norm(want, 2)); !(noise < -130) {
				t.Errorf("%s of %d: rounding noise at %.1f dB", name, n, noise)
			}
			if !slices.Equal(doubles(inPlace, last), got) {
				t.Errorf("%s of %d differs in place", name, n)
			}
		}
		check("Forward", fft.Forward, exact.Coefficients(nil, doubles(src, last)))
		check("Inverse", fft.Inverse, exact.Sequence(nil, doubles(src, last)))
	}
}

func TestFFTKeepsBadValuesToTheirChannel(t *testing.T) {
	const n = 512
	fft, clean := NewFFT(n), noiseTile(2, n)
	fft.Forward(clean, clean)
	for _, bad := range []float64{1e30, math.Inf(1), math.NaN()} {
		x := noiseTile(2, n)
		x.Row(0)[7] = float32(bad)
		if fft.Forward(x, x); !slices.Equal(doubles(x, 1), doubles(clean, 1)) {
			t.Errorf("%g reached the next channel", bad)
		}
	}
}

func TestFFTDoesNotAllocate(t *testing.T) {
	fft, x := NewFFT(128), noiseTile(2, 128)
	if n := testing.AllocsPerRun(5, func() { fft.Forward(x, x); fft.Inverse(x, x) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func BenchmarkFFT(b *testing.B) {
	const channels = 2
	for _, n := range []int{32, 256, 1024, 4096, 16384, 32768, 1 << 20} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			fft, dst, src := NewFFT(n), noiseTile(channels, n), noiseTile(channels, n)
			for b.Loop() {
				fft.Forward(dst, src)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*channels*n), "ns/point")
		})
	}
}
