//go:build unix

package disk

import "golang.org/x/sys/unix"

const errNoSpace, errNoQuota = unix.ENOSPC, unix.EDQUOT

func space(dir string) (free, size int64, err error) {
	var s unix.Statfs_t
	err = unix.Statfs(dir, &s)
	block := uint64(s.Bsize)
	return int64(s.Bavail * block), int64(s.Blocks * block), err
}
