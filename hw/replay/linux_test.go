//go:build linux

package replay

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestWindowsAreUnmappedWithTheirLastBlock(t *testing.T) {
	dir := t.TempDir()
	mapped := func() int {
		maps, _ := os.ReadFile("/proc/self/maps")
		return strings.Count(string(maps), dir)
	}
	record(t, dir+"/rx", ``, ``, noise(2*windowBlocks<<18))
	src := open(t, Options{}, dir+"/rx")
	for range windowBlocks + 1 {
		b, _ := src.Read(t.Context())
		b.Release()
	}
	held, _ := src.Read(t.Context())
	src.Close()
	if n := mapped(); n != 1 {
		t.Errorf("one block holds %d maps", n)
	}
	held.Release()
	if n := mapped(); n != 0 {
		t.Errorf("%d maps outlive the blocks", n)
	}
}

func TestPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "rx.sigmf-meta", metadata(``, `{"~sample_start": 0, "~header_bytes": 3}`))
	if err := unix.Mkfifo("rx.sigmf-data", 0o666); err != nil {
		t.Fatal(err)
	}
	w, err := os.OpenFile("rx.sigmf-data", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := open(t, Options{}, "rx").Read(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a stalled pipe gives %v", err)
	}

	src, data := open(t, Options{}, "rx"), noise(200_004)
	go func() {
		defer w.Close()
		_, _ = w.Write(data)
	}()
	expect(t, src, data[3:200_003], 0, 100_000)
}
