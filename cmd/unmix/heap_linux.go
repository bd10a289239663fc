package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// ballast is never touched, so it takes no memory. It spares a short run the collector's many cycles on a small heap.
var ballast []byte

// prepareHeap asks for huge pages under the start of the heap. Where the kernel gives them only on request, faulting in
// small ones is a third of a cold start. The memory is not resident until it is used.
func prepareHeap() {
	ballast = make([]byte, 16<<20)
	_ = unix.Madvise(make([]byte, 64<<20), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
