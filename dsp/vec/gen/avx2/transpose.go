package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// transposes emits the moves between count frames, at least 8, and the planes that hold one float of each.
func transposes() {
	const general = "func(planes, frames []float32, count, width, planeStride, frameStride int)" // width is at least 4
	function("toPlanes", general, func() {
		eachTile(func(planes, frames cursor) {
			var v [4]VecVirtual
			for i := range v {
				v[i] = loadHalves(frames.row(i), frames.row(i+4))
			}
			for i, plane := range avx2.transposeFours(v) {
				VMOVUPS(plane, planes.row(i))
			}
		})
	})
	function("toFrames", general, func() {
		eachTile(func(planes, frames cursor) {
			var v [4]VecVirtual
			for i := range v {
				v[i] = avx2.load(planes.row(i))
			}
			for i, pair := range avx2.transposeFours(v) {
				VMOVUPS(pair.AsX(), frames.row(i))
				VEXTRACTF128(U8(1), pair, frames.row(i+4))
			}
		})
	})

	const (
		pairs      = "func(re, im, frames []float32)"
		swapMiddle = U8(0b11_01_10_00)
	)
	function("splitPairs", pairs, func() {
		eachEightPairs(func(re, im, frames Mem) {
			x, y := avx2.load(frames), avx2.load(frames.Offset(vectorSize))
			for i, plane := range []Mem{re, im} {
				v := YMM()
				VSHUFPS(U8(0b10_00_10_00+i*0b01_01_01_01), y, x, v)
				VPERMPD(swapMiddle, v, v)
				VMOVUPS(v, plane)
			}
		})
	})
	function("joinPairs", pairs, func() {
		eachEightPairs(func(re, im, frames Mem) {
			x, y := YMM(), YMM()
			VPERMPD(swapMiddle, re, x)
			VPERMPD(swapMiddle, im, y)
			low, high := avx2.both(VUNPCKLPS, VUNPCKHPS, x, y)
			VMOVUPS(low, frames)
			VMOVUPS(high, frames.Offset(vectorSize))
		})
	})
}

// cover emits body for each step of length elements. The last step is moved back to end with them, so it repeats some
// work and needs no mask.
func cover(length Register, step int, body func(at Register)) {
	loop, done := newLabel("loop"), newLabel("done")
	at := zeroInteger()
	subtract(step, length)
	Label(loop)
	body(at)
	add(step, at)
	CMPQ(at, length)
	JLE(LabelRef(loop))
	subtract(step, at)
	CMPQ(at, length)
	JEQ(LabelRef(done))
	MOVQ(length, at)
	JMP(LabelRef(loop))
	Label(done)
}

// eachTile emits move for each tile of 4 planes and 8 frames.
func eachTile(move func(planes, frames cursor)) {
	planeStride, frameStride := newStride("planeStride"), newStride("frameStride")
	cover(integer("width"), 4, func(plane Register) {
		planes, frames := clone(plane), pointer("frames")
		IMULQ(planeStride.one, planes)
		ADDQ(address(Param("planes").Base()), planes)
		LEAQ(Mem{Base: frames, Index: plane, Scale: floatSize}, frames)
		cover(integer("count"), lanes, func(frame Register) {
			column, low, high := GP64(), clone(frame), GP64()
			LEAQ(Mem{Base: planes, Index: frame, Scale: floatSize}, column)
			IMULQ(frameStride.one, low)
			ADDQ(frames, low)
			LEAQ(Mem{Base: low, Index: frameStride.one, Scale: 4}, high)
			move(cursor{planeStride, []Register{column}}, cursor{frameStride, []Register{low, high}})
		})
	})
}

// eachEightPairs emits move for each 8 frames of two floats that follow each other without padding.
func eachEightPairs(move func(re, im, frames Mem)) {
	re, im, frames := pointer("re"), pointer("im"), pointer("frames")
	cover(Load(Param("re").Len(), GP64()), lanes, func(at Register) {
		move(Mem{Base: re}.Idx(at, floatSize), Mem{Base: im}.Idx(at, floatSize), Mem{Base: frames}.Idx(at, 2*floatSize))
	})
}
