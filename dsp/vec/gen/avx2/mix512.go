package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// mixes512 emits the kernels of vec.Mixer.
func mixes512() {
	alternate := GLOBL("alternate", RODATA|NOPTR) // picks the even floats of two vectors, and then the odd ones
	for i := range 2 * broadLanes {
		DATA(i*floatSize, U32(uint32(i%broadLanes*2+i/broadLanes)))
	}
	pairs := func(ops ...Op) { VBROADCASTSD(ops...) }
	mix512(8, 2, pairs, alternate)
	mix512(12, 4, VBROADCASTF32X4, alternate)
	mix512(24, 2, pairs, alternate)
}

// mix512 takes eight frames at a time, and fold of each one's inputs in a step.
func mix512(outputs, fold int, broadcast func(...Op), alternate Mem) {
	const frames = 8
	vectors := outputs * fold / broadLanes // of partial sums, for one frame
	function(fmt.Sprint("mix", outputs, avx512.suffix), "func(dst, src, weights, biases []float32, frames, inputs int)", func() {
		dst, src, biases, stride := pointer("dst"), pointer("src"), pointer("biases"), newStride("inputs")
		even, odd := avx512.load(alternate), avx512.load(alternate.Offset(broadSize))
		repeat(integer("frames"), frames, func() {
			var sums []VecVirtual
			for range frames * vectors {
				sums = append(sums, avx512.zero())
			}
			x, weights := stride.cursor(src, frames), pointer("weights")
			repeat(integer("inputs"), fold, func() {
				var row []VecVirtual
				for j := range vectors {
					row = append(row, avx512.load(Mem{Base: weights, Disp: j * broadSize}))
				}
				for i := range frames {
					inputs := ZMM()
					broadcast(x.row(i), inputs)
					for j := range vectors {
						VFMADD231PS(row[j], inputs, sums[i*vectors+j])
					}
				}
				x.advance(fold)
				add(vectors*broadSize, weights)
			})
			for ; len(sums) > frames*vectors/fold; sums = sums[:len(sums)/2] {
				for i := range len(sums) / 2 {
					evens := ZMM()
					VMOVAPS(sums[2*i], evens)
					VPERMT2PS(sums[2*i+1], even, evens)
					VPERMT2PS(sums[2*i+1], odd, sums[2*i])
					VADDPS(sums[2*i], evens, evens)
					sums[i] = evens
				}
			}
			for i, sum := range sums {
				VADDPS(Mem{Base: biases, Disp: i % vectors * broadSize}, sum, sum)
				VMOVUPS(sum, Mem{Base: dst, Disp: i * broadSize})
			}
			add(len(sums)*broadSize, dst)
			stride.skip(src, frames)
		})
	})
}
