package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// prepareHeap asks for huge pages under the start of the heap. Where the kernel gives them only on request, faulting in
// small ones is a third of a cold start. The memory is not resident until it is used.
func prepareHeap() {
	_ = unix.Madvise(make([]byte, 64<<20), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
