package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// eachShape calls test with every pair of small sizes, and with a sample of large ones.
func eachShape(small int, test func(m, n int)) {
	for m := range small {
		for n := range small {
			test(m, n)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		test(random.IntN(70), random.IntN(70))
	}
	test(64, 64)
}

func (m Matrix) part(row, col, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[row*m.Stride+col:]}
}

func TestMulMatchesItsTwin(t *testing.T) {
	eachShape(18, func(rows, cols int) {
		depth, pad := (5*rows+3*cols)%14, (rows+cols)%3
		matchTwin(t, fmt.Sprintf("%d × %d × %d", rows, depth, cols), 5e-6, func(a *arena) []float64 {
			var bias []float32
			if a.place != atStart {
				bias = a.floats(cols)
			}
			dst := a.matrix(rows, cols, pad)
			Mul(dst, a.matrix(rows, depth, pad), a.matrix(depth, cols, 2*pad), bias)
			return numbers(dst.Data)
		})
	})
}

func TestMulGivesTheSameBitsWithoutAVX512(t *testing.T) {
	if !broad {
		t.Skip("no AVX-512")
	}
	defer func() { broad = true }()
	eachShape(33, func(rows, cols int) {
		inArena(t, amidGuards, func(a *arena) {
			depth := cols % 14
			x, y, bias := a.matrix(rows, depth, 0), a.matrix(depth, cols, 0), a.floats(cols)
			var products [2]Matrix
			for i := range products {
				products[i], broad = a.matrix(rows, cols, 0), i == 0
				Mul(products[i], x, y, bias)
			}
			requireNear(t, fmt.Sprintf("%d × %d × %d", rows, depth, cols), numbers(products[0].Data), numbers(products[1].Data), 0)
		})
	})
}

func TestMulDoesNotDependOnTheCut(t *testing.T) {
	const rows, depth, cols = 27, 11, 79
	inArena(t, amidGuards, func(a *arena) {
		x, y, bias := a.matrix(rows, depth, 0), a.matrix(depth, cols, 0), a.floats(cols)
		whole := a.matrix(rows, cols, 0)
		Mul(whole, x, y, bias)
		for _, height := range []int{1, 2, 9, rows} {
			for _, width := range []int{1, 2, 4, 8, 16, 31} {
				cut := a.matrix(rows, cols, 0)
				for i := 0; i < rows; i += height {
					for j := 0; j < cols; j += width {
						h, w := min(height, rows-i), min(width, cols-j)
						Mul(cut.part(i, j, h, w), x.part(i, 0, h, depth), y.part(0, j, depth, w), bias[j:])
					}
				}
				requireNear(t, fmt.Sprintf("pieces of %d × %d", height, width), numbers(cut.Data), numbers(whole.Data), 0)
			}
		}
	})
}

func TestCorrelateMatchesItsTwin(t *testing.T) {
	test := func(m, n, cols int) {
		matchTwin(t, fmt.Sprintf("%d and %d rows of %d", m, n, cols), 1e-6*math.Sqrt(float64(cols)), func(a *arena) []float64 {
			dst := a.doubles(m * n)
			Correlate(dst, a.matrix(m, cols, m%3), a.matrix(n, cols, n%2))
			return numbers(dst)
		})
	}
	eachShape(10, func(m, n int) { test(m, n, (5*m+3*n)%35) })
	test(7, 7, 2*run+5)
}

// The tolerance is far under what float32 could give.
func TestGramMatchesItsTwin(t *testing.T) {
	test := func(rows, cols int) {
		matchTwin(t, fmt.Sprintf("%d rows of %d", rows, cols), 1e-12, func(a *arena) []float64 {
			dst := a.doubles(rows * rows)
			Gram(dst, a.matrix(rows, cols, rows%3))
			return numbers(dst)
		})
	}
	eachShape(13, test)
	test(7, 2*run+5)
}

func TestGramIsSymmetric(t *testing.T) {
	const rows = 15
	inArena(t, amidGuards, func(a *arena) {
		dst := make([]float64, rows*rows)
		Gram(dst, a.matrix(rows, 101, 0))
		for i, v := range dst {
			if mirror := dst[i%rows*rows+i/rows]; v != mirror {
				t.Fatalf("element %d is %g, and its mirror %g", i, v, mirror)
			}
		}
	})
}

func TestTransposeMatchesItsTwin(t *testing.T) {
	test := func(rows, cols int) {
		for pad := range 2 {
			matchTwin(t, fmt.Sprintf("%d × %d", rows, cols), 0, func(a *arena) []float64 {
				dst := a.matrix(cols, rows, pad)
				Transpose(dst, a.matrix(rows, cols, pad))
				return numbers(dst.Data)
			})
		}
	}
	eachShape(13, test)
	for _, shape := range [][2]int{{2, 1001}, {4, 1035}, {10, 833}, {64, 147}} {
		test(shape[0], shape[1])
		test(shape[1], shape[0])
	}
}

func TestMatrixValues(t *testing.T) {
	a, b := Dense([]float32{1, 2, 3, 4, 5, 6}, 2, 3), Dense([]float32{1, 0, 0, 1, 2, -1}, 3, 2)
	bothWays(t, func(t *testing.T) {
		product, transposed := Dense(make([]float32, 4), 2, 2), Dense(make([]float32, 6), 2, 3)
		Mul(product, a, b, []float32{10, 20})
		requireEqual(t, product.Data, []float32{17, 19, 26, 19})
		Transpose(transposed, b)
		requireEqual(t, transposed.Data, []float32{1, 0, 2, 0, 1, -1})
		sums := []float64{100, 200, 300, 400}
		Correlate(sums, a, transposed)
		requireEqual(t, sums, []float64{107, 199, 316, 399})
		Gram(sums, a)
		requireEqual(t, sums, []float64{121, 231, 348, 476})
	})
}

func TestWrongShapesPanic(t *testing.T) {
	shape := func(rows, cols int) Matrix { return Dense(make([]float32, rows*cols), rows, cols) }
	square, sums := shape(8, 8), make([]float64, 64)
	short, backwards, huge := square, square, square
	short.Data, backwards.Stride, huge.Stride = short.Data[:63], -8, math.MaxInt
	for name, call := range map[string]func(){
		"Mul rows":            func() { Mul(shape(7, 8), square, square, nil) },
		"Mul columns":         func() { Mul(shape(8, 9), square, square, nil) },
		"Mul depth":           func() { Mul(shape(8, 8), square, shape(7, 8), nil) },
		"Mul bias":            func() { Mul(shape(8, 8), square, square, make([]float32, 7, 8)) },
		"Mul data":            func() { Mul(short, square, square, nil) },
		"Correlate columns":   func() { Correlate(sums, square, shape(8, 7)) },
		"Correlate dst":       func() { Correlate(sums[:63], square, square) },
		"Gram dst":            func() { Gram(sums[:63], square) },
		"Gram backwards":      func() { Gram(sums, backwards) },
		"Gram overflow":       func() { Gram(sums, huge) },
		"Transpose shape":     func() { Transpose(shape(8, 9), shape(8, 9)) },
		"Transpose src short": func() { Transpose(square, short) },
	} {
		if !panics(call) {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestMatricesStayOnTheStack(t *testing.T) {
	allocations := testing.AllocsPerRun(5, func() {
		var x, y [64]float32
		var sums [64]float64
		a, b := Dense(x[:], 8, 8), Dense(y[:], 8, 8)
		Mul(a, b, b, y[:8])
		Transpose(a, b)
		Correlate(sums[:], a, b)
		Gram(sums[:], a)
	})
	if allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func BenchmarkMatrices(b *testing.B) {
	const frames, pad = 512, 16
	measure := func(name string, count int, unit string, prepare func(*arena) func()) {
		b.Run(name, func(b *testing.B) {
			inArena(b, atStart, func(a *arena) {
				call := prepare(a)
				for b.Loop() {
					call()
				}
				reportRate(b, count, unit)
			})
		})
	}
	for _, shape := range [][2]int{{2, 2}, {4, 2}, {4, 4}, {8, 8}, {10, 8}, {16, 12}, {32, 24}, {64, 64}} {
		in, out := shape[0], shape[1]
		name := fmt.Sprintf("/%dx%d", in, out)
		measure("MulFrames"+name, frames*in*out, "GFMA/s", func(a *arena) func() {
			dst, x, weights, bias := a.matrix(frames, out, 0), a.matrix(frames, in, 0), a.matrix(in, out, 0), a.floats(out)
			return func() { Mul(dst, x, weights, bias) }
		})
		measure("MulPlanes"+name, frames*in*out, "GFMA/s", func(a *arena) func() {
			dst, weights, x := a.matrix(out, frames, pad), a.matrix(out, in, 0), a.matrix(in, frames, pad)
			return func() { Mul(dst, weights, x, nil) }
		})
		measure("Correlate"+name, frames*in*out, "GFMA/s", func(a *arena) func() {
			dst, x, y := a.doubles(in*out), a.matrix(out, frames, pad), a.matrix(in, frames, pad)
			return func() { Correlate(dst, x, y) }
		})
	}
	for _, rows := range []int{2, 4, 10, 32, 64} {
		for _, cols := range []int{16, frames} {
			measure(fmt.Sprintf("Gram/%dx%d", rows, cols), cols*rows*(rows+1)/2, "GFMA/s", func(a *arena) func() {
				dst, x := a.doubles(rows*rows), a.matrix(rows, cols, pad)
				return func() { Gram(dst, x) }
			})
		}
		measure(fmt.Sprint("ToPlanes/", rows), rows*frames, "Gfloat/s", func(a *arena) func() {
			dst, src := a.matrix(rows, frames, pad), a.matrix(frames, rows, 0)
			return func() { Transpose(dst, src) }
		})
		measure(fmt.Sprint("ToFrames/", rows), rows*frames, "Gfloat/s", func(a *arena) func() {
			dst, src := a.matrix(frames, rows, 0), a.matrix(rows, frames, pad)
			return func() { Transpose(dst, src) }
		})
	}
}
