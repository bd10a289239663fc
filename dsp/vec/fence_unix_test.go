//go:build unix

package vec

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// fenced returns at least size bytes between two unreadable pages.
func fenced(tb testing.TB, size int) (memory []byte, free func()) {
	must := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	page := os.Getpagesize()
	mapped, err := unix.Mmap(-1, 0, (size/page+3)*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	must(err)
	memory = mapped[page : len(mapped)-page]
	must(unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE))
	return memory, func() { must(unix.Munmap(mapped)) }
}
