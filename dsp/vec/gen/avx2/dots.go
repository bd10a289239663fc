package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// precision is the arithmetic of a tile of dot products.
type precision struct {
	width
	step   int                                        // elements in a vector
	load   func(from Mem, mask VecVirtual) VecVirtual // mask is nil for a full vector
	fuse   func(...Op)
	finish func(sums VecVirtual) VecVirtual // gives four partial sums in float64
}

func single(w width) precision {
	load := func(from Mem, mask VecVirtual) VecVirtual {
		if mask == nil {
			return w.load(from)
		}
		v := YMM()
		VMASKMOVPS(from, mask, v)
		return v
	}
	return precision{w, w.lanes, load, VFMADD231PS, w.widen}
}

func double(w width) precision {
	load := func(from Mem, mask VecVirtual) VecVirtual {
		v := w.vector()
		if mask == nil {
			VCVTPS2PD(from, v)
		} else {
			VMASKMOVPS(from, mask.AsX(), v.AsX())
			VCVTPS2PD(v.AsX(), v)
		}
		return v
	}
	return precision{w, w.lanes / 2, load, VFMADD231PD, func(sums VecVirtual) VecVirtual { return w.halve(sums, VEXTRACTF64X4, VADDPD) }}
}

// correlate takes the rows of b in groups, which stay in cache while the rows of a pass.
func correlate(p precision) {
	function("correlate"+p.suffix, "func(dst []float64, a, b []float32, aRows, bRows, cols, aStride, bStride int)", func() {
		aStride, bStride := newStride("aStride"), newStride("bStride")
		b, bRows, column := pointer("b"), spill(integer("bRows")), spill(pointer("dst"))
		dstStride := spill(scaled("bRows", doubleSize))
		for _, group := range []struct {
			width   int
			heights []int
		}{{4, []int{2, 1}}, {2, []int{4, 2, 1}}, {1, []int{4, 1}}} {
			repeat(bRows, group.width, func() {
				a, aRows, dst := pointer("a"), integer("aRows"), clone(column)
				if p.squares(group.width) {
					repeat(aRows, 4, func() {
						p.square(aStride.cursor(a, 4), bStride.cursor(b, 4)).addTo(dst, dstStride)
						aStride.skip(a, 4)
					})
				}
				for _, height := range group.heights {
					repeat(aRows, height, func() {
						sums := p.rectangle(aStride.cursor(a, height), bStride.cursor(b, group.width), height, group.width)
						addRows(dst, dstStride, sums)
						aStride.skip(a, height)
					})
				}
				bStride.skip(b, group.width)
				add(group.width*doubleSize, column)
			})
		}
	})
}

// gram takes the rows in groups. It multiplies each with the rows above it, adding the results on both sides of the
// diagonal, and then with itself.
func gram(p precision) {
	function("gram"+p.suffix, "func(dst []float64, a []float32, rows, cols, stride int)", func() {
		stride, dstStride := newStride("stride"), spill(scaled("rows", doubleSize))
		group, left, done := pointer("a"), spill(integer("rows")), zeroInteger()
		for _, tile := range []struct{ width, height int }{{4, 2}, {2, 4}, {1, 2}} { // a height divides the rows above
			repeat(left, tile.width, func() {
				upper, lower := pointer("dst"), clone(done)
				LEAQ(Mem{Base: upper, Index: done, Scale: doubleSize}, upper)
				IMULQ(dstStride, lower)
				ADDQ(address(Param("dst").Base()), lower)
				above := pointer("a")
				if p.squares(tile.width) {
					tile.height = 4
				}
				repeat(clone(done), tile.height, func() {
					if a, b := stride.cursor(above, tile.height), stride.cursor(group, tile.width); p.squares(tile.width) {
						totals := p.square(a, b)
						totals.addTo(upper, dstStride)
						totals.transposed().addTo(clone(lower), dstStride)
					} else {
						sums := p.rectangle(a, b, tile.height, tile.width)
						addRows(upper, dstStride, sums)
						addRows(clone(lower), dstStride, transposed(sums))
					}
					stride.skip(above, tile.height)
					add(tile.height*doubleSize, lower)
				})
				addRows(upper, dstStride, p.triangle(stride.cursor(group, tile.width), tile.width))
				stride.skip(group, tile.width)
				add(tile.width, done)
			})
		}
	})
}

// squares reports whether there are registers enough for tiles as high as they are wide.
func (p precision) squares(width int) bool { return p.lanes == broadLanes && width == 4 }

// rectangle returns the partial sums of the products of each of a's rows with each of b's.
func (p precision) rectangle(a, b cursor, height, width int) [][]VecVirtual {
	sums := grid(height, width, func(int, int) VecVirtual { return p.zero() })
	p.alongRows(func(mask VecVirtual) {
		x := p.loadRows(a, height, mask)
		for j := range width {
			y := p.load(b.row(j), mask)
			for i := range height {
				p.fuse(y, x[i], sums[i][j])
			}
		}
	}, a, b)
	for _, row := range sums {
		for j, sum := range row {
			row[j] = p.finish(sum)
		}
	}
	return sums
}

// triangle is the rectangle of a with itself, in which each product is computed once.
func (p precision) triangle(a cursor, size int) [][]VecVirtual {
	sums := grid(size, size, func(i, j int) VecVirtual {
		if j > i {
			return nil
		}
		return p.zero()
	})
	p.alongRows(func(mask VecVirtual) {
		x := p.loadRows(a, size, mask)
		for i := range size {
			for j := range i + 1 {
				p.fuse(x[j], x[i], sums[i][j])
			}
		}
	}, a)
	for i := range size {
		for j := range i + 1 {
			sums[i][j] = p.finish(sums[i][j])
			sums[j][i] = sums[i][j]
		}
	}
	return sums
}

// alongRows emits step for each vector of the cols parameter's columns.
func (p precision) alongRows(step func(mask VecVirtual), cursors ...cursor) {
	count := integer("cols")
	repeat(count, p.step, func() {
		step(nil)
		for _, c := range cursors {
			c.advance(p.step)
		}
	})
	if p.lanes == broadLanes { // it is given whole vectors only
		return
	}
	ifAny(count, p.step-1, func() {
		mask := YMM()
		VMOVUPS(firstLanes(count), mask)
		step(mask)
	})
}

func (p precision) loadRows(c cursor, rows int, mask VecVirtual) (x []VecVirtual) {
	for i := range rows {
		x = append(x, p.load(c.row(i), mask))
	}
	return x
}

// addRows adds the totals of a tile to the matrix at dst, and moves dst down past them.
func addRows(dst Register, dstStride Op, sums [][]VecVirtual) {
	for _, row := range sums {
		addTotals(Mem{Base: dst}, row...)
		ADDQ(dstStride, dst)
	}
}

func grid(height, width int, at func(i, j int) VecVirtual) [][]VecVirtual {
	rows := make([][]VecVirtual, height)
	for i := range rows {
		for j := range width {
			rows[i] = append(rows[i], at(i, j))
		}
	}
	return rows
}

func transposed(rows [][]VecVirtual) [][]VecVirtual {
	return grid(len(rows[0]), len(rows), func(i, j int) VecVirtual { return rows[j][i] })
}

// spill moves a seldom used integer to the stack.
func spill(r Register) Mem {
	slot := AllocLocal(8)
	MOVQ(r, slot)
	return slot
}
