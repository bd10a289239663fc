package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// mixes emits the kernels of vec.Mixer and vec.WordMixer.
func mixes() {
	alternate := GLOBL("alternate", RODATA|NOPTR) // picks the even floats of two vectors, and then the odd ones
	for i := range 2 * broadLanes {
		DATA(i*floatSize, U32(uint32(i%broadLanes*2+i/broadLanes)))
	}
	pairs := func(ops ...Op) { VBROADCASTSD(ops...) }
	mix8()
	mix512(8, 2, pairs, alternate)
	mix512(12, 4, VBROADCASTF32X4, alternate)
	mix512(24, 2, pairs, alternate)
	for vectors := 1; vectors <= 3; vectors++ {
		mixWords(vectors)
		mixWords512(vectors, alternate)
	}
	peakWords()
}

// mix8 takes eight frames at a time, and a pair of each one's inputs in a step: as it is, and then swapped, which halves
// the loads. With each two vectors of them it sums their squares, and fetches so many more bytes of next.
func mix8() {
	const frames = 8
	function("mix8", "func(dst, src, weights, bias []float32, next []byte, frames, inputs, fetched int) (energy float64)", func() {
		dst, src, bias, stride := pointer("dst"), pointer("src"), pointer("bias"), newStride("inputs")
		next, fetched, squares := pointer("next"), integer("fetched"), []VecVirtual{avx2.zero(), avx2.zero()}
		repeat(integer("frames"), frames, func() {
			sums := copies(avx2.loadRow(bias, 1), frames)
			x, weights := stride.cursor(src, frames), pointer("weights")
			repeat(integer("inputs"), 2, func() {
				row := avx2.loadRow(weights, 2)
				for i, sum := range sums {
					pair := YMM()
					VBROADCASTSD(x.row(i), pair)
					VFMADD231PS(row[0], pair, sum[0])
					VPERMILPS(U8(0b10110001), pair, pair)
					VFMADD231PS(row[1], pair, sum[0])
				}
				for j, v := range avx2.loadRow(src, 2) {
					VFMADD231PS(v, v, squares[j])
				}
				x.advance(2)
				add(2*vectorSize, weights)
				add(2*vectorSize, src)
				PREFETCHT0(Mem{Base: next})
				ADDQ(fetched, next)
			})
			for i, sum := range sums {
				VMOVUPS(sum[0], Mem{Base: dst, Disp: i * vectorSize})
			}
			add(frames*vectorSize, dst)
		})
		VADDPS(squares[1], squares[0], squares[0])
		MOVQ(U32(0), address(Return("energy")))
		addTotals(address(Return("energy")), avx2.widen(squares[0]))
	})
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
