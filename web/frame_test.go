package web

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

func steady(z complex64) []complex64 { return slices.Repeat([]complex64{z}, excerptLen) }

func TestFrameCarriesEachStationsLaneAtAnyScale(t *testing.T) {
	for _, scale := range []complex64{1e-20, 1, 1e20} {
		antenna, idle, busy := scale*(1-2i), scale*0.001, scale*(-0.3+0.1i)
		h, traces := decode(t, encode(&stream.State{
			Counts: stream.Counts{In: 1000, Dropped: 30, Missing: 4},
			Excerpt: &stream.Excerpt{
				Antennas: [][]complex64{steady(antenna)},
				Lanes:    [][]complex64{steady(idle), steady(busy)},
				Stations: []ica.Station{{ID: 7, Lane: 1}},
			},
		}))
		if h.Samples != 1004 || h.Lost != 34 || h.Points != maxPoints || len(traces) != 2 ||
			h.Stations[0].ID != 7 || h.Stations[0].Lane != 2 {
			t.Fatalf("header %+v", h)
		}
		for i, want := range []complex64{antenna, busy} {
			for _, got := range traces[i] {
				if !(cmplx.Abs(got/complex128(want)-1) < 0.5/127) {
					t.Fatalf("trace %d has %v for %v", i, got, want)
				}
			}
		}
	}
}

func TestFrameOfAScanGivesEachStationItsFrequency(t *testing.T) {
	h, traces := decode(t, encode(&stream.State{Excerpt: &stream.Excerpt{
		Antennas: [][]complex64{steady(1)},
		Lanes:    [][]complex64{{1i}, {-1, -1}},
		Stations: []ica.Station{{ID: 1, Lane: 9}, {ID: 2, Lane: 4}},
		Channels: []*stream.Channel{{Frequency: 0}, {Frequency: 433.92e6}},
	}}))
	if *h.Stations[0].Frequency != 0 || *h.Stations[1].Frequency != 433.92e6 || h.Stations[0].Lane != 10 {
		t.Errorf("header %+v", h)
	}
	if cmplx.Abs(traces[1][0]-1i) > 0.01 || cmplx.Abs(traces[2][0]+1) > 0.01 {
		t.Errorf("the stations are drawn at %v and %v", traces[1][0], traces[2][0])
	}
}

func TestFrameBeforeTheFirstExcerpt(t *testing.T) {
	h, traces := decode(t, encode(&stream.State{Source: hw.Info{Name: "a", Rate: math.NaN(), Frequency: math.Inf(1)}}))
	if h.Name != "a" || h.Rate != 0 || h.Frequency != 0 || h.Antennas == nil || h.Stations == nil || len(traces) > 0 {
		t.Errorf("header %+v", h)
	}
}

func TestDamageAndSilenceAreDrawnAsZero(t *testing.T) {
	for _, v := range []float64{0, 1e-44, math.NaN(), math.Inf(-1), math.MaxFloat32} {
		state := &stream.State{Excerpt: &stream.Excerpt{Antennas: [][]complex64{steady(complex(float32(v), 0))}}}
		_, traces := decode(t, encode(state))
		if slices.ContainsFunc(traces[0], func(z complex128) bool { return z != 0 }) {
			t.Errorf("%v is drawn as %v", v, traces[0][0])
		}
	}
}

func TestThinningMeetsEveryPhaseOfASymbol(t *testing.T) {
	for samplesPerSymbol := 2; samplesPerSymbol <= 16; samplesPerSymbol++ {
		phases := make([]complex64, 8*maxPoints)
		for k := range phases {
			phases[k] = complex(float32(k%samplesPerSymbol), 0)
		}
		counts := make([]int, samplesPerSymbol)
		for _, phase := range thin(make([]complex64, maxPoints), phases) {
			counts[int(real(phase))]++
		}
		if slices.Max(counts) > 2*slices.Min(counts) {
			t.Errorf("points at each phase: %v", counts)
		}
	}
}

func TestLargestArrayNeedsUnder500kBASecond(t *testing.T) {
	frame := encode(newFake(dsp.MaxChannels, dsp.MaxChannels).Snapshot())
	if rate := len(frame) * int(time.Second/period); rate >= 500e3 {
		t.Errorf("%d bytes a second", rate)
	}
}
