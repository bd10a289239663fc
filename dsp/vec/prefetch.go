package vec

import "unsafe"

// Prefetch hints that data will soon be read, and returns without waiting for it.
func Prefetch[T byte | float32](data []T) {
	if accelerated {
		prefetchSIMD(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data))*unsafe.Sizeof(T(0))))
	}
}
