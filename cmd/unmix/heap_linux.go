package main

import (
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// prepareHeap asks for huge pages under the start of the heap. Where the kernel gives them only on request, faulting in
// small ones is a third of a cold start. The memory is not resident until it is used.
func prepareHeap() {
	percent := debug.SetGCPercent(-1)                          // or the allocation would start a collection that cannot free it
	_ = unix.Madvise(make([]byte, 64<<20), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()

	// A first fit allocates what it will keep, so the next collection may as well wait for 16 MB. After that the heap is
	// mostly samples, which cost a collection nothing, so it needs less than the usual room to grow.
	debug.SetGCPercent(4 * percent)
	runtime.AddCleanup(new([32]byte), func(usual int) { debug.SetGCPercent(usual - usual/4) }, percent)
}
