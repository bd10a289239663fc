package main

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
)

// analyzed is the JSON of analyze as another program would read it.
type analyzed struct {
	Damaged     int
	Eigenvalues []*float64 `json:"eigenvalues_db"`
	Stations    []struct {
		Kurtosis, Noncircularity float64
		Stability                []struct{ Nonlinearity string }
	}
	Certificate *struct {
		Kind        string
		Stationary  bool
		LargestStep *float64 `json:"largest_step"`
	}
}

// analyzeEdited runs analyze on a scene whose samples have been edited, as text and as JSON.
func analyzeEdited(t *testing.T, edit func([]complex64), stations ...sim.Station) (text string, a analyzed) {
	t.Helper()
	input, truth := recordScene(t, dsp.CF32, stations...)
	block := truth.Block(0, sceneFrames)
	edit(block.Samples())
	check(t, os.WriteFile(input+".sigmf-data", block.Data, 0o666))
	out, _ := execute(t, "analyze", input, "--json")
	check(t, json.Unmarshal(out, &a))
	out, _ = execute(t, "analyze", input)
	return string(out), a
}

func TestAnalysisSeesThroughDamage(t *testing.T) {
	text, a := analyzeEdited(t, func(y []complex64) { y[0], y[999] = complex(float32(math.NaN()), 0), complex(0, float32(math.Inf(1))) },
		sim.Station{Modulation: sim.BPSK, SNR: 30}, sim.Station{Modulation: sim.FM, SNR: 30})
	if a.Damaged != 2 || len(a.Stations) != 2 || !strings.Contains(text, "2 left out") {
		t.Fatalf("%+v\n%s", a, text)
	}
	fm, bpsk := a.Stations[0], a.Stations[1]
	if fm.Noncircularity > bpsk.Noncircularity {
		fm, bpsk = bpsk, fm
	}
	if math.Abs(fm.Kurtosis+1) > 0.05 || fm.Noncircularity > 0.1 || bpsk.Noncircularity < 0.98 || len(fm.Stability) != 6 {
		t.Errorf("FM is %+v, and BPSK %+v", fm, bpsk)
	}
	if c := a.Certificate; c.Kind != "maximum" || !c.Stationary || c.LargestStep != nil {
		t.Errorf("the certificate is %+v", *c)
	}
}

func TestAnalysisOfNothing(t *testing.T) {
	for want, edit := range map[string]func([]complex64){
		"No station found": func([]complex64) {},
		"silent":           func(y []complex64) { clear(y) },
	} {
		text, a := analyzeEdited(t, edit)
		if !strings.Contains(text, want) || len(a.Stations) > 0 || a.Certificate != nil ||
			len(a.Eigenvalues) != 3 || slices.Contains(a.Eigenvalues, nil) != (want == "silent") {
			t.Errorf("want %q: %+v\n%s", want, a, text)
		}
	}
}
