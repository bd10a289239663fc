package vec

import (
	"math/cmplx"
	"slices"
	"testing"
)

func TestAddMulComplexIsItsDefinition(t *testing.T) {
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
