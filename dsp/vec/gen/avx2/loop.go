package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/unmix-sdr/unmix/dsp/vec/gen/lane"
)

const (
	runVectors = 64 // terms that a float32 sum takes before it is added to its float64 total
	resident   = 8  // registers for sums and invariants; the others hold a step's values
	smallBody  = 6  // steps up to which a body is unrolled, since the loop or a sum's latency would set its pace
	unrolled   = 4
	largeBody  = 64 // steps beyond which a body needs every register for its own values
)

// loop is a lane kernel being compiled.
type loop struct {
	lane.Kernel
	width
	index      Register
	slices     map[string]Register
	invariants map[*lane.Value]VecVirtual   // those that stay in registers
	sums       []map[*lane.Value]VecVirtual // for each copy of the body
}

// compile emits a kernel that takes what it can in broad vectors, where the processor has them, and the rest in narrow ones.
func compile(k lane.Kernel) {
	function(k.Name, k.Signature, func() {
		index, left, slices := zeroInteger(), Load(ParamIndex(0).Len(), GP64()), map[string]Register{}
		for _, v := range k.Find(lane.OpLoad, lane.OpStore) {
			if slices[v.Name] == nil {
				slices[v.Name] = pointer(v.Name)
			}
		}
		for _, v := range k.Totals() {
			MOVQ(U32(0), address(Return(v.Name)))
		}
		work := func(w width, count Register) {
			if l := newLoop(k, w, index, slices); len(k.Totals()) == 0 {
				l.run(count)
			} else {
				l.sumInRuns(count)
			}
		}
		CMPB(NewDataAddr(Symbol{Name: "·broad"}, 0), U8(0))
		JEQ(LabelRef("narrow"))
		whole := clone(left)
		ANDQ(I8(-broadLanes), whole)
		JZ(LabelRef("narrow"))
		SUBQ(whole, left)
		work(avx512, whole)
		Label("narrow")
		TESTQ(left, left)
		JZ(LabelRef("end"))
		work(avx2, left)
		Label("end")
	})
}

func newLoop(k lane.Kernel, w width, index Register, slices map[string]Register) *loop {
	invariants, copies := k.Find(lane.OpScalar, lane.OpConst), 1
	if len(k.Steps)-len(invariants) <= smallBody+2*len(k.Find(lane.OpCount)) { // a count and its comparison weigh little
		copies = unrolled
	}
	l := &loop{
		Kernel: k, width: w, index: index, slices: slices,
		invariants: map[*lane.Value]VecVirtual{},
		sums:       make([]map[*lane.Value]VecVirtual, copies),
	}
	for i, v := range invariants {
		if len(k.Steps) <= largeBody && i+copies*len(k.Totals()) < resident {
			l.invariants[v] = l.invariant(v)
		}
	}
	return l
}

// run works through the next count elements.
func (l *loop) run(count Register) {
	vectors := func(n int) {
		repeat(count, n*l.lanes, func() {
			for i := range n {
				(&body{loop: l, offset: i}).emit()
			}
			add(n*l.lanes, l.index)
		})
	}
	if len(l.sums) > 1 {
		vectors(len(l.sums))
	}
	vectors(1)
	if l.lanes == lanes {
		ifAny(count, lanes-1, func() { (&body{loop: l, tail: count, mask: firstLanes(count)}).emit() })
	}
}

func (l *loop) sumInRuns(left Register) {
	outputs, next, count := l.Totals(), newLabel("run"), GP64()
	Label(next)
	MOVQ(U32(runVectors*l.lanes*len(l.sums)), count)
	atMost(count, left)
	SUBQ(count, left)
	for i := range l.sums {
		l.sums[i] = map[*lane.Value]VecVirtual{}
		for _, v := range outputs {
			l.sums[i][v] = l.zero()
		}
	}
	l.run(count)
	for _, v := range outputs {
		if v.Op == lane.OpCount {
			for _, counts := range l.sums {
				VCVTDQ2PS(counts[v], counts[v])
			}
		}
		sum := l.sums[0][v]
		for _, other := range l.sums[1:] {
			VADDPS(other[v], sum, sum)
		}
		addTotals(address(Return(v.Name)), l.widen(sum))
	}
	TESTQ(left, left)
	JNZ(LabelRef(next))
}
