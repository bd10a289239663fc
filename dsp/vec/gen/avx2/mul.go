package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// panels holds the widths into which the columns of a product are cut, each with the height that gives it enough
// accumulators. Being exact, they need no masks. Those under two vectors wide hold two rows in each register, which
// fills the lanes and halves the broadcasts.
var panels = []struct{ width, height int }{{24, 4}, {16, 6}, {12, 6}, {8, 8}, {4, 8}, {2, 8}, {1, 8}}

// product is the state of dst = a·b + bias as it moves down a panel.
type product struct {
	column, bias       Register // the panel's offset in bytes, and its bias
	a, dst             Register // the next tile's first row
	aStride            stride
	bStride, dstStride Register
}

const mulSignature = "func(dst, a, b, bias []float32, rows, cols, depth, dstStride, aStride, bStride int)"

func newProduct() *product {
	return &product{
		column:    zeroInteger(),
		aStride:   newStride("aStride"),
		bStride:   scaled("bStride", floatSize),
		dstStride: scaled("dstStride", floatSize),
	}
}

// mul starts every element from its bias and takes its terms in order, so the shape of the tile does not show in it.
func mul() {
	function("mul", mulSignature, func() {
		p, cols := newProduct(), integer("cols")
		for _, panel := range panels {
			repeat(cols, panel.width, func() {
				p.panel(panel.width, panel.height, func(a cursor, b Register, height int) {
					if panel.width >= 2*lanes {
						p.wideTile(a, b, height, panel.width/lanes)
					} else {
						p.narrowTile(a, b, height, panel.width)
					}
				})
			})
		}
	})
}

// biasOrZeros points to the bias from an offset in bytes, or to zeros if there is none.
func biasOrZeros(offset Register) Register {
	bias, given := GP64(), pointer("bias")
	LEAQ(maskTable.Offset(vectorSize), bias)
	ADDQ(offset, given)
	CMPQ(address(Param("bias").Len()), U8(0))
	CMOVQNE(given, bias)
	return bias
}

// panel covers the next width columns with tiles, and moves past them.
func (p *product) panel(width, tallest int, tile func(a cursor, b Register, height int)) {
	p.bias = biasOrZeros(p.column)
	p.a, p.dst = pointer("a"), pointer("dst")
	ADDQ(p.column, p.dst)
	rows := integer("rows")
	for _, height := range []int{tallest, 2, 1} {
		repeat(rows, height, func() {
			Commentf("%d rows of %d", height, width)
			a, b := p.aStride.cursor(p.a, height), pointer("b")
			ADDQ(p.column, b)
			tile(a, b, height)
			p.aStride.skip(p.a, height)
		})
	}
	add(width*floatSize, p.column)
}

func (p *product) wideTile(a cursor, b Register, height, vectors int) {
	loadRow := func(from Register) []VecVirtual { return avx2.loadRow(from, vectors) }
	sums := copies(loadRow(p.bias), height)
	p.accumulate(sums, a, b, loadRow, YMM)
	for _, row := range sums {
		for j, sum := range row {
			VMOVUPS(sum, Mem{Base: p.dst, Disp: j * vectorSize})
		}
		ADDQ(p.dstStride, p.dst)
	}
}

// accumulate adds a·b to a tile whose rows are whole registers, of the kind that vector returns.
func (p *product) accumulate(sums [][]VecVirtual, a cursor, b Register, loadRow func(Register) []VecVirtual, vector func() VecVirtual) {
	repeat(integer("depth"), 1, func() {
		row := loadRow(b)
		for i := range sums {
			weight := vector()
			VBROADCASTSS(a.row(i), weight)
			for j, sum := range sums[i] {
				VFMADD231PS(row[j], weight, sum)
			}
		}
		a.advance(1)
		ADDQ(p.bStride, b)
	})
}

// narrowTile keeps rows 2i and 2i+1 in the halves of its registers, four columns in each. A single row fills both.
func (p *product) narrowTile(a cursor, b Register, height, width int) {
	sums := copies(inBothHalves(p.bias, width), (height+1)/2)
	step := func(weights func(pair int) VecVirtual) {
		row := inBothHalves(b, width)
		ADDQ(p.bStride, b)
		for i := range sums {
			weight := weights(i)
			for j, sum := range sums[i] {
				VFMADD231PS(row[j], weight, sum)
			}
		}
	}
	depth := integer("depth")
	if height > 2 {
		repeat(depth, 4, func() { // one load fetches a row's weights for four steps
			var fours []VecVirtual
			for i := range sums {
				fours = append(fours, loadHalves(a.row(2*i), a.row(2*i+1)))
			}
			for k := range 4 {
				step(func(i int) VecVirtual {
					weights := YMM()
					VSHUFPS(U8(k*0b01010101), fours[i], fours[i], weights)
					return weights
				})
			}
			a.advance(4)
		})
	}
	repeat(depth, 1, func() {
		step(func(i int) VecVirtual {
			low, high := YMM(), YMM()
			VBROADCASTSS(a.row(2*i), low)
			if height > 1 {
				VBROADCASTSS(a.row(2*i+1), high)
				VBLENDPS(U8(0xf0), high, low, low)
			}
			return low
		})
		a.advance(1)
	})
	for i := range height {
		for j, sum := range sums[i/2] {
			if i%2 == 1 {
				VEXTRACTF128(U8(1), sum, sum.AsX())
			}
			storeBytes(sum, min(width, 4)*floatSize, Mem{Base: p.dst, Disp: j * vectorSize / 2})
		}
		ADDQ(p.dstStride, p.dst)
	}
}

// inBothHalves loads 1, 2 or a multiple of 4 floats, up to four into each half of a register.
func inBothHalves(from Register, width int) (row []VecVirtual) {
	for j := 0; j < width; j += 4 {
		v, at := YMM(), Mem{Base: from, Disp: j * floatSize}
		switch width {
		case 1:
			VBROADCASTSS(at, v)
		case 2:
			VBROADCASTSD(at, v)
		default:
			VBROADCASTF128(at, v)
		}
		row = append(row, v)
	}
	return row
}

// copies returns n rows of registers with the same contents, of which row is the first.
func copies(row []VecVirtual, n int) [][]VecVirtual {
	rows := [][]VecVirtual{row}
	for len(rows) < n {
		next := make([]VecVirtual, len(row))
		for j := range row {
			next[j] = YMM()
			VMOVAPS(row[j], next[j])
		}
		rows = append(rows, next)
	}
	return rows
}
