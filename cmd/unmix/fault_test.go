//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/replay"
	"github.com/unmix-sdr/unmix/hw/sim"
)

func pairOnDisk(t *testing.T) string {
	input, _ := recordScene(t, dsp.CU8, sim.Station{Modulation: sim.QPSK, SNR: 20, SymbolRate: 20e3}, sim.Station{Modulation: sim.FM, SNR: 20, Bandwidth: 20e3})
	return input
}

// startWriting starts a command, and returns once a file that matches the pattern has a good many samples.
func startWriting(t *testing.T, pattern, args string) (cmd *exec.Cmd, file string) {
	cmd = program(t, strings.Fields(args)...)
	check(t, cmd.Start())
	for range 6000 {
		if paths, _ := filepath.Glob(pattern); paths != nil {
			if info, err := os.Stat(paths[0]); err == nil && info.Size() > 50_000 {
				return cmd, paths[0]
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("%s wrote no %s", args, pattern)
	return nil, ""
}

func wantOpens(t *testing.T, path string) {
	t.Helper()
	infos, err := replay.Describe([]string{path}, replay.Options{})
	if err != nil || infos[0].Samples < 5000 {
		t.Errorf("%s holds %+v: %v", path, infos, err)
	}
}

func TestWhatWasWrittenOpensAfterAKill(t *testing.T) {
	input := pairOnDisk(t)
	for args, pattern := range map[string]string{
		"": "source-1.sigmf-data", "--scan": "source-1.sigmf-data", "--out-format wav": "source-1_*.wav",
	} {
		dir := t.TempDir()
		cmd, file := startWriting(t, filepath.Join(dir, pattern), "live --loop --listen 127.0.0.1:0 "+input+" -o "+dir+" "+args)
		check(t, cmd.Process.Kill())
		_ = cmd.Wait()
		wantOpens(t, file)
		execute(t, "separate", input, "-o", dir, "--force") // no lock is left behind
	}
}

func TestASecondRunStaysOutOfTheFolder(t *testing.T) {
	input, dir := pairOnDisk(t), t.TempDir()
	first, file := startWriting(t, filepath.Join(dir, "source-1.sigmf-data"), "live --loop --listen 127.0.0.1:0 "+input+" -o "+dir)
	if said, err := program(t, "separate", input, "-o", dir, "--force").CombinedOutput(); err == nil || !bytes.Contains(said, []byte("another run")) {
		t.Errorf("%v, after saying %q", err, said)
	}
	check(t, first.Process.Signal(os.Interrupt))
	check(t, first.Wait())
	if lanes, r := readResults(t, dir); r.Samples != int64(len(lanes[0])) {
		t.Errorf("the report has %d samples, and %s has %d", r.Samples, file, len(lanes[0]))
	}
}

// A limit on the size of files fails a write part of the way through, as a disk does that another program has filled.
func TestAFailedWriteNamesTheFileAndLeavesItWhole(t *testing.T) {
	input := pairOnDisk(t)
	for args, name := range map[string]string{
		"separate -o DIR":                              "source-1.sigmf-data",
		"separate -o DIR --out-format wav":             "source-1_0Hz.wav",
		"live -o DIR --listen 127.0.0.1:0 --sources 1": "source-1.sigmf-data",
		"record -o DIR/rx":                             "rx.sigmf-data",
	} {
		dir := t.TempDir()
		limited := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 601 && exec unmix $0 "$1"`, strings.Replace(args, "DIR", dir, 1), input)
		if said, err := limited.CombinedOutput(); err == nil || !bytes.Contains(said, []byte(name)) {
			t.Errorf("%s: %v, after saying %q", args, err, said)
		}
		wantOpens(t, filepath.Join(dir, name))
	}
}

func TestAFolderThatCannotBeWrittenIsNamedAtOnce(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o500))
	if os.Geteuid() == 0 && runtime.GOOS == "linux" {
		dir = "/proc/self/fdinfo" // where not even root may write
	}
	input := pairOnDisk(t)
	for _, args := range []string{"separate -o DIR", "live --loop --listen 127.0.0.1:0 --scan --demod am -o DIR", "record -o DIR/rx"} {
		said, err := program(t, append(strings.Fields(strings.Replace(args, "DIR", dir, 1)), input)...).CombinedOutput()
		if err == nil || !bytes.Contains(said, []byte(dir)) || !bytes.Contains(said, []byte("choose another")) {
			t.Errorf("%s: %v, after saying %q", args, err, said)
		}
	}
}

func TestInterruptEndsASeparationWhoseReaderIsStuck(t *testing.T) {
	cmd := program(t, "separate", pairOnDisk(t), "-o", "-")
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = io.ReadFull(out, make([]byte, 8))
	check(t, err)
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Error(cmd.ProcessState)
	}
}

func TestTheSameBytesOnOneCoreOrMore(t *testing.T) {
	input := pairOnDisk(t)
	for _, mode := range []string{"--scan=false", "--scan", "--cancel", "--bandwidth=100k", "--align=on", "--demod=nfm"} {
		var outputs [][]byte
		for _, cores := range []int{1, 2} {
			previous := runtime.GOMAXPROCS(cores)
			output, _ := execute(t, "separate", input, "-o", "-", mode)
			runtime.GOMAXPROCS(previous)
			outputs = append(outputs, output)
		}
		if len(outputs[0]) == 0 || !bytes.Equal(outputs[0], outputs[1]) {
			t.Errorf("%s: two cores give other bytes than one", mode)
		}
	}
}
