package vec

// Prefetch hints that data will soon be read, and returns without waiting for it.
func Prefetch(data []byte) {
	if accelerated {
		prefetchSIMD(data)
	}
}
