package neon

import (
	"fmt"
	"go/types"
	"maps"
	"slices"

	"github.com/unmix-sdr/unmix/dsp/vec/gen/lane"
)

const (
	runVectors = 64 // terms that a float32 sum takes before it is added to its float64 total
	resident   = 18 // registers for sums and invariants; the others hold a step's values
	smallBody  = 10 // steps up to which a body is unrolled
	unrolled   = 4
)

// loop is a lane kernel being compiled.
type loop struct {
	*function
	lane.Kernel
	slices     map[string]register
	invariants map[*lane.Value]vector   // those that stay in registers
	sums       []map[*lane.Value]vector // for each copy of the body
}

func (f *function) compile(k lane.Kernel) {
	invariants, copies := k.Find(lane.OpScalar, lane.OpConst), 1
	if len(k.Steps)-len(invariants) <= smallBody {
		copies = unrolled
	}
	l := &loop{f, k, map[string]register{}, map[*lane.Value]vector{}, make([]map[*lane.Value]vector, copies)}
	for _, v := range k.Find(lane.OpLoad, lane.OpStore) {
		if _, ok := l.slices[v.Name]; !ok {
			l.slices[v.Name] = f.pointer(v.Name)
		}
	}
	for i, v := range invariants {
		if i+copies*len(k.Totals()) < resident {
			l.invariants[v] = l.broadcast(v)
		}
	}
	if count := f.copy(place(f.signature.Params().At(0).Len())); len(k.Totals()) == 0 {
		l.run(count)
	} else {
		l.sumInRuns(count)
	}
}

func (l *loop) broadcast(v *lane.Value) vector {
	r := l.vector()
	l.scope(func() {
		bits := l.register()
		if v.Op == lane.OpScalar {
			l.emit("MOVWU %s, %s", place(l.param(v.Name)), bits)
		} else {
			l.emit("MOVD $0x%08x, %s", v.Bits, bits)
		}
		l.emit("VDUP %s, %s", bits, r.singles())
	})
	return r
}

// run works through the next count elements. The last few go one at a time, in the first lane.
func (l *loop) run(count register) {
	for _, elements := range slices.Compact([]int{len(l.sums) * lanes, lanes, 1}) {
		l.repeat(count, elements, func() {
			for i := range max(elements/lanes, 1) {
				l.scope(func() { (&body{loop: l, offset: i, width: min(elements, lanes)}).write() })
			}
			for _, name := range slices.Sorted(maps.Keys(l.slices)) {
				l.add(elements*elementSizes[l.Element(name)], l.slices[name])
			}
		})
	}
}

func (l *loop) sumInRuns(left register) {
	result := func(v *lane.Value) string { return place(l.signature.Results().Lookup(v.Name)) }
	for _, v := range l.Totals() {
		l.emit("MOVD ZR, %s", result(v))
	}
	next := l.newLabel()
	l.label(next)
	count := l.copy(fmt.Sprint("$", runVectors*lanes*len(l.sums)))
	l.emit("CMP %s, %s", count, left)
	l.emit("CSEL LT, %s, %s, %[2]s", left, count)
	l.emit("SUB %s, %s", count, left)
	for i := range l.sums {
		l.sums[i] = map[*lane.Value]vector{}
		for _, v := range l.Totals() {
			l.sums[i][v] = l.zero()
		}
	}
	l.run(count)
	for _, v := range l.Totals() {
		sum := l.sums[0][v]
		for i, sums := range l.sums {
			if v.Op == lane.OpCount {
				l.do(scvtf, sums[v], sums[v])
			}
			if i > 0 {
				l.do(fadd, sum, sum, sums[v])
			}
		}
		l.widen(sum)
		l.addTotal(sum, result(v))
	}
	l.emit("CBNZ %s, %s", left, next)
}

// body is a loop's steps on one vector, or on one element.
type body struct {
	*loop
	offset, width int // which vector, from the loop's pointers; and its elements
	values        map[*lane.Value]vector
}

var plain = map[lane.Op]instruction{
	lane.OpAdd: fadd, lane.OpSub: fsub, lane.OpMul: fmul, lane.OpDiv: fdiv, lane.OpMin: fmin, lane.OpMax: fmax, lane.OpEqual: fcmeq,
	lane.OpAnd: and, lane.OpOr: orr, lane.OpXor: eor, lane.OpAddInt: addInt, lane.OpSubInt: subInt,
	lane.OpSqrt: fsqrt, lane.OpRound: fcvtns, lane.OpFloat: scvtf,
}

// destructive holds the operations that overwrite their first operand.
var destructive = map[lane.Op]instruction{lane.OpAddProduct: fmla, lane.OpSubProduct: fmls, lane.OpSelect: bsl}

func (b *body) write() {
	b.values = map[*lane.Value]vector{}
	for i, v := range b.Steps {
		if v.Op == lane.OpScalar || v.Op == lane.OpConst { // fetched where they are used
			continue
		}
		var args, spent []vector
		for _, arg := range v.Args {
			if arg == nil {
				continue
			}
			r, computed := b.values[arg]
			kept, resident := b.invariants[arg]
			if resident {
				r = kept
			} else if !computed {
				r = b.broadcast(arg)
			}
			needed := slices.ContainsFunc(b.Steps[i+1:], func(later *lane.Value) bool { return slices.Contains(later.Args[:], arg) })
			if args = append(args, r); !resident && (!computed || !needed) {
				spent = append(spent, r)
			}
		}
		result, has := b.step(v, args, len(args) > 0 && slices.Contains(spent, args[0]))
		for _, r := range spent {
			if !has || r != result {
				b.free(r)
			}
		}
		b.values[v] = result
	}
}

// step emits one step, which may overwrite its first argument if that is spent, and returns its value if it has one.
func (b *body) step(v *lane.Value, args []vector, spent bool) (result vector, has bool) {
	if in, ok := destructive[v.Op]; ok {
		if !spent {
			args[0] = b.fresh(orr, args[0], args[0])
		}
		return b.do(in, args[0], args[1:]...), true
	}
	switch v.Op {
	case lane.OpLoad:
		return b.loadElements(v.Name), true
	case lane.OpStore:
		b.scope(func() { b.storeElements(v.Name, args[0]) })
	case lane.OpSum, lane.OpCount:
		b.scope(func() { b.accumulate(v, args) })
	case lane.OpLess:
		return b.fresh(fcmgt, args[1], args[0]), true
	case lane.OpShiftLeft:
		return b.fresh(shl(v.Bits), args...), true
	case lane.OpShiftRight:
		return b.fresh(sshr(v.Bits), args...), true
	default:
		return b.fresh(plain[v.Op], args...), true
	}
	return 0, false
}

func (b *body) accumulate(v *lane.Value, args []vector) {
	if b.width == 1 {
		for i, arg := range args { // a scalar move clears the other lanes
			args[i] = b.vector()
			b.emit("FMOVS %s, %s", arg, args[i])
		}
	}
	switch sum := b.sums[b.offset][v]; {
	case v.Op == lane.OpCount:
		b.do(subInt, sum, sum, args[0]) // a true mask is −1
	case len(args) == 2:
		b.do(fmla, sum, args...)
	default:
		b.do(fadd, sum, sum, args[0])
	}
}

var elementSizes = map[types.BasicKind]int{types.Float32: floatSize, types.Int32: floatSize, types.Int16: 2, types.Int8: 1, types.Uint8: 1}

func (b *body) loadElements(slice string) (v vector) {
	kind := b.Element(slice)
	if bytes := b.width * elementSizes[kind]; bytes >= floatSize {
		v = b.load(bytes, b.slices[slice], b.offset*bytes)
	} else {
		v = b.zero()
		b.emit("VLD1 (%s), V%d.%c[0]", b.slices[slice], uint32(v), " BH"[bytes])
	}
	for _, extend := range map[types.BasicKind][]instruction{
		types.Int16: {sxtlWords}, types.Int8: {sxtlBytes, sxtlWords}, types.Uint8: {uxtlBytes, sxtlWords},
	}[kind] {
		b.do(extend, v, v)
	}
	return v
}

func (b *body) storeElements(slice string, v vector) {
	size := elementSizes[b.Element(slice)]
	for _, narrow := range map[int][]instruction{2: {xtnWords}, 1: {xtnWords, xtnBytes}}[size] {
		v = b.fresh(narrow, v)
	}
	if bytes := b.width * size; bytes >= floatSize {
		b.store(bytes, v, b.slices[slice], b.offset*bytes)
	} else {
		b.emit("VST1 V%d.%c[0], (%s)", uint32(v), " BH"[bytes], b.slices[slice])
	}
}
