//go:build linux || darwin

package replay

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(f *os.File, offset int64, size int) ([]byte, error) {
	return unix.Mmap(int(f.Fd()), offset, size, unix.PROT_READ, unix.MAP_SHARED)
}

func unmap(memory []byte) {
	_ = unix.Munmap(memory) // fails only for memory that mapFile did not return
}
