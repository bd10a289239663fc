package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// mixes512 emits the kernels of vec.Mixer and vec.WordMixer.
func mixes512() {
	alternate := GLOBL("alternate", RODATA|NOPTR) // picks the even floats of two vectors, and then the odd ones
	for i := range 2 * broadLanes {
		DATA(i*floatSize, U32(uint32(i%broadLanes*2+i/broadLanes)))
	}
	pairs := func(ops ...Op) { VBROADCASTSD(ops...) }
	mix512(8, 2, pairs, alternate)
	mix512(12, 4, VBROADCASTF32X4, alternate)
	mix512(24, 2, pairs, alternate)
	for vectors := range 3 {
		mixWords512(vectors+1, alternate)
	}
	peakWords512()
}

// mix512 takes eight frames at a time, and fold of each one's inputs in a step. With each vector of them it fetches
// so many more bytes of next.
func mix512(outputs, fold int, broadcast func(...Op), alternate Mem) {
	const frames = 8
	vectors := outputs * fold / broadLanes // of partial sums, for one frame
	function(fmt.Sprint("mix", outputs, avx512.suffix), "func(dst, src, weights, biases []float32, next []byte, frames, inputs, fetched int)", func() {
		dst, src, biases, stride := pointer("dst"), pointer("src"), pointer("biases"), newStride("inputs")
		even, odd := avx512.load(alternate), avx512.load(alternate.Offset(broadSize))
		next, fetched := pointer("next"), integer("fetched")
		repeat(integer("frames"), frames, func() {
			var sums []VecVirtual
			for range frames * vectors {
				sums = append(sums, avx512.zero())
			}
			x, weights := stride.cursor(src, frames), pointer("weights")
			repeat(integer("inputs"), fold, func() {
				row := avx512.loadRow(weights, vectors)
				for i := range frames {
					inputs := ZMM()
					broadcast(x.row(i), inputs)
					for j := range vectors {
						VFMADD231PS(row[j], inputs, sums[i*vectors+j])
					}
				}
				x.advance(fold)
				add(vectors*broadSize, weights)
				for range frames * fold / broadLanes {
					PREFETCHT0(Mem{Base: next})
					ADDQ(fetched, next)
				}
			})
			for ; len(sums) > frames*vectors/fold; sums = sums[:len(sums)/2] {
				for i := range len(sums) / 2 {
					sums[i] = foldLanes(VADDPS, sums[2*i], sums[2*i+1], even, odd)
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

// foldLanes returns the sums of neighbouring lanes: those of x, and then those of y. It spoils x.
func foldLanes(add func(...Op), x, y, even, odd VecVirtual) VecVirtual {
	evens := ZMM()
	VMOVAPS(x, evens)
	VPERMT2PS(y, even, evens)
	VPERMT2PS(y, odd, x)
	add(x, evens, evens)
	return evens
}
