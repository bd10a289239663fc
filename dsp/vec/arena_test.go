package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

const (
	guardByte = 0xfe // as floats, huge enough to show in any sum that reads them
	guardSize = 96   // bytes
)

// placement is where an arena puts a slice in its memory, which lies between unreadable pages where there are such.
type placement int

const (
	amidGuards placement = iota // at a random alignment
	atStart
	atEnd
	placements
)

// arena hands out slices with seeded contents, and notices any access around them.
type arena struct {
	*rand.Rand
	tb     testing.TB
	place  placement
	guards [][]byte
	frees  []func()
}

// inArena calls use with a fresh arena, and then checks its guards.
func inArena(tb testing.TB, place placement, use func(*arena)) {
	tb.Helper()
	a := &arena{Rand: rand.New(rand.NewPCG(1, uint64(place))), tb: tb, place: place}
	use(a)
	for _, guard := range a.guards {
		if slices.ContainsFunc(guard, func(b byte) bool { return b != guardByte }) {
			tb.Fatal("wrote outside a slice")
		}
	}
	for _, free := range a.frees {
		free()
	}
}

func allocate[T any](a *arena, n int, value func() T) []T {
	size := int(unsafe.Sizeof(*new(T)))
	memory, free := fenced(a.tb, (n+lanes)*size+2*guardSize)
	from := [...]int{amidGuards: guardSize + a.IntN(lanes)*size, atStart: 0, atEnd: len(memory) - n*size}[a.place]
	to := from + n*size
	for _, guard := range [][]byte{memory[max(from-guardSize, 0):from], memory[to:min(to+guardSize, len(memory))]} {
		for i := range guard {
			guard[i] = guardByte
		}
		a.guards = append(a.guards, guard)
	}
	a.frees = append(a.frees, free)
	s := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory[from:]))), n)
	for i := range s {
		s[i] = value()
	}
	return s
}

func (a *arena) floats(n int) []float32 {
	return allocate(a, n, func() float32 { return float32(a.NormFloat64()) })
}

func (a *arena) doubles(n int) []float64 { return allocate(a, n, a.NormFloat64) }

// matrix has pad floats between its rows, and none after the last.
func (a *arena) matrix(rows, cols, pad int) Matrix {
	m := Matrix{Rows: rows, Cols: cols, Stride: cols + pad}
	if !m.empty() {
		m.Data = a.floats(rows*m.Stride - pad)
	}
	return m
}

// lanes is the most floats in a vector of any processor.
const lanes = 16

// plainly calls f with the vector kernels off.
func plainly(f func()) {
	defer func(was bool) { accelerated = was }(accelerated)
	accelerated = false
	f()
}

// narrowly calls f with AVX-512 off, if the processor has it.
func narrowly(f func()) {
	if broad {
		defer func() { broad = true }()
		broad = false
		f()
	}
}

// inEachWidth runs a test, and again without AVX-512.
func inEachWidth(t *testing.T, test func(*testing.T)) {
	t.Run("widest", test)
	narrowly(func() { t.Run("without AVX-512", test) })
}

// matchTwin fails unless run gives the same numbers with the vector kernels as without, in each placement.
func matchTwin(t *testing.T, what string, tolerance float64, run func(*arena) []float64) {
	t.Helper()
	for place := range placements {
		var got, want []float64
		inArena(t, place, func(a *arena) { got = run(a) })
		plainly(func() { inArena(t, place, func(a *arena) { want = run(a) }) })
		requireNear(t, what, got, want, tolerance)
		narrowly(func() {
			inArena(t, place, func(a *arena) { got = run(a) })
			requireNear(t, what+" without AVX-512", got, want, tolerance)
		})
	}
}

// requireNear takes tolerance as absolute for values under 1, and as relative above.
func requireNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(got[i]-w) <= tolerance*max(1, math.Abs(w))) {
			t.Fatalf("%s: value %d is %g, want %g", what, i, got[i], w)
		}
	}
}

type number interface {
	uint8 | int8 | int16 | int32 | float32 | float64
}

func numbers[T number](rows ...[]T) (all []float64) {
	for _, v := range slices.Concat(rows...) {
		all = append(all, float64(v))
	}
	return all
}

func panics(f func()) (did bool) {
	defer func() { did = recover() == wrongSize }()
	f()
	return false
}
