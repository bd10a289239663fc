package stream

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func TestTheHelperRunsEachHalfOnce(t *testing.T) {
	h := newHelper(false)
	var first, second int
	for i := 1; i <= 10_000; i++ {
		if h.pair(func() { first++ }, func() { second++ }); first != i || second != i {
			t.Fatalf("after %d pairs, the halves have run %d and %d times", i, first, second)
		}
	}
}

func TestHalvesMayBeHalvedAgain(t *testing.T) {
	h, visits := newHelper(false), make([]int, 1<<14)
	var visit func(part []int)
	visit = func(part []int) {
		if len(part) == 1 {
			part[0]++
			return
		}
		h.pair(func() { visit(part[:len(part)/2]) }, func() { visit(part[len(part)/2:]) })
	}
	if visit(visits); slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Errorf("parts were visited from %d to %d times", slices.Min(visits), slices.Max(visits))
	}
}

func TestAFaultInTheHelperReachesTheCaller(t *testing.T) {
	defer func() {
		if fault := recover(); fault != "fault" {
			t.Errorf("the caller saw %v", fault)
		}
	}()
	var begun atomic.Bool
	(&helper{patience: time.Second}).pair(func() {
		for !begun.Load() {
			runtime.Gosched()
		}
	}, func() {
		begun.Store(true)
		panic("fault")
	})
}
