package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// width is a size of vector. Most instructions work alike on each four floats of it.
type width struct {
	lanes  int
	vector func() VecVirtual
	suffix string // of its functions' names
}

var (
	avx2   = width{lanes, YMM, ""}
	avx512 = width{broadLanes, ZMM, "By512"}
)

func (w width) size() int { return w.lanes * floatSize }

func (w width) load(at Mem) VecVirtual {
	v := w.vector()
	VMOVUPS(at, v)
	return v
}

func (w width) loadRow(from Register, vectors int) (row []VecVirtual) {
	for j := range vectors {
		row = append(row, w.load(Mem{Base: from, Disp: j * w.size()}))
	}
	return row
}

func (w width) zero() VecVirtual {
	v := w.vector()
	VXORPS(v, v, v)
	return v
}

// halve returns the eight sums that sixteen come to.
func (w width) halve(sums VecVirtual, extract, add func(...Op)) VecVirtual {
	if w.lanes == lanes {
		return sums
	}
	half := YMM()
	extract(U8(1), sums, half)
	add(sums.AsY(), half, half)
	return half
}

func (w width) broadcast(at Mem) VecVirtual {
	v := w.vector()
	VBROADCASTSS(at, v)
	return v
}

// both applies two instructions to x and y.
func (w width) both(first, second func(...Op), x, y VecVirtual) (a, b VecVirtual) {
	a, b = w.vector(), w.vector()
	first(y, x, a)
	second(y, x, b)
	return a, b
}

// fourOfEach returns a load that repeats each of a few consecutive floats four times.
func (w width) fourOfEach() func(Mem) VecVirtual {
	if w.lanes == lanes {
		return func(at Mem) VecVirtual {
			v := w.broadcast(at)
			VBLENDPS(U8(0xf0), w.broadcast(at.Offset(floatSize)), v, v)
			return v
		}
	}
	table := GLOBL("fourOfEach", RODATA|NOPTR)
	for i := range w.lanes {
		DATA(i*floatSize, U32(uint32(i/4)))
	}
	picks := w.load(table)
	return func(at Mem) VecVirtual {
		v := w.vector()
		VBROADCASTF32X4(at, v)
		VPERMPS(v, picks, v)
		return v
	}
}

// transposeFours transposes the 4 × 4 matrix in the first four floats of v, that in the next four, and so on.
func (w width) transposeFours(v [4]VecVirtual) (t [4]VecVirtual) {
	low01, high01 := w.both(VUNPCKLPS, VUNPCKHPS, v[0], v[1])
	low23, high23 := w.both(VUNPCKLPS, VUNPCKHPS, v[2], v[3])
	t[0], t[1] = w.both(VUNPCKLPD, VUNPCKHPD, low01, low23)
	t[2], t[3] = w.both(VUNPCKLPD, VUNPCKHPD, high01, high23)
	return t
}

// pickQuarters returns the instruction that takes two chosen quarters from each of two broad vectors.
func pickQuarters(choice U8) func(...Op) {
	return func(ops ...Op) { VSHUFF32X4(append([]Op{choice}, ops...)...) }
}

// interleaveFours returns the first four floats of each of v, then the next four of each, and so on.
func (w width) interleaveFours(v [4]VecVirtual) (t [4]VecVirtual) {
	pick := func(choice U8) func(...Op) {
		if w.lanes == broadLanes {
			return pickQuarters(choice)
		}
		return func(ops ...Op) { VPERM2F128(choice, ops[0], ops[1], ops[2]) }
	}
	if w.lanes == lanes {
		t[0], t[2] = w.both(pick(0x20), pick(0x31), v[0], v[1])
		t[1], t[3] = w.both(pick(0x20), pick(0x31), v[2], v[3])
		return t
	}
	low01, high01 := w.both(pick(0x44), pick(0xee), v[0], v[1])
	low23, high23 := w.both(pick(0x44), pick(0xee), v[2], v[3])
	t[0], t[1] = w.both(pick(0x88), pick(0xdd), low01, low23)
	t[2], t[3] = w.both(pick(0x88), pick(0xdd), high01, high23)
	return t
}
