package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/stream/report"
)

const sceneFrames = 200_000

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recordScene saves what three antennas hear of the stations, and returns the recording's name and the truth.
func recordScene(t testing.TB, format dsp.Format, stations ...sim.Station) (string, *sim.Recording) {
	t.Helper()
	truth := sim.Record(sim.Scene{Antennas: 3, Samples: sceneFrames, Seed: 1, Format: format, Stations: stations})
	block, stem := truth.Block(0, sceneFrames), filepath.Join(t.TempDir(), "rx")
	file, err := sigmf.Create(stem, sigmf.Header{Layout: block.Layout, Rate: truth.Scene.Rate}, false)
	check(t, err)
	check(t, file.Write(0, block.Data))
	check(t, file.Close())
	return stem, truth
}

func execute(t *testing.T, args ...string) (stdout []byte, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&messages)
	check(t, root.ExecuteContext(t.Context()))
	return out.Bytes(), messages.String()
}

func readSamples(t *testing.T, path string) []complex64 {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	samples := make([]complex64, len(data)/dsp.CF32.Size())
	dsp.CF32.Decode(samples, data)
	return samples
}

func readResults(t *testing.T, dir string) (lanes [][]complex64, r report.Report) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "source-*.sigmf-data"))
	check(t, err)
	for _, path := range paths {
		lanes = append(lanes, readSamples(t, path))
	}
	text, err := os.ReadFile(filepath.Join(dir, "report.json"))
	check(t, err)
	check(t, json.Unmarshal(text, &r))
	return lanes, r
}

func TestStationsComeApart(t *testing.T) {
	input, truth := recordScene(t, dsp.CI16, sim.Station{Modulation: sim.QPSK, SNR: 20}, sim.Station{Modulation: sim.FM, SNR: 20})
	dir := t.TempDir()
	_, table := execute(t, "separate", input, "-o", dir)
	lanes, r := readResults(t, dir)

	if len(lanes) != 2 || len(r.Stations) != 2 || strings.Count(table, "dBFS") != 2 {
		t.Fatalf("%d lanes, %d stations in the report, and the table\n%s", len(lanes), len(r.Stations), table)
	}
	if loss := truth.Loss(lanes, 0, sceneFrames); !(loss < 0.5) {
		t.Errorf("the worst station is %.2f dB under the oracle", loss)
	}
	if piped, _ := execute(t, "separate", input, "-o", "-", "--only", "2"); !bytes.Equal(piped, dsp.Bytes(lanes[1])) {
		t.Error("lane 2 differs between the pipe and the folder")
	}
}

func TestNoiseIsNoStation(t *testing.T) {
	input, _ := recordScene(t, dsp.CI16)
	dir := t.TempDir()
	_, table := execute(t, "separate", input, "-o", dir)
	lanes, r := readResults(t, dir)
	if len(lanes) != 1 || len(lanes[0]) != sceneFrames || len(r.Stations) != 0 || !strings.HasPrefix(table, "No station found") {
		t.Errorf("%d lanes, %d stations in the report, and the table\n%s", len(lanes), len(r.Stations), table)
	}
}

func TestFlawsReachTheReport(t *testing.T) {
	input, _ := recordScene(t, dsp.CI16)
	data, err := os.ReadFile(input + sigmf.DataSuffix)
	check(t, err)
	const frame = 3 * 4
	clear(data[100*frame : 150*frame])
	dsp.CI16.Encode(data[100_000*frame:], []complex64{2 - 2i, 2})
	check(t, os.WriteFile(input+sigmf.DataSuffix, data, 0o600))

	dir := t.TempDir()
	_, table := execute(t, "separate", input, "-o", dir)
	if _, r := readResults(t, dir); r.Flaws != (report.Flaws{Clipped: 3, Zeros: 50}) || !strings.Contains(table, "lower the gain") {
		t.Errorf("the flaws are %+v, and the table\n%s", r.Flaws, table)
	}
}
