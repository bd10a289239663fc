//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// program returns a command that runs unmix as a process of its own.
func program(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "unmix", args...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// twoChannels writes the metadata of a cu8 recording, and returns the path for its samples.
func twoChannels(t *testing.T) string {
	stem := filepath.Join(t.TempDir(), "rx")
	const meta = `{"global": {"core:datatype": "cu8", "core:sample_rate": 1e6, "core:num_channels": 2}}`
	check(t, os.WriteFile(stem+".sigmf-meta", []byte(meta), 0o600))
	return stem + ".sigmf-data"
}

func TestScopeServesUntilInterrupted(t *testing.T) {
	data := twoChannels(t)
	check(t, os.WriteFile(data, make([]byte, 400), 0o600))
	for _, args := range [][]string{{"demo"}, {"live", data, "--loop"}} {
		cmd := program(t, append(args, "--listen", "127.0.0.1:0")...)
		stderr, err := cmd.StderrPipe()
		check(t, err)
		check(t, cmd.Start())
		line, err := bufio.NewReader(stderr).ReadString('\n')
		check(t, err)

		page, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line))
		check(t, err)
		page.Body.Close()
		if page.StatusCode != http.StatusOK {
			t.Errorf("%s: the page gives %s", args[0], page.Status)
		}
		check(t, cmd.Process.Signal(os.Interrupt))
		check(t, cmd.Wait())
	}
}

func TestSignalFinishesTheFiles(t *testing.T) {
	data, dir := twoChannels(t), t.TempDir()
	check(t, syscall.Mkfifo(data, 0o600)) // an input that never ends
	var stderr strings.Builder
	cmd := program(t, "separate", data, "-o", dir)
	cmd.Stderr = &stderr
	check(t, cmd.Start())
	input, err := os.OpenFile(data, os.O_WRONLY, 0)
	check(t, err)
	defer input.Close()
	_, err = input.Write(make([]byte, 1<<20))
	check(t, err)
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	go func() { // on macOS, only more samples end a read of a named pipe
		for err := error(nil); err == nil; {
			_, err = input.Write(make([]byte, 1<<16))
		}
	}()
	_ = cmd.Wait() // the exit code is checked below

	lanes, r := readResults(t, dir)
	if r.Samples < 1<<17 || int64(len(lanes[0])) != r.Samples {
		t.Errorf("the report has %d samples, and the lane %d", r.Samples, len(lanes[0]))
	}
	if want := fmt.Sprintf("the first %d samples", r.Samples); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), want) {
		t.Errorf("%v, after saying %q", cmd.ProcessState, stderr.String())
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	data := twoChannels(t)
	check(t, os.WriteFile(data, make([]byte, 1<<20), 0o600))
	var stderr bytes.Buffer
	cmd := program(t, "separate", data, "-o", "-")
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = io.ReadFull(stdout, make([]byte, 8))
	check(t, err)
	stdout.Close()
	if err := cmd.Wait(); err != nil || bytes.Contains(stderr.Bytes(), []byte("unmix:")) {
		t.Errorf("%v, after saying %q", err, stderr.Bytes())
	}
}

func TestRecordIsWholeAfterInterrupt(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "rx")
	cmd := program(t, "record", "-", "--format", "cu8", "--channels", "2", "-s", "1M", "-o", stem)
	input, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = input.Write(make([]byte, 4<<20)) // and then it stalls
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	check(t, cmd.Wait())
	if out, err := program(t, "info", stem).CombinedOutput(); err != nil || !regexp.MustCompile(`Samples +\d{6,} `).Match(out) {
		t.Errorf("%v, after saying %q", err, out)
	}
}
