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
	src      [2]cursor
	dst      [2]Register
	twiddles cursor
}

// butterflies emits the pass for a span of 1, of 4, and of whole vectors. They differ in how the twiddles are spread
// over the lanes, and in how the results are interleaved.
func butterflies() {
	define := func(name any, body func(stage)) {
		const signature = "func(dstRe, dstIm, re, im, twiddles []float32, quarter, span, groups, twiddleStride int)"
		function(fmt.Sprint("radix4Span", name), signature, func() {
			quarter := newStride("quarter")
			body(stage{
				src:      [2]cursor{quarter.cursor(pointer("re"), radix), quarter.cursor(pointer("im"), radix)},
				dst:      [2]Register{pointer("dstRe"), pointer("dstIm")},
				twiddles: newStride("twiddleStride").cursor(pointer("twiddles"), twiddleRows),
			})
		})
	}
	define(1, func(s stage) { s.narrow(1, func(at Mem) VecVirtual { return loadSingles(at, nil) }) })
	define(4, func(s stage) { s.narrow(4, broadcastHalves) })
	define("Wide", stage.wide)
}

func (s stage) narrow(span int, twiddle func(Mem) VecVirtual) {
	repeat(integer("quarter"), lanes, func() {
		y := s.butterfly(twiddle)
		for part, dst := range s.dst {
			v := [radix]VecVirtual{y[0][part], y[1][part], y[2][part], y[3][part]}
			if span == 1 {
				v = transposeHalves(v)
			}
			for i := range radix {
				joined := YMM()
				VPERM2F128([]U8{0x20, 0x31}[i/2], v[i%2*2+1], v[i%2*2], joined)
				VMOVUPS(joined, Mem{Base: dst, Disp: i * vectorSize})
			}
			add(radix*vectorSize, dst)
		}
		s.twiddles.advance(lanes / span)
	})
}

func (s stage) wide() {
	span := newStride("span")
	dst := [2]cursor{{span, s.dst[:1]}, {span, s.dst[1:]}}
	repeat(address(Param("groups")), 1, func() {
		repeat(integer("span"), lanes, func() {
			y := s.butterfly(broadcastFloat)
			for part, to := range dst {
				for k := range y {
					VMOVUPS(y[k][part], to.row(k))
				}
				to.advance(lanes)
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
		even, evenLess[part] = sumAndDifference(loadSingles(src.row(0), nil), loadSingles(src.row(2), nil))
		odd, oddLess[part] = sumAndDifference(loadSingles(src.row(1), nil), loadSingles(src.row(3), nil))
		y[0][part], y[2][part] = sumAndDifference(even, odd)
		src.advance(lanes)
	}
	y[1][0], y[3][0] = sumAndDifference(evenLess[0], oddLess[1])
	y[3][1], y[1][1] = sumAndDifference(evenLess[1], oddLess[0])
	for k := 1; k < radix; k++ {
		cos, sin, re, im := twiddle(s.twiddles.row(2*k-2)), twiddle(s.twiddles.row(2*k-1)), YMM(), YMM()
		VMULPS(cos, y[k][0], re)
		VMULPS(cos, y[k][1], im)
		VFNMADD231PS(sin, y[k][1], re)
		VFMADD231PS(sin, y[k][0], im)
		y[k] = complexVector{re, im}
	}
	return y
}

func sumAndDifference(x, y VecVirtual) (sum, difference VecVirtual) {
	sum, difference = YMM(), YMM()
	VADDPS(y, x, sum)
	VSUBPS(y, x, difference)
	return sum, difference
}

func broadcastFloat(at Mem) VecVirtual {
	v := YMM()
	VBROADCASTSS(at, v)
	return v
}

// broadcastHalves fills each half of a register with one of two consecutive floats.
func broadcastHalves(at Mem) VecVirtual {
	v := broadcastFloat(at)
	VBLENDPS(U8(0xf0), broadcastFloat(at.Offset(floatSize)), v, v)
	return v
}
