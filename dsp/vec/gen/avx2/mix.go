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
	alternate := GLOBL("alternate", RODATA|NOPTR) // picks the even floats of two broad vectors, and then the odd ones
	for i := range 2 * broadLanes {
		DATA(i*floatSize, U32(uint32(i%broadLanes*2+i/broadLanes)))
	}
	pairs := func(ops ...Op) { VBROADCASTSD(ops...) }
	mix(avx2, 8, 1, VBROADCASTSS, alternate)
	mix(avx512, 8, 2, pairs, alternate)
	mix(avx512, 12, 4, VBROADCASTF32X4, alternate)
	mix(avx512, 24, 2, pairs, alternate)
	for vectors := 1; vectors <= 3; vectors++ {
		mixWords(vectors)
		mixWords512(vectors, alternate)
	}
	peakWords()
}

// mix takes eight frames at a time, and fold of each one's inputs in a step. With each vector of them it fetches
// so many more bytes of next.
func mix(w width, outputs, fold int, broadcast func(...Op), alternate Mem) {
	const frames = 8
	vectors := outputs * fold / w.lanes // of partial sums, for one frame
	function(fmt.Sprint("mix", outputs, w.suffix), "func(dst, src, weights, biases []float32, next []byte, frames, inputs, fetched int)", func() {
		dst, src, biases, stride := pointer("dst"), pointer("src"), pointer("biases"), newStride("inputs")
		var even, odd VecVirtual
		if fold > 1 {
			even, odd = w.load(alternate), w.load(alternate.Offset(w.size()))
		}
		next, fetched := pointer("next"), integer("fetched")
		repeat(integer("frames"), frames, func() {
			var sums []VecVirtual
			for range frames * vectors {
				sums = append(sums, w.zero())
			}
			x, weights := stride.cursor(src, frames), pointer("weights")
			repeat(integer("inputs"), fold, func() {
				row := w.loadRow(weights, vectors)
				for i := range frames {
					inputs := w.vector()
					broadcast(x.row(i), inputs)
					for j := range vectors {
						VFMADD231PS(row[j], inputs, sums[i*vectors+j])
					}
				}
				x.advance(fold)
				add(vectors*w.size(), weights)
				for range frames * fold / w.lanes {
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
				VADDPS(Mem{Base: biases, Disp: i % vectors * w.size()}, sum, sum)
				VMOVUPS(sum, Mem{Base: dst, Disp: i * w.size()})
			}
			add(len(sums)*w.size(), dst)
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
