package main

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
)

// finite is a pipe that takes only finite cf32 samples.
type finite struct{ *testing.T }

func (t finite) Write(data []byte) (int, error) {
	for _, v := range dsp.Floats((&dsp.Block{Data: data}).Samples()) {
		if !(math.Abs(float64(v)) <= math.MaxFloat32) {
			t.Errorf("the output holds %v", v)
			return 0, io.ErrClosedPipe
		}
	}
	return len(data), nil
}

// FuzzNumbers gives arbitrary text to each flag that takes a number. The run must be refused in one line, or succeed.
func FuzzNumbers(f *testing.F) {
	f.Add("1M", "433.92M", "+25k", "12.5k", "10ms", "1ms", "0.01", "2", uint8(0))
	f.Add("1e-300", "1e300", "", "", "", "", "", "32", uint8(1))
	f.Add("1e300", "1e-300", "", "", "2562047h", "", "9e9", "", uint8(2))
	f.Add("1e18", "", "-1e17", "1e15", "", "", "", "", uint8(1))
	f.Add("1", "", "", "", "", "", "", "", uint8(4))
	f.Add("1", "1e-300", "", "", "", "", "", "", uint8(4))
	input, _ := recordScene(f, dsp.CU8, sim.Station{Modulation: sim.QPSK, SNR: 20, SymbolRate: 20e3})
	f.Fuzz(func(t *testing.T, rate, frequency, tune, bandwidth, latency, start, duration, sources string, mode uint8) {
		args := []string{"separate", input, "-o", "-", []string{"--scan=false", "--scan", "--cancel", "--align=off", "--align=on"}[mode%5]}
		for flag, value := range map[string]string{
			"rate": rate, "frequency": frequency, "tune": tune, "bandwidth": bandwidth,
			"latency": latency, "start": start, "duration": duration, "sources": sources,
		} {
			if value != "" {
				args = append(args, "--"+flag+"="+value)
			}
		}
		root := newRootCommand()
		root.SetArgs(args)
		root.SetOut(finite{t})
		var said strings.Builder
		root.SetErr(&said)
		if err := root.ExecuteContext(t.Context()); err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("the error takes several lines: %q", err)
		} else if strings.Contains(said.String(), "NaN") || strings.Contains(said.String(), "Inf") {
			t.Errorf("it said\n%s", &said)
		}
	})
}
