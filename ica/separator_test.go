package ica

import (
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/unmix-sdr/unmix/hw/sim"
)

// TestMain seeds the property tests, unless a flag says otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// process runs antennas through a Separator in calls of the sizes that next gives, checking its latency.
func process(t testing.TB, antennas [][]complex64, o Options, next func() int) (lanes [][]complex64) {
	t.Helper()
	o.Channels = len(antennas)
	s, err := NewSeparator(o)
	if err != nil {
		t.Fatal(err)
	}
	call := make([][]complex64, len(antennas))
	for at := 0; at < len(antennas[0]); {
		end := min(at+next(), len(antennas[0]))
		for k, y := range antennas {
			call[k] = y[at:end]
		}
		if lanes, at = s.Process(lanes, call), end; at-len(lanes[0]) > s.Latency() {
			t.Fatalf("%d samples in and %d out, at a latency of %d", at, len(lanes[0]), s.Latency())
		}
	}
	return s.Flush(lanes)
}

func TestOutputDoesNotDependOnTheCuts(t *testing.T) {
	stations := on(20, sim.QPSK, sim.FM, sim.FSK)
	stations[1].Doppler, stations[2].On = 10, []sim.Interval{{From: 20_000, To: 45_000}}
	antennas := sim.Record(sim.Scene{Antennas: 3, Samples: 70_001, Seed: 1, Stations: stations}).Received
	r := rand.New(rand.NewPCG(1, 1))
	for _, o := range []Options{{}, {LookAhead: 5000}, {LookAhead: MinLookAhead}} {
		want := separate(t, antennas, o).lanes
		for _, most := range []int{3, 200, 100_000} {
			got := process(t, antennas, o, func() int { return r.IntN(most) })
			if !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("look-ahead %d: calls of under %d samples change the output", o.LookAhead, most)
			}
		}
	}
}

func TestTheStreamGoesOnAfterFlush(t *testing.T) {
	const n = 60_000
	rec := pair(2, n)
	s, err := NewSeparator(Options{Channels: 2})
	if err != nil {
		t.Fatal(err)
	}
	var lanes [][]complex64
	for at := 0; at < n; at += 7500 {
		lanes = s.Flush(s.Process(lanes, [][]complex64{rec.Received[0][at : at+7500], rec.Received[1][at : at+7500]}))
		if len(lanes[0]) != at+7500 || len(s.Stations()) != 2 {
			t.Fatalf("after %d samples, %d are out, with %d stations", at+7500, len(lanes[0]), len(s.Stations()))
		}
	}
	result{lanes: lanes}.mustLoseAtMost(t, rec, 0, n, 0.2)
}

func TestAnyInputGivesFiniteOutput(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	signal := pair(3, 6000).Received
	rapid.Check(t, func(rt *rapid.T) {
		antennas := make([][]complex64, rapid.IntRange(1, 5).Draw(rt, "channels"))
		for range rapid.IntRange(1, 5).Draw(rt, "pieces") {
			n := rapid.SampledFrom([]int{1, 17, 130, 300, 1500, 6000}).Draw(rt, "length")
			for k := range antennas {
				level := rapid.SampledFrom([]float32{0, 1, 1, 1, 1e-44, 1e-30, 1e-12, 1e12, 1e29, 3e38, nan, inf}).Draw(rt, "level")
				piece := slices.Repeat([]complex64{complex(level, level)}, n)
				if source := rapid.IntRange(0, 2).Draw(rt, "source"); source < 2 {
					piece = scale(signal[source][:n], complex(level, 0))
				}
				antennas[k] = append(antennas[k], piece...)
			}
		}
		ahead := rapid.SampledFrom([]int{0, MinLookAhead, 3000}).Draw(rt, "look-ahead")
		separate(t, antennas, Options{LookAhead: ahead}).mustBeFinite(rt)
	})
}

// BenchmarkSeparator streams through Process, in calls of the given number of samples.
func BenchmarkSeparator(b *testing.B) {
	for _, c := range []struct {
		antennas, call int
		doppler        float64
	}{
		{2, 64, 0}, {2, 4096, 0}, {2, 1 << 20, 0}, {2, 1e7, 0}, {5, 64, 0}, {5, 4096, 0}, {5, 1 << 20, 0},
		{16, 4096, 0}, {32, 4096, 0}, {4, 4096, 20},
	} {
		b.Run(fmt.Sprintf("antennas=%d/call=%d/doppler=%g", c.antennas, c.call, c.doppler), func(b *testing.B) {
			n := max(c.call, 1<<20)
			stations := on(20, slices.Repeat([]sim.Modulation{sim.QPSK}, max(2, c.antennas*3/4))...)
			for k := range stations {
				stations[k].Doppler = c.doppler
			}
			antennas := sim.Record(sim.Scene{Antennas: c.antennas, Samples: int64(n), Stations: stations}).Received
			s, err := NewSeparator(Options{Channels: c.antennas})
			if err != nil {
				b.Fatal(err)
			}
			var lanes [][]complex64
			call := slices.Clone(antennas)
			for b.Loop() {
				for at := 0; at < n; at += c.call {
					for i := range call {
						call[i] = antennas[i][at : at+c.call]
					}
					lanes = s.Process(lanes, call)
					for k := range lanes {
						lanes[k] = lanes[k][:0]
					}
				}
			}
			b.ReportMetric(float64(b.N*n)/1e6/b.Elapsed().Seconds(), "MS/s")
		})
	}
}

func TestScalingTurningOrReorderingTheAntennasGivesTheSameStations(t *testing.T) {
	const n = 30_000
	rec := sim.Record(sim.Scene{Antennas: 4, Samples: n, Seed: 1, Stations: on(20, sim.QPSK, sim.FM, sim.BPSK)})
	want := separate(t, rec.Received, Options{}).lanes
	rapid.Check(t, func(rt *rapid.T) {
		antennas, level := rapid.Permutation(rec.Received).Draw(rt, "order"), rapid.Float64Range(-100, 100).Draw(rt, "dB of all")
		for k, y := range antennas {
			dB, turn := level+rapid.Float64Range(-20, 20).Draw(rt, "dB"), rapid.Float64Range(0, 2*math.Pi).Draw(rt, "phase")
			antennas[k] = scale(y, complex64(cmplx.Rect(math.Pow(10, dB/20), turn)))
		}
		got := separate(t, antennas, Options{})
		for k := range rec.Sources {
			_, before := rec.Best(k, want, 0, n)
			if _, after := rec.Best(k, got.lanes, 0, n); len(got.stations()) != 3 || !(math.Abs(after-before) < 0.2) {
				rt.Fatalf("of %d stations, number %d has gone from %.2f to %.2f dB", len(got.stations()), k+1, before, after)
			}
		}
	})
}
