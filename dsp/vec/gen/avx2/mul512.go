package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	broadLanes = 2 * lanes // floats in an AVX-512 vector
	broadSize  = broadLanes * floatSize
)

// mul512 is mul for processors with AVX-512, where it halves the one cost that every sample pays. It takes the same
// terms in the same order, so it gives the same bits. The last vector of a panel is masked.
func mul512() {
	function("mul512", mulSignature, func() {
		p, cols := newProduct(), integer("cols")
		KXNORW(K0, K0, K1)
		repeat(cols, 4*broadLanes, func() { p.broadPanel(4, 4) })
		repeat(cols, 2*broadLanes, func() { p.broadPanel(2, 8) })
		ifAny(cols, broadLanes-1, func() {
			count := clone(cols)
			ANDQ(U8(broadLanes-1), count)
			maskFirst(count)
		})
		add(broadLanes-1, cols) // rounds up to whole vectors
		repeat(cols, 2*broadLanes, func() { p.broadPanel(2, 8) })
		repeat(cols, broadLanes, func() { p.broadPanel(1, 8) })
	})
}

func (p *product) broadPanel(vectors, tallest int) {
	// move copies vector j of a row, in either direction.
	move := func(j int, from, to Op) {
		if j == vectors-1 {
			VMOVUPS(from, K1, to)
		} else {
			VMOVUPS(from, to)
		}
	}
	at := func(row Register, j int) Mem { return Mem{Base: row, Disp: j * broadSize} }
	loadRow := func(from Register) (row []VecVirtual) {
		for j := range vectors {
			row = append(row, ZMM())
			if j == vectors-1 {
				VMOVUPS_Z(at(from, j), K1, row[j])
			} else {
				VMOVUPS(at(from, j), row[j])
			}
		}
		return row
	}
	p.panel(vectors*broadLanes, tallest, func(a cursor, b Register, height int) {
		var sums [][]VecVirtual
		for range height {
			sums = append(sums, loadRow(p.bias))
		}
		p.accumulate(sums, a, b, func(from Register) []VecVirtual {
			for j := 0; vectors == 4 && j < vectors; j++ { // a long b has more rows than the processor can follow
				PREFETCHT0(at(from, vectors+j))
			}
			return loadRow(from)
		}, ZMM)
		for _, row := range sums {
			for j, sum := range row {
				move(j, sum, at(p.dst, j))
			}
			ADDQ(p.dstStride, p.dst)
		}
	})
}

// mulFours512 is the same for dense rows of 4 floats in and out, which is two antennas to two lanes.
// Several whole rows fit in a register, and b stays in registers throughout. dst is a multiple of four vectors long.
func mulFours512() {
	const name, width, unroll = "mul512by4", 4, 4
	firsts := GLOBL(name+"Firsts", RODATA|NOPTR) // where each lane's row begins
	for i := range broadLanes {
		DATA(i*floatSize, U32(uint32(i/width*width)))
	}
	function(name, "func(dst, a, b, bias []float32)", func() {
		dst, a, b := pointer("dst"), pointer("a"), pointer("b")
		bias, minusOne := ZMM(), ZMM()
		VBROADCASTF32X4(Mem{Base: biasOrZeros(zeroInteger())}, bias)
		VPBROADCASTD(maskTable, minusOne)
		rows, picks := make([]VecVirtual, width), make([]VecVirtual, width)
		for k := range width {
			rows[k], picks[k] = ZMM(), ZMM()
			VBROADCASTF32X4(Mem{Base: b, Disp: k * width * floatSize}, rows[k])
			if k == 0 {
				VMOVUPS(firsts, picks[k])
			} else {
				VPSUBD(minusOne, picks[k-1], picks[k])
			}
		}
		repeat(Load(Param("dst").Len(), GP64()), unroll*broadLanes, func() {
			var inputs, sums [unroll]VecVirtual
			for i := range unroll {
				inputs[i], sums[i] = ZMM(), ZMM()
				VMOVUPS(Mem{Base: a, Disp: i * broadSize}, inputs[i])
				PREFETCHT0(Mem{Base: a, Disp: i*broadSize + 4096})
				VMOVAPS(bias, sums[i])
			}
			for k := range width {
				for i, sum := range sums {
					weights := ZMM()
					VPERMPS(inputs[i], picks[k], weights)
					VFMADD231PS(rows[k], weights, sum)
				}
			}
			for i, sum := range sums {
				VMOVUPS(sum, Mem{Base: dst, Disp: i * broadSize})
			}
			add(unroll*broadSize, a)
			add(unroll*broadSize, dst)
		})
	})
}
