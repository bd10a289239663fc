package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// maskTable holds a vector of ones and then eight of zeros.
var maskTable Mem

func defineMaskTable() {
	maskTable = GLOBL("masks", RODATA|NOPTR)
	for offset := 0; offset < 9*vectorSize; offset += 8 {
		if offset < vectorSize {
			DATA(offset, I64(-1))
		} else {
			DATA(offset, I64(0))
		}
	}
}

// firstLanes finds the mask of a vector's first count lanes.
func firstLanes(count Register) Mem {
	end, back := GP64(), clone(count)
	LEAQ(maskTable.Offset(vectorSize), end)
	NEGQ(back)
	return Mem{Base: end, Index: back, Scale: floatSize}
}

// storeBytes writes the first size bytes of v, a power of two.
func storeBytes(v VecVirtual, size int, to Mem) {
	switch size {
	case 32:
		VMOVUPS(v, to)
	case 16:
		VMOVUPS(v.AsX(), to)
	case 8:
		VMOVSD(v.AsX(), to)
	case 4:
		VMOVSS(v.AsX(), to)
	case 2:
		VPEXTRW(U8(0), v.AsX(), to)
	case 1:
		VPEXTRB(U8(0), v.AsX(), to)
	}
}

// storeFirst writes the first count elements of v, fewer than lanes, in pieces: masked stores are very slow on AMD.
func storeFirst(v VecVirtual, size int, count Register, to Mem) {
	rest, p := YMM(), GP64()
	VMOVAPS(v, rest)
	LEAQ(to, p)
	for piece := lanes / 2; piece > 0; piece /= 2 {
		ifAny(count, piece, func() {
			bytes := piece * size
			storeBytes(rest, bytes, Mem{Base: p})
			switch {
			case piece == 1:
				return
			case bytes == vectorSize/2:
				VEXTRACTF128(U8(1), rest, rest.AsX())
			default:
				VPSRLDQ(U8(bytes), rest, rest)
			}
			add(bytes, p)
		})
	}
}

// loadFirst reads count bytes or 16-bit words, for which there is no masked load. count is at least 1.
func loadFirst(size int, count Register, from Mem) Register {
	v, p, i := avx2.zero().AsX(), GP64(), clone(count)
	LEAQ(from, p)
	insert := VPINSRB
	if size == 2 {
		insert = VPINSRW
	}
	loop := newLabel("gather")
	Label(loop)
	VPSLLDQ(U8(size), v, v)
	insert(U8(0), Mem{Base: p, Index: i, Scale: uint8(size), Disp: -size}, v, v)
	DECQ(i)
	JNZ(LabelRef(loop))
	return v
}

// stride is the bytes from one row of a matrix to the next. Addressing can double it, but not triple it.
type stride struct{ one, three Register }

func newStride(param string) stride {
	return stride{scaled(param, floatSize), scaled(param, 3*floatSize)}
}

// skip moves p down by n rows.
func (s stride) skip(p Register, n int) {
	if n == 6 {
		LEAQ(Mem{Base: p, Index: s.three, Scale: 2}, p)
	} else {
		LEAQ(Mem{Base: p, Index: s.one, Scale: uint8(n)}, p)
	}
}

// cursor is a place in each of a few consecutive rows.
type cursor struct {
	stride
	pointers []Register // one for every four rows
}

func (s stride) cursor(first Register, rows int) cursor {
	c := cursor{s, []Register{clone(first)}}
	if rows > 4 {
		c.pointers = append(c.pointers, GP64())
		LEAQ(Mem{Base: first, Index: s.one, Scale: 4}, c.pointers[1])
	}
	return c
}

func (c cursor) row(i int) Mem {
	p := c.pointers[i/4]
	return [...]Mem{
		{Base: p},
		{Base: p, Index: c.one, Scale: 1},
		{Base: p, Index: c.one, Scale: 2},
		{Base: p, Index: c.three, Scale: 1},
	}[i%4]
}

// advance moves along the rows by n floats.
func (c cursor) advance(n int) {
	for _, p := range c.pointers {
		add(n*floatSize, p)
	}
}

// loadHalves fills the halves of a register from two places.
func loadHalves(low, high Mem) VecVirtual {
	v := YMM()
	VBROADCASTF128(low, v)
	VINSERTF128(U8(1), high, v, v)
	return v
}
