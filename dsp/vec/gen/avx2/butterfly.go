package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	radix       = 4
	twiddleRows = 2 * (radix - 1)
)

// complexVector is the real and the imaginary parts of a vector of numbers.
type complexVector [2]VecVirtual

// stage is the state of a radix-4 pass as it moves along the quarters of its input.
type stage struct {
	width
	src      [2]cursor
	dst      [2]Register
	twiddles cursor
}

// butterflies emits the pass for a span of 1, of 4, and of whole vectors. They differ in how the twiddles are spread
// over the lanes, and in how the results are interleaved.
func butterflies(w width) {
	define := func(name any, body func(stage)) {
		const signature = "func(dstRe, dstIm, re, im, twiddles []float32, quarter, span, groups, twiddleStride int)"
		function(fmt.Sprint("radix4Span", name, w.suffix), signature, func() {
			quarter := newStride("quarter")
			body(stage{
				width:    w,
				src:      [2]cursor{quarter.cursor(pointer("re"), radix), quarter.cursor(pointer("im"), radix)},
				dst:      [2]Register{pointer("dstRe"), pointer("dstIm")},
				twiddles: newStride("twiddleStride").cursor(pointer("twiddles"), twiddleRows),
			})
		})
	}
	define(1, func(s stage) { s.narrow(1, w.load) })
	define(4, func(s stage) { s.narrow(4, w.fourOfEach()) })
	define("Wide", stage.wide)
}

func (s stage) narrow(span int, twiddle func(Mem) VecVirtual) {
	repeat(integer("quarter"), s.lanes, func() {
		y := s.butterfly(twiddle)
		for part, dst := range s.dst {
			v := [radix]VecVirtual{y[0][part], y[1][part], y[2][part], y[3][part]}
			if span == 1 {
				v = s.transposeFours(v)
			}
			for i, joined := range s.interleaveFours(v) {
				VMOVUPS(joined, Mem{Base: dst, Disp: i * s.size()})
			}
			add(radix*s.size(), dst)
		}
		s.twiddles.advance(s.lanes / span)
	})
}

func (s stage) wide() {
	span := newStride("span")
	dst := [2]cursor{{span, s.dst[:1]}, {span, s.dst[1:]}}
	repeat(address(Param("groups")), 1, func() {
		repeat(integer("span"), s.lanes, func() {
			y := s.butterfly(s.broadcast)
			for part, to := range dst {
				for k := range y {
					VMOVUPS(y[k][part], to.row(k))
				}
				to.advance(s.lanes)
			}
		})
		ADDQ(span.three, s.dst[0])
		ADDQ(span.three, s.dst[1])
		s.twiddles.advance(1)
	})
}

// butterfly returns the twiddled four-point transforms of the next vector of each quarter.
func (s stage) butterfly(twiddle func(Mem) VecVirtual) (y [radix]complexVector) {
	var evenLess, oddLess complexVector
	for part, src := range s.src {
		var even, odd VecVirtual
		even, evenLess[part] = s.both(VADDPS, VSUBPS, s.load(src.row(0)), s.load(src.row(2)))
		odd, oddLess[part] = s.both(VADDPS, VSUBPS, s.load(src.row(1)), s.load(src.row(3)))
		y[0][part], y[2][part] = s.both(VADDPS, VSUBPS, even, odd)
		src.advance(s.lanes)
	}
	y[1][0], y[3][0] = s.both(VADDPS, VSUBPS, evenLess[0], oddLess[1])
	y[3][1], y[1][1] = s.both(VADDPS, VSUBPS, evenLess[1], oddLess[0])
	for k := 1; k < radix; k++ {
		cos, sin, re, im := twiddle(s.twiddles.row(2*k-2)), twiddle(s.twiddles.row(2*k-1)), s.vector(), s.vector()
		VMULPS(cos, y[k][0], re)
		VMULPS(cos, y[k][1], im)
		VFNMADD231PS(sin, y[k][1], re)
		VFMADD231PS(sin, y[k][0], im)
		y[k] = complexVector{re, im}
	}
	return y
}
