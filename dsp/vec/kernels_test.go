package vec

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// kernel is a row of the table below, which gives it all the tests and the benchmark in this file.
type kernel struct {
	name      string
	tolerance float64
	slices    int // how many it takes

	// prepare makes slices of the given lengths. call runs the kernel on them, less their first from and last short
	// elements, and results returns all that it may have changed or, if it sums, the means.
	prepare func(a *arena, lengths []int) (call func(from, short int), results func() []float64)
	sums    bool
}

type rows = [6][]float32

var kernels = []kernel{
	widening("WidenU8", WidenU8),
	widening("WidenI8", WidenI8),
	widening("WidenI16", WidenI16),
	converting("WidenI32", func(dst []float32, src []int32) { WidenI32(dst, src, 0x1p-31) }, (*arena).floats, integers[int32]),
	converting("Flip", func(dst, src []int32) { Flip(dst, src, 0x0800_8000) }, integers[int32], integers[int32]),
	converting("NarrowF64", NarrowF64, (*arena).floats, (*arena).doubles),
	narrowing("NarrowU8", NarrowU8),
	narrowing("NarrowI8", NarrowI8),
	narrowing("NarrowI16", NarrowI16),

	mapping("Blank", 2, 0, func(r rows) { Blank(r[0], r[1], 1) }),
	mapping("BlankInPlace", 1, 0, func(r rows) { Blank(r[0], r[0], 1) }),
	mapping("Affine", 2, 3e-7, func(r rows) { Affine(r[0], r[1], 0.7, -0.3) }),
	mapping("Product", 3, 0, func(r rows) { Product(r[0], r[1], r[2]) }),
	mapping("AddProduct", 3, 1e-6, func(r rows) { AddProduct(r[0], r[1], r[2]) }),
	mapping("AddRamp", 3, 1e-6, func(r rows) { AddRamp(r[0], r[1], r[2], 5, 0.1) }),
	mapping("Exp", 2, 2e-7, func(r rows) { Exp(r[0], r[1]) }),
	mapping("Sqrt", 2, 0, func(r rows) { Sqrt(r[0], r[1]) }),
	mapping("Log", 2, 3e-7, func(r rows) { Log(r[0], r[1]) }),
	mapping("Atan2", 3, 3e-7, func(r rows) { Atan2(r[0], r[1], r[2]) }),
	mapping("Sincos", 3, 2e-7, func(r rows) { Sincos(r[0], r[1], r[2]) }),
	analyticMapping("Square", Square),
	analyticMapping("Asinh", Asinh),
	analyticMapping("Acosh", Acosh),
	analyticMapping("Atanh", Atanh),
	analyticMapping("Cosh", Cosh),
	analyticMapping("Tanh", Tanh),
	mapping("Intensity", 6, 2e-6, func(r rows) { Intensity(r[0], r[1], Complex{r[2], r[3]}, Complex{r[4], r[5]}, 3) }),
	mapping("Power", 3, 2e-7, func(r rows) { Power(r[0], r[1], r[2]) }),
	mapping("Cubic", 2, 2e-6, func(r rows) { Cubic(r[0], r[1], -0.5, 2, 0.3-0.6i) }),
	mapping("Radial", 2, 2e-6, func(r rows) { Radial(r[0], r[1], [4]float32{0.5, -0.2, 0.7, 0.3}, 0.4-0.1i) }),
	mapping("Rotate", 4, 1e-6, func(r rows) { Rotate(r[0], r[1], r[2], r[3]) }),
	mapping("Radix2", 4, 0, func(r rows) { Radix2(r[0], r[1], r[2], r[3]) }),

	summing("CountOver", 1, 0, func(r rows, out []float64) { out[0] = float64(CountOver(r[0], 1)) }),
	summing("Sum", 1, 2e-7, func(r rows, out []float64) { out[0] = Sum(r[0]) }),
	summing("Energy", 1, 1e-6, func(r rows, out []float64) { out[0] = Energy(r[0]) }),
	summing("RadialSkew", 2, 2e-6, func(r rows, out []float64) {
		skew := RadialSkew(r[0], r[1], [4]float32{0.5, -0.2, 0.7, 0.3})
		out[0], out[1] = real(skew), imag(skew)
	}),
	summing("Moments", 2, 1e-6, func(r rows, out []float64) {
		second, fourth, pseudo := Moments(r[0], r[1])
		out[0], out[1], out[2], out[3] = second, fourth, real(pseudo), imag(pseudo)
	}),
	summing("RadialSums", 2, 1e-6, func(r rows, out []float64) {
		gram, slope := RadialSums(r[0], r[1])
		for i := range gram {
			copy(out[4*i:], gram[i][:])
		}
		copy(out[16:], slope[:])
	}),
}

func trim[T any](s []T, from, short int) []T { return s[from : len(s)-short] }

func mapping(name string, count int, tolerance float64, f func(rows)) kernel {
	prepare := func(a *arena, lengths []int) (func(int, int), func() []float64) {
		var r rows
		for i, n := range lengths {
			r[i] = a.floats(n)
		}
		return func(from, short int) {
			var part rows
			for i := range count {
				part[i] = trim(r[i], from, short)
			}
			f(part)
		}, func() []float64 { return numbers(r[:]...) }
	}
	return kernel{name: name, tolerance: tolerance, slices: count, prepare: prepare}
}

func analyticMapping(name string, f func(G, g, z Complex)) kernel {
	return mapping(name, 6, 1e-4, func(r rows) { f(Complex{r[0], r[1]}, Complex{r[2], r[3]}, Complex{r[4], r[5]}) })
}

func summing(name string, count int, tolerance float64, f func(r rows, out []float64)) kernel {
	prepare := func(a *arena, lengths []int) (func(int, int), func() []float64) {
		out := make([]float64, 20)
		call, _ := mapping(name, count, tolerance, func(r rows) { f(r, out) }).prepare(a, lengths)
		return call, func() (means []float64) {
			for _, sum := range out {
				means = append(means, sum/float64(max(lengths[0], 1)))
			}
			return means
		}
	}
	return kernel{name: name, tolerance: tolerance, slices: count, prepare: prepare, sums: true}
}

func integers[T uint8 | int8 | int16 | int32](a *arena, n int) []T {
	return allocate(a, n, func() T { return T(a.Uint32()) })
}

func converting[To, From number](name string, f func([]To, []From), to func(*arena, int) []To, from func(*arena, int) []From) kernel {
	return kernel{name: name, slices: 2, prepare: func(a *arena, lengths []int) (func(int, int), func() []float64) {
		dst, src := to(a, lengths[0]), from(a, lengths[1])
		return func(from, short int) { f(trim(dst, from, short), trim(src, from, short)) },
			func() []float64 { return append(numbers(dst), numbers(src)...) }
	}}
}

func widening[T uint8 | int8 | int16](name string, f func([]float32, []T) int) kernel {
	return converting(name, func(dst []float32, src []T) { f(dst, src) }, (*arena).floats, integers[T])
}

func narrowing[T uint8 | int8 | int16](name string, f func([]T, []float32)) kernel {
	return converting(name, f, integers[T], (*arena).floats)
}

func (k kernel) lengths(n int) []int { return slices.Repeat([]int{n}, k.slices) }

// run returns the results on n elements, given in calls of at most piece.
func (k kernel) run(a *arena, n, piece int) []float64 {
	call, results := k.prepare(a, k.lengths(n))
	for from := 0; from == 0 || from < n; from += piece {
		call(from, max(n-from-piece, 0))
	}
	return results()
}

func eachKernel(t *testing.T, test func(*testing.T, kernel)) {
	for _, k := range kernels {
		t.Run(k.name, func(t *testing.T) { test(t, k) })
	}
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	lengths := []int{63, 64, 65, 511, 512, 513, 2047, 2048, 2049, 4099}
	for n := range 42 {
		lengths = append(lengths, n)
	}
	eachKernel(t, func(t *testing.T, k kernel) {
		for _, n := range lengths {
			matchTwin(t, fmt.Sprint("length ", n), k.tolerance, func(a *arena) []float64 { return k.run(a, n, n+1) })
		}
	})
}

func TestElementsDoNotDependOnTheCut(t *testing.T) {
	const n = 203
	eachKernel(t, func(t *testing.T, k kernel) {
		if k.sums {
			return
		}
		var whole []float64
		inArena(t, amidGuards, func(a *arena) { whole = k.run(a, n, n) })
		for _, piece := range []int{1, 3, 7, 13, 45} {
			inArena(t, amidGuards, func(a *arena) { requireNear(t, fmt.Sprint("pieces of ", piece), k.run(a, n, piece), whole, 0) })
		}
	})
}

func TestShortSlicesPanic(t *testing.T) {
	eachKernel(t, func(t *testing.T, k kernel) {
		for short := 1; short < k.slices; short++ {
			inArena(t, amidGuards, func(a *arena) {
				lengths := k.lengths(20)
				lengths[short]--
				call, _ := k.prepare(a, lengths)
				if !panics(func() { call(0, 1) }) { // trimming leaves spare capacity, which must not count
					t.Errorf("accepted a short slice %d", short)
				}
			})
		}
	})
}

func TestKernelsDoNotAllocate(t *testing.T) {
	eachKernel(t, func(t *testing.T, k kernel) {
		inArena(t, amidGuards, func(a *arena) {
			call, _ := k.prepare(a, k.lengths(37))
			if n := testing.AllocsPerRun(5, func() { call(0, 0) }); n != 0 {
				t.Errorf("%g allocations", n)
			}
		})
	})
}

// A constant is the worst case for a float32 sum, whose roundings then all fall the same way.
func TestLongSumsKeepTheirPrecision(t *testing.T) {
	const n = 500_001
	for _, level := range []float32{1e-3, 0.7, 30} {
		re, im := slices.Repeat([]float32{level}, n), slices.Repeat([]float32{level / 3}, n)
		sums := func() []float64 {
			second, fourth, pseudo := Moments(re, im)
			gram, slope := RadialSums(re, im)
			cross := []float64{0}
			Correlate(cross, Dense(re, 1, n), Dense(im, 1, n))
			return slices.Concat([]float64{Sum(re), second, fourth, real(pseudo), imag(pseudo)},
				cross, gram[0][:], gram[1][:], gram[2][:], gram[3][:], slope[:])
		}
		var want []float64
		plainly(func() { want = sums() })
		for i, got := range sums() {
			if !(math.Abs(got/want[i]-1) < 3e-6) {
				t.Errorf("level %g: sum %d is %g, want %g", level, i, got, want[i])
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	for _, k := range kernels {
		for _, n := range []int{19, 1024} {
			b.Run(fmt.Sprint(k.name, "/", n), func(b *testing.B) {
				inArena(b, atStart, func(a *arena) {
					call, _ := k.prepare(a, k.lengths(n))
					for b.Loop() {
						call(0, 0)
					}
					reportRate(b, n, "GS/s")
				})
			})
		}
	}
}

// reportRate reports billions a second of something that each iteration does count times.
func reportRate(b *testing.B, count int, unit string) {
	b.ReportMetric(float64(count)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), unit)
}
