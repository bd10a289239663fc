// Package disk keeps a recording from filling its disk, and two from sharing a folder.
package disk

import (
	"errors"
	"fmt"
)

const (
	mostReserve = 32 << 20 // bytes left for the metadata, and for other programs; a twentieth of a small disk
	mostCredit  = 4 << 20  // bytes written between two looks at the disk, which others may be filling too
)

// ErrFull says that there is room to complete the files, but not for more samples.
var ErrFull = errors.New("the disk is nearly full")

// ErrBusy says that a folder is locked.
var ErrBusy = errors.New("another run is writing to this folder: stop it, or choose another folder")

// IsFull reports whether an error is ErrFull, or the system's own word for a disk or a quota that has run out.
func IsFull(err error) bool {
	return errors.Is(err, ErrFull) || errors.Is(err, errNoSpace) || errors.Is(err, errNoQuota)
}

// Guard counts what is written to one disk.
type Guard struct {
	// Space returns the bytes that may yet be written, and the disk's size.
	Space func() (free, size int64, err error)

	dir    string
	credit int64 // bytes that may be written before the next look
}

// NewGuard returns the Guard of a folder's disk.
func NewGuard(dir string) *Guard {
	return &Guard{dir: dir, Space: func() (free, size int64, err error) { return space(dir) }}
}

// Claim is called before writing so many bytes. It returns ErrFull if they would eat into the reserve. A disk that does
// not tell its size, as some on a network do not, is left to refuse the write itself.
func (g *Guard) Claim(bytes int64) error {
	if g.credit -= bytes; g.credit >= 0 {
		return nil
	}
	g.credit = mostCredit
	if free, size, err := g.Space(); err == nil && size > 0 {
		g.credit = min(free-min(size/20, mostReserve)-bytes, mostCredit)
	}
	if g.credit < 0 {
		return fmt.Errorf("%s: %w", g.dir, ErrFull)
	}
	return nil
}
