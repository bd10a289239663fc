package disk

import (
	"io/fs"
	"testing"
)

func TestGuardLeavesTheReserve(t *testing.T) {
	const block = 100_000
	for size, reserve := range map[int64]int64{20 << 20: 1 << 20, 1 << 30: mostReserve} {
		free, looks := size/2, int64(0)
		g := Guard{Space: func() (int64, int64, error) { looks++; return free, size, nil }}
		for g.Claim(block) == nil {
			free -= block
		}
		if free < reserve || free > reserve+block || looks > size/mostCredit {
			t.Errorf("of %d bytes, %d are left after %d looks", size, free, looks)
		}
	}
}

func TestRealDisk(t *testing.T) {
	g := NewGuard(t.TempDir())
	if err := g.Claim(1); err != nil {
		t.Error(err)
	}
	if err := g.Claim(1 << 62); !IsFull(err) {
		t.Errorf("four exabytes give %v", err)
	}
	if !IsFull(&fs.PathError{Err: errNoSpace}) || IsFull(fs.ErrPermission) {
		t.Error("the system's errors are misread")
	}
}
