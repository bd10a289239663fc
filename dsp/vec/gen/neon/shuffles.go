package neon

import "strings"

// cover emits body for each vector of length elements. The last is moved back to end with them, so it repeats some work.
func (f *function) cover(length register, body func(at register)) {
	loop, done, at := f.newLabel(), f.newLabel(), f.copy("ZR")
	f.emit("SUB $%d, %s", lanes, length)
	f.label(loop)
	f.scope(func() { body(at) })
	f.emit("CMP %s, %s", length, at)
	f.emit("BEQ %s", done)
	f.add(lanes, at)
	f.emit("CMP %s, %s", length, at)
	f.emit("CSEL GT, %s, %s, %[2]s", length, at)
	f.emit("B %s", loop)
	f.label(done)
}

// transpose moves tiles of 4 × 4 between frames and planes.
func (f *function) transpose(toPlanes bool) {
	planes, frames := f.pointer("planes"), f.pointer("frames")
	planeStride, frameStride := f.scaled("planeStride", floatSize), f.scaled("frameStride", floatSize)
	corner := func(matrix, stride, row, column register) register {
		p := f.register()
		f.emit("MADD %s, %s, %s, %s", row, matrix, stride, p)
		f.skip(p, column, floatSize)
		return p
	}
	f.cover(f.integer("width"), func(plane register) {
		f.cover(f.integer("count"), func(frame register) {
			src, srcStride, dst, dstStride := corner(planes, planeStride, plane, frame), planeStride, corner(frames, frameStride, frame, plane), frameStride
			if toPlanes {
				src, srcStride, dst, dstStride = dst, dstStride, src, srcStride
			}
			var v [lanes]vector
			for i := range v {
				v[i] = f.load(vectorSize, src, 0)
				f.skip(src, srcStride, 1)
			}
			for _, zip := range []instruction{zip1, zip2} {
				upper, lower := f.fresh(zip, v[0], v[1]), f.fresh(zip, v[2], v[3])
				for _, join := range []instruction{zip1Doubles, zip2Doubles} {
					f.store(vectorSize, f.fresh(join, upper, lower), dst, 0)
					f.skip(dst, dstStride, 1)
				}
			}
		})
	})
}

// list names consecutive registers, for a load or store that interleaves them.
func list(vectors ...vector) string {
	names := make([]string, len(vectors))
	for i, v := range vectors {
		if names[i] = v.singles(); v != vectors[0]+vector(i) {
			panic("the registers are not consecutive")
		}
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// pairs splits frames of two floats into planes, or joins them.
func (f *function) pairs(split bool) {
	re, im, frames := f.pointer("re"), f.pointer("im"), f.pointer("frames")
	f.cover(f.copy(place(f.param("re").Len())), func(at register) {
		x, y, both := f.copy(re), f.copy(im), f.copy(frames)
		f.skip(x, at, floatSize)
		f.skip(y, at, floatSize)
		f.skip(both, at, 2*floatSize)
		if !split {
			f.emit("VST2 %s, (%s)", list(f.load(vectorSize, x, 0), f.load(vectorSize, y, 0)), both)
			return
		}
		first, second := f.vector(), f.vector()
		f.emit("VLD2 (%s), %s", both, list(first, second))
		f.store(vectorSize, first, x, 0)
		f.store(vectorSize, second, y, 0)
	})
}

// shuffle is the kernel of vec.Shuffle.
func (f *function) shuffle() {
	const steps = 8
	dst, src, dstStep, srcStep, pitch := f.pointer("dst"), f.pointer("src"), f.integer("dstStep"), f.integer("srcStep"), f.integer("pitch")
	f.repeat(f.integer("steps"), steps, func() {
		var sums [steps]vector
		for i := range sums {
			sums[i] = f.zero()
		}
		term := f.pointer("terms")
		f.repeat(f.integer("count"), 1, func() {
			picks, row, from := f.next(vectorSize, term), f.register(), f.register()
			f.emit("LDP.P %d(%s), (%s, %s)", 2*doubleSize, term, row, from)
			f.emit("MADD %s, %s, %s, %[2]s", row, from, pitch)
			f.skip(from, src, 1)
			for _, sum := range sums {
				v := f.load(vectorSize, from, 0)
				f.do(orr, sum, sum, f.do(tblBytes, v, v, picks))
				f.skip(from, srcStep, 1)
			}
		})
		for _, sum := range sums {
			f.store(vectorSize, sum, dst, 0)
			f.skip(dst, dstStep, 1)
		}
		f.skip(src, srcStep, steps)
	})
}

// narrowDoubles is the kernel of vec.NarrowF64.
func (f *function) narrowDoubles() {
	dst, src := f.pointer("dst"), f.pointer("src")
	f.cover(f.copy(place(f.param("dst").Len())), func(at register) {
		to, from := f.copy(dst), f.copy(src)
		f.skip(to, at, floatSize)
		f.skip(from, at, doubleSize)
		low := f.fresh(fcvtn, f.load(vectorSize, from, 0))
		f.store(vectorSize, f.do(fcvtn2, low, f.load(vectorSize, from, vectorSize)), to, 0)
	})
}

const (
	radix       = 4
	twiddleRows = 2 * (radix - 1)
)

// pass returns pointers to the quarters of a radix-4 pass's input, to its output, and to the rows of its twiddles.
func (f *function) pass() (src [2][]register, dst [2]register, twiddles []register) {
	quarter := f.scaled("quarter", floatSize)
	src = [2][]register{f.rows(place(f.param("re").Base()), quarter, radix), f.rows(place(f.param("im").Base()), quarter, radix)}
	return src, [2]register{f.pointer("dstRe"), f.pointer("dstIm")}, f.rows(place(f.param("twiddles").Base()), f.scaled("twiddleStride", floatSize), twiddleRows)
}

// radix4Span1 has a twiddle for each lane, and interleaves its results.
func (f *function) radix4Span1() {
	src, dst, twiddles := f.pass()
	f.repeat(f.integer("quarter"), lanes, func() {
		var w [twiddleRows]vector
		for k, row := range twiddles {
			w[k] = f.next(vectorSize, row)
		}
		for part, y := range f.butterfly(src, w) {
			f.emit("VST4.P %s, %d(%s)", list(y[:]...), radix*vectorSize, dst[part])
		}
	})
}

// radix4Wide is for a span of whole vectors.
func (f *function) radix4Wide() {
	src, dst, twiddles := f.pass()
	span := f.scaled("span", floatSize)
	f.repeat(f.integer("groups"), 1, func() {
		var w [twiddleRows]vector
		for k, row := range twiddles {
			w[k] = f.vector()
			f.emit("VLD1R.P %d(%s), %s", floatSize, row, list(w[k]))
		}
		f.repeat(f.integer("span"), lanes, func() {
			row := f.register()
			for part, y := range f.butterfly(src, w) {
				f.emit("MOVD %s, %s", dst[part], row)
				for _, v := range y {
					f.store(vectorSize, v, row, 0)
					f.skip(row, span, 1)
				}
				f.add(vectorSize, dst[part])
			}
		})
		for _, p := range dst {
			f.skip(p, span, 2)
			f.skip(p, span, 1)
		}
	})
}

// butterfly returns the real and the imaginary parts of the twiddled four-point transforms of the next vector of each quarter.
func (f *function) butterfly(src [2][]register, w [twiddleRows]vector) (y [2][radix]vector) {
	for k := range 2 * radix {
		y[k/radix][k%radix] = f.vector()
	}
	var even, odd, evenLess, oddLess [2]vector
	for part, quarters := range src {
		a, b, c, d := f.next(vectorSize, quarters[0]), f.next(vectorSize, quarters[1]), f.next(vectorSize, quarters[2]), f.next(vectorSize, quarters[3])
		even[part], odd[part] = f.fresh(fadd, a, c), f.fresh(fadd, b, d)
		evenLess[part], oddLess[part] = f.do(fsub, a, a, c), f.do(fsub, b, b, d)
		f.do(fadd, y[part][0], even[part], odd[part])
	}
	for k := 1; k < radix; k++ {
		f.scope(func() {
			var re, im vector
			if k == 2 {
				re, im = f.fresh(fsub, even[0], odd[0]), f.fresh(fsub, even[1], odd[1])
			} else {
				signs := [...]instruction{fadd, fsub}
				re, im = f.fresh(signs[k/2], evenLess[0], oddLess[1]), f.fresh(signs[1-k/2], evenLess[1], oddLess[0])
			}
			cos, sin := w[2*k-2], w[2*k-1]
			f.do(fmls, f.do(fmul, y[0][k], re, cos), im, sin)
			f.do(fmla, f.do(fmul, y[1][k], im, cos), re, sin)
		})
	}
	return y
}
