package neon

import "fmt"

// panels holds the widths into which the columns of a product are cut, each with the height that fills the registers.
var panels = []struct{ width, height int }{{16, 4}, {12, 4}, {8, 8}, {4, 8}, {2, 8}, {1, 8}}

// product is the state of dst = a·b + bias as it moves down a panel.
type product struct {
	*function
	column, a, dst              register // the panel's offset in bytes; the next tile's first row
	aStride, bStride, dstStride register
}

// mul starts every element from its bias and takes its terms in order, so the shape of the tile does not show in it.
func (f *function) mul() {
	p := product{f, f.copy("ZR"), f.register(), f.register(), f.scaled("aStride", floatSize), f.scaled("bStride", floatSize), f.scaled("dstStride", floatSize)}
	cols := f.integer("cols")
	for _, panel := range panels {
		f.repeat(cols, panel.width, func() {
			f.emit("MOVD %s, %s", f.pointer("a"), p.a)
			f.emit("ADD %s, %s, %s", p.column, f.pointer("dst"), p.dst)
			rows := f.integer("rows")
			for _, height := range []int{panel.height, 2, 1} {
				f.repeat(rows, height, func() { p.tile(height, panel.width) })
			}
			f.add(panel.width*floatSize, p.column)
		})
	}
}

func (p product) tile(height, width int) {
	vectors, bytes := max(width/lanes, 1), min(width, lanes)*floatSize
	sums := p.biases(height, vectors, bytes)
	a, b, depth := p.rows(p.a, p.aStride, height), p.pointer("b"), p.integer("depth")
	p.skip(b, p.column, 1)
	for _, steps := range []int{lanes, 1} { // one load fetches a row's weights for four steps
		p.repeat(depth, steps, func() {
			var weights []vector
			for _, row := range a {
				weights = append(weights, p.next(steps*floatSize, row))
			}
			for k := range steps {
				p.scope(func() {
					for j := range vectors {
						term := p.load(bytes, b, j*vectorSize)
						for i := range height {
							p.do(fmlaLane(k), sums[i][j], term, weights[i])
						}
					}
				})
				p.skip(b, p.bStride, 1)
			}
		})
	}
	for _, row := range sums {
		for j, sum := range row {
			p.store(bytes, sum, p.dst, j*vectorSize)
		}
		p.skip(p.dst, p.dstStride, 1)
	}
	p.skip(p.a, p.aStride, height)
}

// biases returns a tile's sums, set to the bias or, if there is none, to zero.
func (p product) biases(height, vectors, bytes int) [][]vector {
	sums := p.zeros(height, vectors)
	p.scope(func() {
		none, bias := p.newLabel(), p.pointer("bias")
		p.emit("CBZ %s, %s", p.copy(place(p.param("bias").Len())), none)
		p.skip(bias, p.column, 1)
		for _, row := range sums {
			for j, sum := range row {
				p.emit("%s %d(%s), %s", moves[bytes], j*vectorSize, bias, sum)
			}
		}
		p.label(none)
	})
	return sums
}

func (f *function) zeros(height, width int) [][]vector {
	sums := make([][]vector, height)
	for i := range sums {
		for range width {
			sums[i] = append(sums[i], f.zero())
		}
	}
	return sums
}

// sides are those of the tiles of dot products.
var sides = []int{4, 2, 1}

// dots returns two partial sums, in float64, of the products of each of a's rows with each of b's. It works in float64
// throughout if told to.
func (f *function) dots(a, b []register, double bool) [][]vector {
	sums, cols, fuse, most := f.zeros(len(a), len(b)), f.integer("cols"), fmla, lanes
	if double {
		fuse, most = fmlaDoubles, lanes/2
	}
	for _, step := range []int{most, 1} {
		f.repeat(cols, step, func() {
			var loaded [2][]vector
			for side, rows := range [][]register{a, b} {
				for _, row := range rows {
					v := f.next(step*floatSize, row)
					if loaded[side] = append(loaded[side], v); double {
						f.do(fcvtl, v, v)
					}
				}
			}
			for i, x := range loaded[0] {
				for j, y := range loaded[1] {
					f.do(fuse, sums[i][j], x, y)
				}
			}
		})
	}
	for _, row := range sums {
		for _, sum := range row {
			if !double {
				f.widen(sum)
			}
		}
	}
	return sums
}

// addTile adds the totals of a tile, or of its transpose, to the matrix at dst.
func (f *function) addTile(dst, stride register, height, width int, at func(i, j int) vector) {
	f.scope(func() {
		row := f.copy(dst)
		for i := range height {
			for j := range width {
				f.addTotal(at(i, j), fmt.Sprintf("%d(%s)", j*doubleSize, row))
			}
			f.skip(row, stride, 1)
		}
	})
}

// correlate takes the rows of b in groups, which stay in cache while the rows of a pass.
func (f *function) correlate() {
	aStride, bStride, dstStride := f.scaled("aStride", floatSize), f.scaled("bStride", floatSize), f.scaled("bRows", doubleSize)
	b, bRows, column := f.pointer("b"), f.integer("bRows"), f.pointer("dst")
	for _, width := range sides {
		f.repeat(bRows, width, func() {
			a, aRows, dst := f.pointer("a"), f.integer("aRows"), f.copy(column)
			for _, height := range sides {
				f.repeat(aRows, height, func() {
					sums := f.dots(f.rows(a, aStride, height), f.rows(b, bStride, width), false)
					f.addTile(dst, dstStride, height, width, func(i, j int) vector { return sums[i][j] })
					f.skip(dst, dstStride, height)
					f.skip(a, aStride, height)
				})
			}
			f.skip(b, bStride, width)
			f.add(width*doubleSize, column)
		})
	}
}

// gram takes the rows in groups. It multiplies each with the rows above it, adding the results on both sides of the
// diagonal, and then with itself.
func (f *function) gram() {
	stride, dstStride := f.scaled("stride", floatSize), f.scaled("rows", doubleSize)
	group, left, done, top, edge := f.pointer("a"), f.integer("rows"), f.copy("ZR"), f.pointer("dst"), f.pointer("dst")
	for _, side := range sides { // each divides the rows above it
		f.repeat(left, side, func() {
			above, upper, lower := f.pointer("a"), f.copy(top), f.copy(edge)
			tile := func() [][]vector {
				sums := f.dots(f.rows(above, stride, side), f.rows(group, stride, side), true)
				f.addTile(upper, dstStride, side, side, func(i, j int) vector { return sums[i][j] })
				return sums
			}
			f.repeat(f.copy(done), side, func() {
				sums := tile()
				f.addTile(lower, dstStride, side, side, func(i, j int) vector { return sums[j][i] })
				f.skip(above, stride, side)
				f.skip(upper, dstStride, side)
				f.add(side*doubleSize, lower)
			})
			tile()
			f.skip(group, stride, side)
			f.skip(edge, dstStride, side)
			f.add(side*doubleSize, top)
			f.add(side, done)
		})
	}
}
