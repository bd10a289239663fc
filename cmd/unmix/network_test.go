//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/sim"
)

const networkRate = 300e3

// servers start a stand-in for two radios, and return what to type to receive from it.
var servers = []struct {
	name   string
	format dsp.Format
	serve  func(*testing.T, []hwtest.Radio) string
}{
	{"rtl_tcp", dsp.CU8, func(t *testing.T, radios []hwtest.Radio) (args string) {
		for _, r := range radios {
			address, _ := hwtest.ServeRTLTCP(t, networkRate, r)
			args += " rtl_tcp://" + address
		}
		return args
	}},
	{"DAQ", dsp.CF32, func(t *testing.T, radios []hwtest.Radio) string {
		return "kraken://" + (&hwtest.Kraken{Radios: radios, Rate: networkRate, Length: 4096, CalibrateAt: 60e3}).Serve(t)
	}},
	{"v2", dsp.CU8, func(t *testing.T, radios []hwtest.Radio) string {
		return "kraken://" + (&hwtest.Kraken{V2: true, Radios: radios, Rate: networkRate, Length: 4096, CalibrateAt: 60e3}).Serve(t)
	}},
	{"zmq", dsp.CF32, func(t *testing.T, radios []hwtest.Radio) string {
		return "zmq://" + hwtest.ServeZMQ(t, networkRate, radios) + " --channels 2 --zmq-tags"
	}},
}

func TestNetworkRadiosAreSeparated(t *testing.T) {
	for _, server := range servers {
		t.Run(server.name, func(t *testing.T) {
			t.Parallel()
			// Only Heimdall DAQ and ZeroMQ's tags tell of an overrun. Behind rtl_tcp, aligning finds it.
			first, second, frequency := hwtest.Quirks{ShortAt: 20e3, StallAt: 40e3}, hwtest.Quirks{OverrunAt: 100e3}, " -f 700M"
			if server.name == "DAQ" || server.name == "zmq" {
				first.OverrunAt = 100e3
			}
			truth, radios := onAir(server.format, usbFrames, first, second)
			dir := t.TempDir()
			if said, err := runLive(t, dir, server.serve(t, radios)+frequency+" -s 300k --duration 1s"); err != nil {
				t.Fatalf("%v, after saying\n%s", err, said)
			}
			wantSeparated(t, dir, truth, 0)
		})
	}
}

func TestNetworkRadiosOutlastAHangUp(t *testing.T) {
	for _, server := range servers {
		t.Run(server.name, func(t *testing.T) {
			t.Parallel()
			const hangUp = 120_000
			_, radios := onAir(server.format, usbFrames, hwtest.Quirks{UnplugAt: hangUp}, hwtest.Quirks{UnplugAt: hangUp})
			dir := t.TempDir()
			said, err := runLive(t, dir, server.serve(t, radios)+" -s 300k --duration 2s")
			if err != nil || !strings.Contains(said, "receiving again") {
				t.Fatalf("%v, after saying\n%s", err, said)
			}
			_, r := readResults(t, dir)
			separated := 0
			for _, s := range r.Stations {
				if s.On[len(s.On)-1].End > 4*hangUp && s.SINR > 18 {
					separated++
				}
			}
			if r.Missing == 0 || separated != 2 {
				t.Errorf("%d stations are separated after the gap:\n%s", separated, said)
			}
		})
	}
}

// BenchmarkKraken receives five channels at 2.4 MS/s with four stations through the command, and reports the share of
// one core that its process takes. An operation is a second of signal, and none may be lost.
func BenchmarkKraken(b *testing.B) {
	const frames = 1 << 21
	for name, k := range map[string]*hwtest.Kraken{"DAQ": {Length: 1 << 20}, "v2": {V2: true, Length: 1 << 14}} {
		b.Run(name, func(b *testing.B) {
			scene := sim.Scene{Antennas: 5, Samples: frames, Seed: 1}
			if k.V2 {
				scene.Format = dsp.CU8
			}
			for _, m := range []sim.Modulation{sim.QPSK, sim.FM, sim.QAM16, sim.BPSK} {
				scene.Stations = append(scene.Stations, sim.Station{Modulation: m, SNR: 20})
			}
			k.Rate, k.Radios = 2.4e6, make([]hwtest.Radio, scene.Antennas)
			block := sim.Record(scene).Block(0, frames)
			for i := range k.Radios {
				k.Radios[i].Samples = make([]byte, frames*scene.Format.Size())
				block.Channel(k.Radios[i].Samples, i)
			}
			live := program(b, "live", "kraken://"+k.Serve(b), "--listen", "127.0.0.1:0", "--duration", fmt.Sprint(b.N, "s"))
			said, err := live.CombinedOutput()
			if err != nil || strings.Contains(string(said), "dropped") || strings.Contains(string(said), "missing") {
				b.Fatalf("%v, after saying\n%s", err, said)
			}
			b.ReportMetric((live.ProcessState.UserTime()+live.ProcessState.SystemTime()).Seconds()/float64(b.N), "cores")
		})
	}
}
