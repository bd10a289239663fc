package stream

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// helper lends the learner a second core. A fit hands over halves of some 50 µs each, which is less than waking a
// thread takes, so between them the helper polls, giving way to any other goroutine. It ends soon after the fit does.
type helper struct {
	offered atomic.Pointer[half]
	awake   atomic.Bool
}

// half is a function that is run by whoever takes it first.
type half struct {
	work  func()
	fault any
	done  atomic.Bool
}

// pair is an ica.Pair, for one goroutine at a time. It never waits for a helper that has not begun.
func (h *helper) pair(first, second func()) {
	other := &half{work: second}
	if h.offered.Store(other); h.awake.CompareAndSwap(false, true) {
		go h.help()
	}
	defer func() { // even after a fault, since the other half may be reading what the caller is about to release
		if h.offered.CompareAndSwap(other, nil) {
			second()
			return
		}
		for !other.done.Load() {
			runtime.Gosched()
		}
		if other.fault != nil {
			panic(other.fault)
		}
	}()
	first()
}

func (h *helper) help() {
	const patience = 300 * time.Microsecond
	defer h.awake.Store(false)
	for last := time.Now(); time.Since(last) < patience; runtime.Gosched() {
		if other := h.offered.Load(); other != nil && h.offered.CompareAndSwap(other, nil) {
			other.fault = faultOf(other.work)
			other.done.Store(true)
			last = time.Now()
		}
	}
}

// faultOf runs work on behalf of a stage, and returns what it panicked with. The stage passes that on, since it guards
// against a fault in a mapped file.
func faultOf(work func()) (fault any) {
	defer func() { fault = recover() }()
	debug.SetPanicOnFault(true)
	work()
	return nil
}
