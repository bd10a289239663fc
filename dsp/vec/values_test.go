package vec

import (
	"math"
	"slices"
	"testing"
)

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))
)

func bothWays(t *testing.T, test func(*testing.T)) {
	t.Run("chosen", test)
	plainly(func() { t.Run("plain", test) })
}

func convert[To, From any](f func([]To, []From), src []From) []To {
	dst := make([]To, len(src))
	f(dst, src)
	return dst
}

func requireEqual[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestNarrowingRoundsAndSaturates(t *testing.T) {
	src := []float32{nan, inf, -inf, 1e20, -1e20, 1, -1, 0, 0.5 / 128, 1.5 / 128, nan}
	bothWays(t, func(t *testing.T) {
		requireEqual(t, convert(NarrowU8, src), []uint8{128, 255, 0, 255, 0, 255, 0, 128, 128, 129, 128})
		requireEqual(t, convert(NarrowI8, src), []int8{0, 127, -128, 127, -128, 127, -128, 0, 0, 2, 0})
		requireEqual(t, convert(NarrowI16, src), []int16{0, 32767, -32768, 32767, -32768, 32767, -32768, 0, 128, 384, 0})
	})
}

func roundTrip[T uint8 | int8 | int16](t *testing.T, widen func([]float32, []T) int, narrow func([]T, []float32)) {
	all := make([]T, 1<<16)
	for i := range all {
		all[i] = T(i)
	}
	wide := make([]float32, len(all))
	widen(wide, all)
	requireNear(t, "round trip", numbers(convert(narrow, wide)), numbers(all), 0)
}

func TestNarrowingUndoesWidening(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		roundTrip(t, WidenU8, NarrowU8)
		roundTrip(t, WidenI8, NarrowI8)
		roundTrip(t, WidenI16, NarrowI16)
	})
}

func countsClipping[T uint8 | int8 | int16](t *testing.T, widen func([]float32, []T) int, clipped, clean []T) {
	t.Helper()
	src, want := slices.Repeat(slices.Concat(clipped, clean), 500), 0
	dst := make([]float32, len(src))
	for n, v := range src {
		if got := widen(dst[:n], src); got != want {
			t.Fatalf("%d of the first %d values of type %T are clipped, want %d", got, n, v, want)
		}
		if slices.Contains(clipped, v) {
			want++
		}
	}
}

func TestWideningCountsClipping(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		countsClipping(t, WidenU8, []uint8{0, 255}, []uint8{1, 128, 254})
		countsClipping(t, WidenI8, []int8{-128, -127, 127}, []int8{-126, 126})
		countsClipping(t, WidenI16, []int16{-32768, -32767, 32767}, []int16{-32766, 32766})
	})
}

func TestDamageIsCountedAndBlanked(t *testing.T) {
	x := []float32{nan, 1, inf, -2, 1.5, -inf, 2, -1.5, 0, nan}
	bothWays(t, func(t *testing.T) {
		if n := CountOver(x, 2); n != 6 {
			t.Errorf("counted %d, want 6", n)
		}
		blank := func(dst, src []float32) { Blank(dst, src, 2) }
		requireEqual(t, convert(blank, x), []float32{0, 1, 0, 0, 1.5, 0, 0, -1.5, 0, 0})
	})
}

func TestExpOverItsRange(t *testing.T) {
	x := []float32{-inf, inf}
	for v := float32(-90); v < 90; v += 0.0137 {
		x = append(x, v)
	}
	bothWays(t, func(t *testing.T) {
		for i, got := range convert(Exp, x) {
			if want := math.Exp(float64(min(max(x[i], -87), 87))); !(math.Abs(float64(got)/want-1) < 2e-7) {
				t.Fatalf("exp(%g) = %g, want %g", x[i], got, want)
			}
		}
		if got := convert(Exp, []float32{nan})[0]; !math.IsNaN(float64(got)) {
			t.Errorf("exp(NaN) = %g", got)
		}
	})
}

// The slopes of RadialSums are those of the functions that Radial applies: ∂/∂z = (∂/∂x − i·∂/∂y)/2.
func TestRadialSumsDescribeRadial(t *testing.T) {
	const x, y, h = 0.6, -0.5, 1.0 / 256
	bothWays(t, func(t *testing.T) {
		gram, slope := RadialSums([]float32{x}, []float32{y})
		for i := range slope {
			var c [4]float32
			c[i] = 1
			re, im := []float32{x, x + h, x - h, x, x}, []float32{y, y, y, y + h, y - h}
			skew := RadialSkew(re[:1], im[:1], c)
			Radial(re, im, c, 0)
			requireNear(t, "skew", []float64{real(skew), imag(skew)},
				numbers([]float32{(re[1] - re[2] - im[3] + im[4]) / (4 * h), (im[1] - im[2] + re[3] - re[4]) / (4 * h)}), 1e-4)
			want := []float32{(re[1] - re[2] + im[3] - im[4]) / (4 * h), re[0]*x + im[0]*y, re[0]*re[0] + im[0]*im[0]}
			requireNear(t, "slope, cross and power", []float64{slope[i], gram[0][i], gram[i][i]}, numbers(want), 1e-4)
		}
	})
}
