package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const broadLanes = 2 * lanes // floats in an AVX-512 vector

// mul512 is mul for processors with AVX-512, where it halves the one cost that every sample pays. It takes the same
// terms in the same order, so it gives the same bits. The last vector of a panel is masked.
func mul512() {
	function("mul512", mulSignature, func() {
		p, cols := newProduct(), integer("cols")
		KXNORW(K0, K0, K1)
		repeat(cols, 4*broadLanes, func() { p.broadPanel(4, 6) })
		repeat(cols, 2*broadLanes, func() { p.broadPanel(2, 8) })
		ifAny(cols, broadLanes-1, func() {
			mask, count := GP64(), clone(cols)
			ANDQ(U8(broadLanes-1), count)
			MOVQ(I32(-1), mask)
			BZHIQ(count, mask, mask)
			KMOVW(mask.As32(), K1)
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
	at := func(row Register, j int) Mem { return Mem{Base: row, Disp: j * broadLanes * floatSize} }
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
	p.panel(vectors*broadLanes, []int{tallest, 2, 1}, func(a cursor, b Register, height int) {
		var sums [][]VecVirtual
		for range height {
			sums = append(sums, loadRow(p.bias))
		}
		repeat(integer("depth"), 1, func() {
			row := loadRow(b)
			for i := range height {
				weight := ZMM()
				VBROADCASTSS(a.row(i), weight)
				for j := range vectors {
					VFMADD231PS(row[j], weight, sums[i][j])
				}
			}
			a.advance(1)
			ADDQ(p.bStride, b)
		})
		for _, row := range sums {
			for j, sum := range row {
				move(j, sum, at(p.dst, j))
			}
			ADDQ(p.dstStride, p.dst)
		}
	})
}

// mulNarrow512 is the same for 4 or 8 columns and a multiple of 8 rows. A register holds four columns of four rows.
func mulNarrow512() {
	function("mulNarrow512", mulSignature, func() {
		for i, k := range quarters {
			mask := GP32()
			MOVL(U32(0xf0<<(4*i)), mask)
			KMOVW(mask, k)
		}
		p, cols := newProduct(), integer("cols")
		for _, width := range []int{8, 4} {
			repeat(cols, width, func() {
				p.panel(width, []int{8}, func(a cursor, b Register, height int) { p.quarteredTile(a, b, height, width) })
			})
		}
	})
}

// quarters mask all but the first quarter of a register.
var quarters = []Register{K1, K2, K3}

func (p *product) quarteredTile(a cursor, b Register, height, width int) {
	inAllQuarters := func(from Register) (row []VecVirtual) {
		for j := 0; j < width; j += 4 {
			row = append(row, ZMM())
			VBROADCASTF32X4(Mem{Base: from, Disp: j * floatSize}, row[j/4])
		}
		return row
	}
	// fourRows fills each quarter from a row of its own.
	fourRows := func(first int, broadcast func(...Op)) VecVirtual {
		v := ZMM()
		broadcast(a.row(first), v)
		for i, k := range quarters {
			broadcast(a.row(first+i+1), k, v)
		}
		return v
	}
	var sums [][]VecVirtual
	for range height / 4 {
		sums = append(sums, inAllQuarters(p.bias))
	}
	p.accumulate(a, b, sums, inAllQuarters,
		func(i int) VecVirtual { return fourRows(4*i, VBROADCASTF32X4) },
		func(i int) VecVirtual { return fourRows(4*i, VBROADCASTSS) })
	for i := range height {
		for j, sum := range sums[i/4] {
			VEXTRACTF32X4(U8(i%4), sum, Mem{Base: p.dst, Disp: 4 * j * floatSize})
		}
		ADDQ(p.dstStride, p.dst)
	}
}
