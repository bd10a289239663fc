//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/array"
	"github.com/unmix-sdr/unmix/hw/hackrf"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/replay"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/stream"
)

const usbFrames = 500_000

// onAir returns two stations on one frequency, and a stand-in radio for each of two antennas.
func onAir(format dsp.Format, frames int, first, second hwtest.Quirks) (*sim.Recording, []hwtest.Radio) {
	truth := sim.Record(sim.Scene{Samples: int64(frames), Seed: 1, Format: format, Stations: []sim.Station{
		{Modulation: sim.QPSK, SNR: 25, Steering: []complex128{1, 0.8i}},
		{Modulation: sim.FM, SNR: 25, Steering: []complex128{0.8, 1}},
	}})
	radios := []hwtest.Radio{{Quirks: first}, {Quirks: second}}
	for k := range radios {
		radios[k].Samples = make([]byte, frames*format.Size())
		truth.Block(0, frames).Channel(radios[k].Samples, k)
	}
	return truth, radios
}

// runLive runs the live command into dir, and returns its messages.
func runLive(t *testing.T, dir, args string) (string, error) {
	said, err := program(t, append(strings.Fields("live -f 433.92M --listen 127.0.0.1:0 "+args), "-o", dir)...).CombinedOutput()
	return string(said), err
}

// wantSeparated checks the SINR of both stations at the end of the lanes' last unbroken stretch, as a busy machine may
// have dropped blocks. The lanes begin at the given frame of the truth.
func wantSeparated(t *testing.T, dir string, truth *sim.Recording, offset int) {
	t.Helper()
	const window = 16384
	var lanes [][]complex64
	var end int
	for _, name := range []string{"source-1", "source-2"} {
		sources, _, err := replay.Open([]string{filepath.Join(dir, name)}, replay.Options{})
		check(t, err)
		defer sources[0].Close()
		lane, begin, next := make([]complex64, usbFrames), 0, 0
		for {
			b, err := sources[0].Read(t.Context())
			if errors.Is(err, io.EOF) {
				break
			}
			check(t, err)
			at := offset + int(b.Start)
			if at != next {
				begin = at
			}
			if next = at + copy(lane[at:], b.Samples()); next-begin >= 2*window {
				end = next
			}
			b.Release()
		}
		lanes = append(lanes, lane)
	}
	if end == 0 {
		t.Fatal("the lanes are too short to measure")
	}
	for station := range truth.Sources {
		if _, sinr := truth.Best(station, lanes, end-3*window/2, end-window/2); !(sinr > 18) {
			t.Errorf("station %d reaches %.1f dB SINR before frame %d", station+1, sinr, end)
		}
	}
}

func TestUSBRadiosAreSeparated(t *testing.T) {
	for _, c := range []struct {
		name          string
		use           func(testing.TB)
		format        dsp.Format
		args, says    string
		first, second hwtest.Quirks
	}{
		{
			"rtl", func(tb testing.TB) { hwtest.UseRTLSDR(tb, true) }, dsp.CU8,
			"rtl:0 rtl:1 -s 300k --duration 1s", "cannot turn dithering off",
			hwtest.Quirks{Offset: 4321, StallAt: 40e3}, hwtest.Quirks{ShortAt: 20e3, OverrunAt: 100e3},
		},
		{
			"hackrf", func(tb testing.TB) { hwtest.UseHackRF(tb, false) }, dsp.CI8,
			"hackrf hackrf -s 2M --duration 240ms", "hackrf:1 lost samples",
			hwtest.Quirks{Offset: 3, StallAt: 300e3}, hwtest.Quirks{ShortAt: 200e3, OverrunAt: 1},
		},
		{
			"soapy", hwtest.UseSoapy, dsp.CI16,
			"soapy:driver=standin -s 300k --duration 500ms", "",
			hwtest.Quirks{ShortAt: 20e3, OverrunAt: 30e3, StallAt: 40e3}, hwtest.Quirks{},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.use(t)
			truth, radios := onAir(c.format, usbFrames, c.first, c.second)
			hwtest.Plug(t, radios...)
			dir := t.TempDir()
			if said, err := runLive(t, dir, c.args); err != nil || !strings.Contains(said, c.says) {
				t.Fatalf("%v, after saying\n%s", err, said)
			}
			wantSeparated(t, dir, truth, c.first.Offset)
		})
	}
}

func TestUnpluggedRadioLeavesWholeFiles(t *testing.T) {
	const unplugAt, message = 150_000, "rtl:1: the radio stopped"
	hwtest.UseRTLSDR(t, false)
	truth, radios := onAir(dsp.CU8, usbFrames, hwtest.Quirks{}, hwtest.Quirks{UnplugAt: unplugAt})
	hwtest.Plug(t, radios...)

	dir := t.TempDir()
	if said, err := runLive(t, dir, "rtl:0 rtl:1 -s 300k"); err == nil || !strings.Contains(said, message) {
		t.Fatalf("live: %v, after saying\n%s", err, said)
	}
	wantSeparated(t, dir, truth, 0)
	if lanes, r := readResults(t, dir); int64(len(lanes[0])) != r.Samples {
		t.Errorf("the report has %d samples, and the lane %d", r.Samples, len(lanes[0]))
	}

	stem := filepath.Join(dir, "raw")
	if said, err := program(t, "record", "rtl:0", "rtl:1", "-o", stem).CombinedOutput(); err == nil || !strings.Contains(string(said), message) {
		t.Fatalf("record: %v, after saying\n%s", err, said)
	}
	data, err := os.ReadFile(stem + ".sigmf-data")
	check(t, err)
	if len(data) < 4*unplugAt || !bytes.HasPrefix(truth.Block(0, usbFrames).Data, data) {
		t.Errorf("the %d bytes recorded are not those received", len(data))
	}
	if info, _ := execute(t, "info", stem, "--json"); !bytes.Contains(info, fmt.Append(nil, len(data)/4)) {
		t.Errorf("%d frames are described as %s", len(data)/4, info)
	}
}

// BenchmarkTwoHackRFs aligns and separates two stand-in boards at 20 MS/s, which overrun as real ones do. An operation
// is a second of signal, so -benchtime 60x runs for a minute. Samples count as dropped whether a queue or the pipeline
// threw them away; those of an overrun cannot be counted.
func BenchmarkTwoHackRFs(b *testing.B) {
	hwtest.UseHackRF(b, false)
	_, radios := onAir(dsp.CI8, 1<<21, hwtest.Quirks{Offset: 4321, Impatient: true}, hwtest.Quirks{Impatient: true})
	hwtest.Plug(b, radios...)
	b.ResetTimer()
	sources, err := hackrf.Open(b.Context(), []string{"0", "1"}, hw.Settings{Frequency: 433.92e6, Rate: 20e6})
	if err != nil {
		b.Fatal(err)
	}
	source, err := array.New(sources, array.Options{Duration: time.Duration(b.N) * time.Second})
	if err != nil {
		b.Fatal(err)
	}
	defer source.Close()
	p, err := stream.New(source, stream.Options{})
	if err != nil {
		b.Fatal(err)
	}
	var messages strings.Builder
	cmd := newLiveCommand()
	cmd.SetErr(&messages)
	found, err := run(b.Context(), cmd, p, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Log("\n", &messages)
	b.ReportMetric(float64(found.Samples), "separated")
	b.ReportMetric(float64(found.Dropped+found.Missing), "dropped")
	b.ReportMetric(float64(sources[0].(hackrf.Source).Overruns()+sources[1].(hackrf.Source).Overruns()), "overruns")
}
