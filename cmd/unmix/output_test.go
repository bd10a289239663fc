//go:build unix

package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestInterruptEndsARunWhoseReaderIsStuck(t *testing.T) {
	r, w, err := os.Pipe()
	check(t, err)
	defer r.Close()
	data := twoChannels(t)
	check(t, os.WriteFile(data, make([]byte, 1<<20), 0o600))
	var stderr strings.Builder
	cmd := program(t, "live", data, "--loop", "-o", "-", "--listen", "127.0.0.1:0")
	cmd.Stdout, cmd.Stderr = w, &stderr
	check(t, cmd.Start())
	w.Close()
	_, err = io.ReadFull(r, make([]byte, 8)) // and no more, with a look-ahead's worth on its way
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); err != nil || !strings.Contains(stderr.String(), "were not written: the output fell behind") {
		t.Errorf("%v, after saying %q", err, stderr.String())
	}
}
