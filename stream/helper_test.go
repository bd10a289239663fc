package stream

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestTheHelperRunsEachHalfOnce(t *testing.T) {
	var h helper
	var first, second int
	for i := 1; i <= 10_000; i++ {
		if h.pair(func() { first++ }, func() { second++ }); first != i || second != i {
			t.Fatalf("after %d pairs, the halves have run %d and %d times", i, first, second)
		}
	}
}

func TestAFaultInTheHelperReachesTheCaller(t *testing.T) {
	defer func() {
		if fault := recover(); fault != "fault" {
			t.Errorf("the caller saw %v", fault)
		}
	}()
	var begun atomic.Bool
	new(helper).pair(func() {
		for !begun.Load() {
			runtime.Gosched()
		}
	}, func() {
		begun.Store(true)
		panic("fault")
	})
}
