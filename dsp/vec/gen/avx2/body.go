package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	"fmt"
	"go/types"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/unmix-sdr/unmix/dsp/vec/gen/lane"
)

// body is a loop's steps on one vector.
type body struct {
	*loop
	offset int      // which one, counted from the loop's index
	tail   Register // how many elements it has, or nil if it is full
	mask   Mem      // of those elements

	values map[*lane.Value]VecVirtual
	later  []*lane.Value // the steps after the current one
}

// binary holds the operations that are one instruction, with its operands in Go's order: dst = x op y.
var binary = map[lane.Op]func(y, x, dst Op){
	lane.OpAdd:    func(y, x, dst Op) { VADDPS(y, x, dst) },
	lane.OpSub:    func(y, x, dst Op) { VSUBPS(y, x, dst) },
	lane.OpMul:    func(y, x, dst Op) { VMULPS(y, x, dst) },
	lane.OpDiv:    func(y, x, dst Op) { VDIVPS(y, x, dst) },
	lane.OpMin:    func(y, x, dst Op) { VMINPS(x, y, dst) }, // on NaN, the first operand passes
	lane.OpMax:    func(y, x, dst Op) { VMAXPS(x, y, dst) },
	lane.OpAnd:    func(y, x, dst Op) { VANDPS(y, x, dst) },
	lane.OpOr:     func(y, x, dst Op) { VORPS(y, x, dst) },
	lane.OpXor:    func(y, x, dst Op) { VXORPS(y, x, dst) },
	lane.OpAddInt: func(y, x, dst Op) { VPADDD(y, x, dst) },
	lane.OpSubInt: func(y, x, dst Op) { VPSUBD(y, x, dst) },
}

func (b *body) emit() {
	b.values = map[*lane.Value]VecVirtual{}
	for i, v := range b.Steps {
		b.later = b.Steps[i+1:]
		switch v.Op {
		case lane.OpScalar, lane.OpConst: // fetched where they are used
		case lane.OpLoad:
			b.values[v] = b.load(v.Name)
		case lane.OpStore:
			b.store(v.Name, b.get(v.Args[0]))
		case lane.OpSum, lane.OpCount:
			b.accumulate(v)
		case lane.OpAddProduct:
			b.values[v] = b.fuse(v, VFMADD231PS, VFMADD213PS)
		case lane.OpSubProduct:
			b.values[v] = b.fuse(v, VFNMADD231PS, VFNMADD213PS)
		default:
			b.values[v] = b.compute(v)
		}
	}
}

func (b *body) get(v *lane.Value) VecVirtual {
	if r, ok := b.values[v]; ok {
		return r
	}
	if r, ok := b.invariants[v]; ok {
		return r
	}
	return b.invariant(v)
}

var constants = map[uint32]Mem{}

func (w width) invariant(v *lane.Value) VecVirtual {
	if v.Op == lane.OpScalar {
		return w.broadcast(address(Param(v.Name)))
	}
	if _, ok := constants[v.Bits]; !ok {
		constants[v.Bits] = ConstData(fmt.Sprintf("bits%08x", v.Bits), U32(v.Bits))
	}
	return w.broadcast(constants[v.Bits])
}

func (b *body) compute(v *lane.Value) VecVirtual {
	x, dst := b.get(v.Args[0]), b.vector()
	switch v.Op {
	case lane.OpSqrt:
		VSQRTPS(x, dst)
	case lane.OpRound:
		VCVTPS2DQ(x, dst)
	case lane.OpFloat:
		VCVTDQ2PS(x, dst)
	case lane.OpShiftLeft:
		VPSLLD(U8(v.Bits), x, dst)
	case lane.OpShiftRight:
		VPSRAD(U8(v.Bits), x, dst)
	case lane.OpEqual, lane.OpLess:
		predicate, y := map[lane.Op]U8{lane.OpEqual: 0, lane.OpLess: 1}[v.Op], b.get(v.Args[1])
		if b.lanes == broadLanes {
			VCMPPS(predicate, y, x, K1)
			VPMOVM2D(K1, dst)
		} else {
			VCMPPS(predicate, y, x, dst)
		}
	case lane.OpSelect:
		if yes, no := b.get(v.Args[1]), b.get(v.Args[2]); b.lanes == broadLanes {
			const firstChooses = 0xca
			VMOVAPS(x, dst)
			VPTERNLOGD(U8(firstChooses), no, yes, dst)
		} else {
			VBLENDVPS(x, yes, no, dst)
		}
	default:
		binary[v.Op](b.get(v.Args[1]), x, dst)
	}
	return dst
}

// fuse emits a multiply-add, which overwrites an operand: one that is done with, or else a copy.
func (b *body) fuse(v *lane.Value, ontoTerm, ontoFactor func(...Op)) VecVirtual {
	term, y, z := b.get(v.Args[0]), b.get(v.Args[1]), b.get(v.Args[2])
	if b.needed(v.Args[0]) {
		if !b.needed(v.Args[1]) {
			ontoFactor(term, z, y)
			return y
		}
		spare := b.vector()
		VMOVAPS(term, spare)
		term = spare
	}
	ontoTerm(z, y, term)
	return term
}

// needed reports whether v's register must outlast the current step.
func (b *body) needed(v *lane.Value) bool {
	if b.values[v] == nil {
		return b.invariants[v] != nil
	}
	return slices.ContainsFunc(b.later, func(step *lane.Value) bool { return slices.Contains(step.Args[:], v) })
}

func (b *body) accumulate(v *lane.Value) {
	sum, term := b.sums[b.offset][v], b.get(v.Args[0])
	if factor := v.Args[1]; factor != nil {
		if b.tail == nil {
			VFMADD231PS(b.get(factor), term, sum)
			return
		}
		product := YMM()
		VMULPS(b.get(factor), term, product)
		term = product
	}
	if b.tail != nil {
		masked := YMM()
		VANDPS(b.mask, term, masked)
		term = masked
	}
	if v.Op == lane.OpCount {
		VPSUBD(term, sum, sum) // a true mask is −1
		return
	}
	VADDPS(term, sum, sum)
}

// elements holds the size of each type that a slice may have, and how an integer gets to 32 bits.
var elements = map[types.BasicKind]struct {
	size   int
	extend func(...Op)
}{
	types.Float32: {size: floatSize},
	types.Int32:   {size: floatSize},
	types.Int16:   {2, VPMOVSXWD},
	types.Int8:    {1, VPMOVSXBD},
	types.Uint8:   {1, VPMOVZXBD},
}

func (b *body) place(slice string) (at Mem, size int) {
	size = elements[b.Element(slice)].size
	return Mem{Base: b.slices[slice], Index: b.index, Scale: uint8(size), Disp: b.offset * b.lanes * size}, size
}

func (b *body) load(slice string) VecVirtual {
	from, size := b.place(slice)
	v, extend := b.vector(), elements[b.Element(slice)].extend
	switch {
	case extend == nil && b.tail == nil:
		VMOVUPS(from, v)
	case extend == nil:
		VMOVUPS(b.mask, v)
		VMASKMOVPS(from, v, v)
	case b.tail == nil:
		extend(from, v)
	default:
		extend(loadFirst(size, b.tail, from), v)
	}
	return v
}

func (b *body) store(slice string, v VecVirtual) {
	to, size := b.place(slice)
	if b.lanes == broadLanes {
		map[int]func(...Op){1: VPMOVDB, 2: VPMOVDW, floatSize: VMOVUPS}[size](v, to)
		return
	}
	if size < floatSize {
		v = pack(v, b.Element(slice))
	}
	if b.tail == nil {
		storeBytes(v, lanes*size, to)
	} else {
		storeFirst(v, size, b.tail, to)
	}
}

func pack(v VecVirtual, kind types.BasicKind) VecVirtual {
	packed := YMM()
	VPERM2I128(U8(1), v, v, packed)
	VPACKSSDW(packed, v, packed)
	switch kind {
	case types.Int8:
		VPACKSSWB(packed, packed, packed)
	case types.Uint8:
		VPACKUSWB(packed, packed, packed)
	}
	return packed
}
