package vec

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestAddMulComplexIsItsDefinition(t *testing.T) { inEachWidth(t, checkAddMulComplex) }

func checkAddMulComplex(t *testing.T) {
	for _, rows := range []int{0, 1, 3, 4, 9} {
		for _, cols := range []int{0, 1, 3, 4, 5, 14, 33} {
			for _, depth := range []int{0, 1, 7} {
				for place := range placements {
					inArena(t, place, func(ar *arena) {
						value := func() complex128 { return complex(ar.NormFloat64(), ar.NormFloat64()) }
						dst, a, b := allocate(ar, rows*cols, value), allocate(ar, rows*depth, value), allocate(ar, depth*cols, value)
						before := slices.Clone(dst)
						AddMulComplex(dst, a, b, rows, cols, depth)
						for at, want := range before {
							for k := range depth {
								want += a[at/cols*depth+k] * b[k*cols+at%cols]
							}
							if !(cmplx.Abs(dst[at]-want) < 1e-13) {
								t.Fatalf("%d × %d × %d: element %d is %v, want %v", rows, depth, cols, at, dst[at], want)
							}
						}
					})
				}
			}
		}
	}
}

func TestSquaredDistanceIsItsDefinition(t *testing.T) {
	for n := range 30 {
		for place := range placements {
			inArena(t, place, func(a *arena) {
				x, y := allocate(a, n, a.NormFloat64), allocate(a, n, a.NormFloat64)
				if got, want := SquaredDistance(x, y), math.Pow(floats.Distance(x, y, 2), 2); !(math.Abs(got-want) < 1e-12) {
					t.Fatalf("%d elements give %g, want %g", n, got, want)
				}
			})
		}
	}
}
