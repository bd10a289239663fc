//go:build unix

package disk

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Lock keeps other runs out of a folder until the result is closed or the process ends. It returns ErrBusy if one is there.
func Lock(dir string) (io.Closer, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if errors.Is(unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) { // some network disks have no locks
		folder.Close()
		return nil, ErrBusy
	}
	return folder, nil
}
