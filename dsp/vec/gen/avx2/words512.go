package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// mixWords512 emits a kernel of vec.WordMixer for up to 8·vectors outputs. It takes eight frames at a time, and four of
// each one's words in a step: two for an output's even lane and two for its odd one.
func mixWords512(vectors int, alternate Mem) {
	const frames, wordSize = 8, 2
	signature := "func(dst []float32, src, weights []int16, scales []float32, frames, steps, dstStride, srcStride int, lastMask uint16)"
	function(fmt.Sprint("mixWords", 8*vectors, avx512.suffix), signature, func() {
		dst, src, scales, dstStride := pointer("dst"), pointer("src"), pointer("scales"), scaled("dstStride", floatSize)
		stride := stride{scaled("srcStride", wordSize), scaled("srcStride", 3*wordSize)}
		even, odd := avx512.load(alternate), avx512.load(alternate.Offset(broadSize))
		KMOVW(address(Param("lastMask")), K1)
		repeat(integer("frames"), frames, func() {
			sums := grid(frames, vectors, func(int, int) VecVirtual { return avx512.zero() })
			x, weights, ahead := stride.cursor(src, frames), pointer("weights"), clone(src)
			repeat(integer("steps"), 1, func() {
				row := avx512.loadRow(weights, vectors)
				for i := range frames {
					inputs := ZMM()
					VBROADCASTSD(x.row(i), inputs)
					for j, sum := range sums[i] {
						VPDPWSSD(row[j], inputs, sum)
					}
				}
				x.advance(2)
				add(vectors*broadSize, weights)
				PREFETCHT0(Mem{Base: ahead, Disp: 4096}) // the processor's own fetching stops at each page's end
				add(frames*4*wordSize, ahead)
			})
			// values folds two vectors, and scales them from the given place in the table.
			values := func(x, y VecVirtual, at int) VecVirtual {
				sum, out := foldLanes(VPADDD, x, y, even, odd), avx512.load(Mem{Base: scales, Disp: 2*broadSize + at})
				VCVTDQ2PS(sum, sum)
				VFMADD231PS(Mem{Base: scales, Disp: at}, sum, out)
				return out
			}
			var lasts VecVirtual // the odd vectors of two frames
			for i, row := range sums {
				if vectors == 2 {
					VMOVUPS(values(row[0], row[1], 0), K1, Mem{Base: dst})
				} else {
					if vectors == 3 {
						VMOVUPS(values(row[0], row[1], 0), Mem{Base: dst})
					}
					if at := vectors / 2 * broadSize; i%2 == 0 {
						lasts = values(row[vectors-1], sums[i+1][vectors-1], at)
					} else {
						VEXTRACTF32X8(U8(1), lasts, lasts.AsY())
					}
					VMOVUPS(lasts.AsY(), K1, Mem{Base: dst, Disp: vectors / 2 * broadSize})
				}
				ADDQ(dstStride, dst)
			}
			stride.skip(src, frames)
		})
	})
}

// peakWords512 finds the largest magnitude among words, in whole pairs of vectors.
func peakWords512() {
	function("peakWords"+avx512.suffix, "func(x []int16) (peak uint16)", func() {
		x, peaks := pointer("x"), []VecVirtual{avx512.zero(), avx512.zero()}
		repeat(Load(Param("x").Len(), GP64()), 4*broadLanes, func() {
			for i, peak := range peaks {
				sizes := ZMM()
				VPABSW(Mem{Base: x, Disp: i * broadSize}, sizes)
				VPMAXUW(sizes, peak, peak)
			}
			add(2*broadSize, x)
		})
		VPMAXUW(peaks[1], peaks[0], peaks[0])
		half := avx512.halve(peaks[0], VEXTRACTI64X4, VPMAXUW)
		quarter, least := XMM(), GP32()
		VEXTRACTI128(U8(1), half, quarter)
		VPMAXUW(half.AsX(), quarter, quarter)
		VPXOR(maskTable, quarter, quarter) // there is an instruction for the least only
		VPHMINPOSUW(quarter, quarter)
		VMOVD(quarter, least)
		NOTL(least)
		Store(least.As16(), Return("peak"))
	})
}
