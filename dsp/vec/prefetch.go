package vec

import "unsafe"

// Prefetch hints that data will soon be read, and returns without waiting for it.
func Prefetch[T byte | float32](data []T) {
	if accelerated && len(data) > 0 {
		prefetchSIMD(bytesOf(data))
	}
}

func bytesOf[T byte | float32](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data))*unsafe.Sizeof(T(0)))
}
