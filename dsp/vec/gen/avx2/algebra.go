package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	complexSize         = 2 * doubleSize
	mulComplexSignature = "func(dst, a, b []complex128, rows, cols, depth int)"
)

// complexPanel covers the columns from an offset in bytes with tiles one vector wide. It sums b times the real parts of a
// and b times the imaginary parts apart, and hands each row's two sums to finish.
func complexPanel(w width, column, bStride Register, load func(Mem) VecVirtual, finish func(reals, imaginaries VecVirtual, dst Mem)) {
	aStride := stride{scaled("depth", complexSize), scaled("depth", 3*complexSize)}
	a, dst, rows := pointer("a"), pointer("dst"), integer("rows")
	ADDQ(column, dst)
	for _, height := range []int{4, 1} {
		repeat(rows, height, func() {
			sums := grid(height, 2, func(int, int) VecVirtual { return w.zero() })
			x, b := aStride.cursor(a, height), pointer("b")
			ADDQ(column, b)
			repeat(integer("depth"), 1, func() {
				row := load(Mem{Base: b})
				for i, parts := range sums {
					for part, sum := range parts {
						if at := x.row(i).Offset(part * doubleSize); w.lanes == broadLanes {
							VFMADD231PD_BCST(at, row, sum)
						} else {
							factor := YMM()
							VBROADCASTSD(at, factor)
							VFMADD231PD(factor, row, sum)
						}
					}
				}
				x.advance(complexSize / floatSize)
				ADDQ(bStride, b)
			})
			for _, parts := range sums {
				finish(parts[0], parts[1], Mem{Base: dst})
				ADDQ(bStride, dst)
			}
			aStride.skip(a, height)
		})
	}
}

// mulComplex emits a kernel of vec.AddMulComplex, which takes two columns at a time and then any odd one.
func mulComplex() {
	function("mulComplex", mulComplexSignature, func() {
		bStride, left, column := scaled("cols", complexSize), integer("cols"), zeroInteger()
		for _, columns := range []int{2, 1} {
			load := func(at Mem) VecVirtual {
				if columns == 1 {
					return inBothHalves(at.Base, complexSize/floatSize)[0]
				}
				return avx2.load(at)
			}
			repeat(left, columns, func() {
				complexPanel(avx2, column, bStride, load, func(reals, imaginaries VecVirtual, dst Mem) {
					VPERMILPD(U8(0b0101), imaginaries, imaginaries)
					VADDSUBPD(imaginaries, reals, reals)
					VADDPD(load(dst), reals, reals)
					storeBytes(reals, columns*complexSize, dst)
				})
				add(columns*complexSize, column)
			})
		}
	})
}

// mulComplex512 takes four columns at a time, under a mask.
func mulComplex512() {
	const columns = broadSize / complexSize
	function("mulComplex512", mulComplexSignature, func() {
		bStride, left, column, ones := scaled("cols", complexSize), integer("cols"), zeroInteger(), ZMM()
		VBROADCASTSD(ConstData("doubleOne", F64(1)), ones)
		add(columns-1, left)
		repeat(left, columns, func() {
			most, doubles := GP64(), clone(bStride)
			SUBQ(column, doubles)
			SHRQ(U8(3), doubles)
			MOVQ(U32(2*columns), most)
			atMost(doubles, most)
			maskFirst(doubles)

			load := func(at Mem) VecVirtual {
				row := ZMM()
				VMOVUPD_Z(at, K1, row)
				return row
			}
			complexPanel(avx512, column, bStride, load, func(reals, imaginaries VecVirtual, dst Mem) {
				VPERMILPD(U8(0b01010101), imaginaries, imaginaries)
				VFMADDSUB213PD(imaginaries, ones, reals)
				VADDPD(dst, reals, K1, reals)
				VMOVUPD(reals, K1, dst)
			})
			add(broadSize, column)
		})
	})
}

func squaredDistance512() {
	const doubles = broadSize / doubleSize
	function("squaredDistance512", "func(x, y []float64) (sum float64)", func() {
		x, y, left, sums := pointer("x"), pointer("y"), Load(Param("x").Len(), GP64()), avx512.zero()
		step := func() {
			first, second := ZMM(), ZMM()
			VMOVUPD_Z(Mem{Base: x}, K1, first)
			VMOVUPD_Z(Mem{Base: y}, K1, second)
			VSUBPD(second, first, first)
			VFMADD231PD(first, first, sums)
			add(broadSize, x)
			add(broadSize, y)
		}
		KXNORW(K0, K0, K1)
		repeat(left, doubles, step)
		maskFirst(left)
		step()
		half, quarter := avx512.halve(sums, VEXTRACTF64X4, VADDPD), XMM()
		VEXTRACTF128(U8(1), half, quarter)
		VADDPD(half.AsX(), quarter, quarter)
		VHADDPD(quarter, quarter, quarter)
		VMOVSD(quarter, address(Return("sum")))
	})
}

// maskFirst sets K1 to the first count lanes. count is under 256.
func maskFirst(count Register) {
	mask := GP64()
	MOVQ(I32(-1), mask)
	BZHIQ(count, mask, mask)
	KMOVW(mask.As32(), K1)
}
