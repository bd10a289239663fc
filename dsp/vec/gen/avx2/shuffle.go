package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// shuffle emits the kernel of vec.Shuffle. Each half of a vector takes one step.
func shuffle() {
	const steps, row, offset, termSize = 8, 16, 24, 32 // the last three in bytes of a term
	function("shuffle", "func(dst, src []byte, terms []int, count, steps, dstStep, srcStep, pitch int)", func() {
		dst, src := pointer("dst"), pointer("src")
		dstStep, srcStep := stride{scaled("dstStep", 1), scaled("dstStep", 3)}, stride{scaled("srcStep", 1), scaled("srcStep", 3)}
		repeat(integer("steps"), steps, func() {
			sums, term := grid(1, steps/2, func(int, int) VecVirtual { return avx2.zero() })[0], pointer("terms")
			repeat(integer("count"), 1, func() {
				picks, first := YMM(), clone(Mem{Base: term, Disp: row})
				VBROADCASTI128(Mem{Base: term}, picks)
				IMULQ(address(Param("pitch")), first)
				ADDQ(Mem{Base: term, Disp: offset}, first)
				ADDQ(src, first)
				from := srcStep.cursor(first, steps)
				for i, sum := range sums {
					v := loadHalves(from.row(2*i), from.row(2*i+1))
					VPSHUFB(picks, v, v)
					VPOR(v, sum, sum)
				}
				add(termSize, term)
			})
			to := dstStep.cursor(dst, steps)
			for i, sum := range sums {
				VMOVUPS(sum.AsX(), to.row(2*i))
				VEXTRACTF128(U8(1), sum, to.row(2*i+1))
			}
			dstStep.skip(dst, steps)
			srcStep.skip(src, steps)
		})
	})
}

// narrowDoubles emits the kernel of vec.NarrowF64, for at least one vector.
func narrowDoubles() {
	function("narrowF64", "func(dst []float32, src []float64)", func() {
		dst, src := pointer("dst"), pointer("src")
		cover(Load(Param("dst").Len(), GP64()), lanes, func(at Register) {
			for half := range 2 {
				v := XMM()
				VCVTPD2PSY(Mem{Base: src, Disp: half * vectorSize}.Idx(at, doubleSize), v)
				VMOVUPS(v, Mem{Base: dst, Disp: half * vectorSize / 2}.Idx(at, floatSize))
			}
		})
	})
}
