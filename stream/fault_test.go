//go:build unix

package stream_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/unmix-sdr/unmix/dsp"
)

func TestFileCutShortUnderTheStreamIsAnError(t *testing.T) {
	src := newSource(2, 256)
	path := filepath.Join(t.TempDir(), "samples")
	data := dsp.Bytes(src.noise)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	mapped, err := unix.Mmap(int(file.Fd()), 0, len(data), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	src.noise = unsafe.Slice((*complex64)(unsafe.Pointer(&mapped[0])), len(src.noise))
	if err := os.Truncate(path, int64(len(data)/2)); err != nil {
		t.Fatal(err)
	}

	dst := new(sink)
	err = newPipeline(t, src).Run(t.Context(), dst)
	if err == nil || !strings.HasPrefix(err.Error(), "fake: the recording was cut short") || dst.closed != 1 {
		t.Errorf("the run ends with %v, and the sink was closed %d times", err, dst.closed)
	}
}
