package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// mulComplex512 emits the kernel of vec.AddMulComplex. It takes four columns at a time, and sums b times the real parts
// of a and b times the imaginary parts apart.
func mulComplex512() {
	const floats, columns = 4, 4 // in a complex128; in a vector
	function("mulComplex512", "func(dst, a, b []complex128, rows, cols, depth int)", func() {
		aStride := stride{scaled("depth", floats*floatSize), scaled("depth", 3*floats*floatSize)}
		bStride, left, column, ones := scaled("cols", floats*floatSize), integer("cols"), zeroInteger(), ZMM()
		VBROADCASTSD(ConstData("doubleOne", F64(1)), ones)
		add(columns-1, left)
		repeat(left, columns, func() {
			most, doubles := GP64(), clone(bStride)
			SUBQ(column, doubles)
			SHRQ(U8(3), doubles)
			MOVQ(U32(2*columns), most)
			atMost(doubles, most)
			maskFirst(doubles)

			a, dst, rows := pointer("a"), pointer("dst"), integer("rows")
			ADDQ(column, dst)
			for _, height := range []int{4, 1} {
				repeat(rows, height, func() {
					sums := grid(height, 2, func(int, int) VecVirtual { return avx512.zero() })
					x, b := aStride.cursor(a, height), pointer("b")
					ADDQ(column, b)
					repeat(integer("depth"), 1, func() {
						row := ZMM()
						VMOVUPD_Z(Mem{Base: b}, K1, row)
						for i, parts := range sums {
							for part, sum := range parts {
								VFMADD231PD_BCST(x.row(i).Offset(part*doubleSize), row, sum)
							}
						}
						x.advance(floats)
						ADDQ(bStride, b)
					})
					for _, parts := range sums {
						VPERMILPD(U8(0b01010101), parts[1], parts[1])
						VFMADDSUB213PD(parts[1], ones, parts[0])
						VADDPD(Mem{Base: dst}, parts[0], K1, parts[0])
						VMOVUPD(parts[0], K1, Mem{Base: dst})
						ADDQ(bStride, dst)
					}
					aStride.skip(a, height)
				})
			}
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
