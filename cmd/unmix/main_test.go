package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"unmix": main})
}

// TestScripts runs the program as a user would, once for each script in testdata.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"size": size, "sinr": sinr},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

// size is the script command "size FILE BYTES".
func size(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: size FILE BYTES")
	}
	if got := strconv.Itoa(len(ts.ReadFile(args[0]))); got != args[1] {
		ts.Fatalf("%s has %s bytes, want %s", args[0], got, args[1])
	}
}

// sinr is the script command "sinr TRUTH STATIONS DB": each station reaches so many dB on some lane of standard output.
func sinr(ts *testscript.TestScript, neg bool, args []string) {
	var stations int
	var want float64
	if _, err := fmt.Sscan(strings.Join(args, " "), new(string), &stations, &want); neg || err != nil {
		ts.Fatalf("usage: sinr TRUTH STATIONS DB")
	}
	truth, piped := []byte(ts.ReadFile(args[0])), []byte(ts.ReadFile("stdout"))
	lanes := channelsOf(piped, stations*len(piped)/len(truth))
	for k, sent := range channelsOf(truth, stations) {
		if best := bestSINR(sent, lanes); best < want {
			ts.Fatalf("station %d reaches %.1f dB SINR, want %g", k+1, best, want)
		}
	}
}

func bestSINR(sent []complex64, lanes [][]complex64) float64 {
	best := math.Inf(-1)
	for _, lane := range lanes {
		if got := sim.SINR(sent, lane); got > best {
			best = got
		}
	}
	return best
}

func channelsOf(cf32 []byte, n int) [][]complex64 {
	frames, channels := dsp.Block{Layout: dsp.Layout{Channels: n}, Data: cf32}, make([][]complex64, n)
	for k := range channels {
		channels[k] = make([]complex64, frames.Len())
		frames.Channel(dsp.Bytes(channels[k]), k)
	}
	return channels
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of %s has no example", cmd.Name())
		}
	}
}
