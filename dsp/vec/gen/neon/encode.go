package neon

import "fmt"

// Go's assembler lacks most of NEON's floating-point instructions, so all vector arithmetic is written as words. The
// encodings are those of the Arm Architecture Reference Manual, with every register field zero.

// vector is a register's number.
type vector uint32

func (v vector) String() string { return fmt.Sprint("F", uint32(v)) }

// singles names the register as four floats.
func (v vector) singles() string { return fmt.Sprintf("V%d.S4", uint32(v)) }

// instruction works on four 32-bit lanes, unless its name says otherwise.
type instruction struct {
	name string
	word uint32
}

var (
	fadd   = instruction{"fadd", 0x4e20d400}
	fsub   = instruction{"fsub", 0x4ea0d400}
	fmul   = instruction{"fmul", 0x6e20dc00}
	fdiv   = instruction{"fdiv", 0x6e20fc00}
	fmla   = instruction{"fmla", 0x4e20cc00}
	fmls   = instruction{"fmls", 0x4ea0cc00}
	fmin   = instruction{"fmin", 0x4ea0f400}
	fmax   = instruction{"fmax", 0x4e20f400}
	fcmeq  = instruction{"fcmeq", 0x4e20e400}
	fcmgt  = instruction{"fcmgt", 0x6ea0e400}
	fsqrt  = instruction{"fsqrt", 0x6ea1f800}
	fcvtns = instruction{"fcvtns", 0x4e21a800}
	scvtf  = instruction{"scvtf", 0x4e21d800}

	and    = instruction{"and", 0x4e201c00}
	orr    = instruction{"orr", 0x4ea01c00}
	eor    = instruction{"eor", 0x6e201c00}
	bsl    = instruction{"bsl", 0x6e601c00}
	addInt = instruction{"add", 0x4ea08400}
	subInt = instruction{"sub", 0x6ea08400}

	uxtlBytes = instruction{"uxtl.8h", 0x2f08a400}
	sxtlBytes = instruction{"sxtl.8h", 0x0f08a400}
	sxtlWords = instruction{"sxtl.4s", 0x0f10a400}
	xtnWords  = instruction{"xtn.4h", 0x0e612800}
	xtnBytes  = instruction{"xtn.8b", 0x0e212800}

	fcvtn        = instruction{"fcvtn.2s", 0x0e616800}
	fcvtn2       = instruction{"fcvtn2.4s", 0x4e616800}
	fcvtl        = instruction{"fcvtl.2d", 0x0e617800}
	fcvtl2       = instruction{"fcvtl2.2d", 0x4e617800}
	faddDoubles  = instruction{"fadd.2d", 0x4e60d400}
	fmlaDoubles  = instruction{"fmla.2d", 0x4e60cc00}
	faddpDoubles = instruction{"faddp.d", 0x7e70d800}

	tblBytes    = instruction{"tbl.16b", 0x4e000000}
	zip1        = instruction{"zip1", 0x4e803800}
	zip2        = instruction{"zip2", 0x4e807800}
	zip1Doubles = instruction{"zip1.2d", 0x4ec03800}
	zip2Doubles = instruction{"zip2.2d", 0x4ec07800}
)

func shl(n uint32) instruction  { return instruction{fmt.Sprint("shl #", n), 0x4f005400 | (32+n)<<16} }
func sshr(n uint32) instruction { return instruction{fmt.Sprint("sshr #", n), 0x4f000400 | (64-n)<<16} }

// fmlaLane multiplies by one lane of its last operand.
func fmlaLane(i int) instruction {
	return instruction{fmt.Sprintf("fmla [%d]", i), 0x4f801000 | uint32(i&1)<<21 | uint32(i>>1)<<11}
}

// do emits an instruction with one or two sources, and returns its destination.
func (f *function) do(in instruction, dst vector, sources ...vector) vector {
	word, text := in.word|uint32(dst), fmt.Sprint(in.name, " v", uint32(dst))
	for k, source := range sources {
		word |= uint32(source) << [...]int{5, 16}[k]
		text += fmt.Sprint(", v", uint32(source))
	}
	f.emit("WORD $0x%08x // %s", word, text)
	return dst
}

// fresh is do into a new register.
func (f *function) fresh(in instruction, sources ...vector) vector {
	return f.do(in, f.vector(), sources...)
}

func (f *function) zero() vector {
	v := f.vector()
	return f.do(eor, v, v, v)
}

// moves are the loads and stores of a register's first so many bytes. A load clears the rest.
var moves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

func (f *function) load(bytes int, from register, offset int) vector {
	v := f.vector()
	f.emit("%s %d(%s), %s", moves[bytes], offset, from, v)
	return v
}

// next loads, and moves the pointer past what it has loaded.
func (f *function) next(bytes int, from register) vector {
	v := f.vector()
	f.emit("%s.P %d(%s), %s", moves[bytes], bytes, from, v)
	return v
}

func (f *function) store(bytes int, v vector, to register, offset int) {
	f.emit("%s %s, %d(%s)", moves[bytes], v, offset, to)
}

// widen turns four partial sums in float32 into two in float64, in place.
func (f *function) widen(sums vector) {
	f.scope(func() {
		high := f.fresh(fcvtl2, sums)
		f.do(faddDoubles, sums, f.do(fcvtl, sums, sums), high)
	})
}

// addTotal adds the total of two sums in float64 to a place in memory.
func (f *function) addTotal(sums vector, place string) {
	f.scope(func() {
		total, old := f.fresh(faddpDoubles, sums), f.vector()
		f.emit("FMOVD %s, %s", place, old)
		f.emit("FADDD %s, %s", old, total)
		f.emit("FMOVD %s, %s", total, place)
	})
}
