package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	wordSize = 2             // bytes
	page     = 4096          // the processor's own fetching stops at each one's end
	biasesAt = 2 * broadSize // in a panel's table of scales
)

// mixWords emits a kernel of vec.WordMixer for up to 8·vectors outputs. It takes four frames at a time, and two of each
// one's words in a step.
func mixWords(vectors int) {
	const frames = 4
	signature := "func(dst []float32, src, weights []int16, scales []float32, frames, steps, dstStride, srcStride, last int)"
	function(fmt.Sprint("mixWords", lanes*vectors), signature, func() {
		dst, src, scales, dstStride := pointer("dst"), pointer("src"), pointer("scales"), scaled("dstStride", floatSize)
		stride, last := stride{scaled("srcStride", wordSize), scaled("srcStride", 3*wordSize)}, integer("last")
		repeat(integer("frames"), frames, func() {
			sums := grid(frames, vectors, func(int, int) VecVirtual { return avx2.zero() })
			x, weights, ahead := stride.cursor(src, frames), pointer("weights"), clone(src)
			repeat(integer("steps"), 1, func() {
				var row []Op
				for _, v := range avx2.loadRow(weights, min(vectors, 2)) {
					row = append(row, v)
				}
				row = append(row, Mem{Base: weights, Disp: 2 * vectorSize}) // there is no register left for a third
				for i := range frames {
					inputs := avx2.broadcast(x.row(i))
					for j, sum := range sums[i] {
						products := YMM()
						VPMADDWD(row[j], inputs, products)
						VPADDD(products, sum, sum)
					}
				}
				x.advance(1)
				add(vectors*vectorSize, weights)
				PREFETCHT0(Mem{Base: ahead, Disp: page})
				add(frames*2*wordSize, ahead)
			})
			for _, row := range sums {
				for j, sum := range row {
					out, to := avx2.load(Mem{Base: scales, Disp: biasesAt + j*vectorSize}), Mem{Base: dst, Disp: j * vectorSize}
					VCVTDQ2PS(sum, sum)
					VFMADD231PS(Mem{Base: scales, Disp: j * vectorSize}, sum, out)
					if j < vectors-1 {
						VMOVUPS(out, to)
					} else {
						ifAny(last, lanes, func() { VMOVUPS(out, to) })
						ifAny(last, lanes-1, func() { storeFirst(out, floatSize, last, to) })
					}
				}
				ADDQ(dstStride, dst)
			}
			stride.skip(src, frames)
		})
	})
}

// mixWords512 is mixWords with VNNI. It takes eight frames at a time, and four of
// each one's words in a step: two for an output's even lane and two for its odd one.
func mixWords512(vectors int, alternate Mem) {
	const frames = 8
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
				PREFETCHT0(Mem{Base: ahead, Disp: page})
				add(frames*4*wordSize, ahead)
			})
			// values folds two vectors, and scales them from the given place in the table.
			values := func(x, y VecVirtual, at int) VecVirtual {
				sum, out := foldLanes(VPADDD, x, y, even, odd), avx512.load(Mem{Base: scales, Disp: biasesAt + at})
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

// peakWords finds the largest magnitude among words, in whole fours of vectors.
func peakWords() {
	function("peakWords", "func(x []int16) (peak uint16)", func() {
		x, peaks := pointer("x"), []VecVirtual{avx2.zero(), avx2.zero(), avx2.zero(), avx2.zero()}
		repeat(Load(Param("x").Len(), GP64()), len(peaks)*vectorSize/wordSize, func() {
			for i, peak := range peaks {
				sizes := YMM()
				VPABSW(Mem{Base: x, Disp: i * vectorSize}, sizes)
				VPMAXUW(sizes, peak, peak)
			}
			add(len(peaks)*vectorSize, x)
		})
		for _, peak := range peaks[1:] {
			VPMAXUW(peak, peaks[0], peaks[0])
		}
		half, least := XMM(), GP32()
		VEXTRACTI128(U8(1), peaks[0], half)
		VPMAXUW(peaks[0].AsX(), half, half)
		VPXOR(maskTable, half, half) // there is an instruction for the least only
		VPHMINPOSUW(half, half)
		VMOVD(half, least)
		NOTL(least)
		Store(least.As16(), Return("peak"))
	})
}
