package stream

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// helper lends the learner a second core. A fit hands over halves of some 50 µs each, which is less than waking a
// thread takes, so between them the helper polls, giving way to any other goroutine.
type helper struct {
	patience time.Duration // for the next half, after which it ends
	offered  atomic.Pointer[half]
	awake    atomic.Bool
}

// newHelper returns a helper that outwaits the pauses within a fit. For a recording it also outwaits those from one step
// of the learner to the next, which a radio leaves to the user's decoder.
func newHelper(live bool) *helper {
	if live {
		return &helper{patience: 300 * time.Microsecond}
	}
	return &helper{patience: 1500 * time.Microsecond}
}

// half is a function that is run by whoever takes it first.
type half struct {
	work  func()
	fault any
	done  atomic.Bool
}

// pair is an ica.Pair. It never waits for a helper that has not begun. One half is on offer at a time, and so that is
// the largest that nobody has taken.
func (h *helper) pair(first, second func()) {
	other := &half{work: second}
	if !h.offered.CompareAndSwap(nil, other) {
		first()
		second()
		return
	}
	if h.awake.CompareAndSwap(false, true) {
		go h.help()
	}
	defer func() { // even after a fault, since the other half may be reading what the caller is about to release
		if h.offered.CompareAndSwap(other, nil) {
			second()
			return
		}
		for !other.done.Load() {
			h.poll()
		}
		if other.fault != nil {
			panic(other.fault)
		}
	}()
	first()
}

func (h *helper) help() {
	defer h.awake.Store(false)
	for last := time.Now(); time.Since(last) < h.patience; {
		if h.poll() {
			last = time.Now()
		}
	}
}

// poll runs the half that is on offer, or else gives way.
func (h *helper) poll() (worked bool) {
	other := h.offered.Load()
	if other == nil || !h.offered.CompareAndSwap(other, nil) {
		runtime.Gosched()
		return false
	}
	other.fault = faultOf(other.work)
	other.done.Store(true)
	return true
}

// faultOf runs work on behalf of a stage, and returns what it panicked with. The stage passes that on, since it guards
// against a fault in a mapped file.
func faultOf(work func()) (fault any) {
	defer func() { fault = recover() }()
	debug.SetPanicOnFault(true)
	work()
	return nil
}
