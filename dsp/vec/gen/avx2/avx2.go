// Package avx2 is the back end for x86 processors with AVX2 and FMA. It compiles the kernels of package lane, and holds
// the matrix kernels, whose shapes depend on the registers at hand.
package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"
	"regexp"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/unmix-sdr/unmix/dsp/vec/gen/lane"
)

const (
	lanes      = 8 // floats in a vector
	floatSize  = 4 // bytes
	doubleSize = 8
	vectorSize = lanes * floatSize
)

// Write writes the matrix kernels and the given ones to the files named by avo's flags.
func Write(kernels []lane.Kernel) {
	ConstraintExpr("!purego")
	defineMaskTable()
	mul()
	mul512()
	mulFours512()
	mixes()
	mulComplex()
	mulComplex512()
	squaredDistance512()
	for _, w := range []width{avx2, avx512} {
		correlate(single(w))
		gram(double(w))
		butterflies(w)
	}
	transposes()
	shuffle()
	narrowDoubles()
	prefetch()
	for _, k := range kernels {
		compile(k)
	}
	pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(checkRegisters))
	Generate()
}

// checkRegisters refuses the vector registers from 16 up, which avo hands out although they need AVX-512, and although
// many narrower instructions cannot name them even then.
func checkRegisters(f *ir.Function) error {
	for _, id := range f.Allocation {
		if id.Kind() == KindVector && id.Index() >= 16 && !wholly512.MatchString(f.Name) {
			return fmt.Errorf("%s needs more than 16 vector registers: reorder its outputs or split it", f.Name)
		}
	}
	return nil
}

var wholly512 = regexp.MustCompile(`^(mul|mix|radix).*512`)

// function emits the function called name + "SIMD".
func function(name, signature string, body func()) {
	TEXT(name+"SIMD", NOSPLIT, signature)
	Pragma("noescape")
	labels = 0
	body()
	VZEROUPPER()
	RET()
}

var labels int // made so far in this function

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// repeat emits: for ; count >= step; count -= step { body }. The body must not use count.
func repeat(count Op, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	subtract(step, count)
	JLT(LabelRef(done))
	Label(loop)
	body()
	subtract(step, count)
	JGE(LabelRef(loop))
	Label(done)
	add(step, count)
}

// ifAny emits: if x&bits != 0 { body }.
func ifAny(x Register, bits int, body func()) {
	skip := newLabel("skip")
	TESTQ(U32(bits), x)
	JZ(LabelRef(skip))
	body()
	Label(skip)
}

func add(n int, x Op) { ADDQ(I32(n), x) }

func subtract(n int, x Op) { SUBQ(I32(n), x) }

func clone(x Op) Register {
	r := GP64()
	MOVQ(x, r)
	return r
}

// atMost emits: x = min(x, limit).
func atMost(x, limit Register) {
	CMPQ(x, limit)
	CMOVQGT(limit, x)
}

func zeroInteger() Register {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func address(c gotypes.Component) Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// integer loads an int parameter.
func integer(name string) Register { return Load(Param(name), GP64()) }

// pointer loads the address of a slice parameter's first element.
func pointer(name string) Register { return Load(Param(name).Base(), GP64()) }

// scaled loads an int parameter that counts elements of the given size, in bytes.
func scaled(name string, size uint64) Register {
	r := integer(name)
	IMUL3Q(Imm(size), r, r)
	return r
}
