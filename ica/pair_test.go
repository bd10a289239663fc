package ica

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestASecondCoreChangesNothing(t *testing.T) {
	large := on(20, sim.QPSK, sim.FM, sim.QAM16, sim.BPSK, sim.FSK)
	large[4].On = during(60_000, 100_000)
	for name, scene := range map[string]sim.Scene{
		"a large array": {Antennas: 9, Stations: large},
		"fading":        {Antennas: 4, Stations: fadingAt(20, sim.QPSK, sim.FM, sim.FSK)},
	} {
		scene.Samples, scene.Seed = 150_000, 1
		antennas := sim.Record(scene).Received
		var calls atomic.Int64
		paired := separate(t, antennas, Options{Pair: func(first, second func()) {
			calls.Add(1)
			var group sync.WaitGroup
			group.Go(first)
			second()
			group.Wait()
		}})
		if calls.Load() == 0 || !slices.EqualFunc(paired.lanes, separate(t, antennas, Options{}).lanes, slices.Equal) {
			t.Errorf("%s: the lanes differ, or nothing was shared: %d calls", name, calls.Load())
		}
	}
}

func fadingAt(doppler float64, modulations ...sim.Modulation) []sim.Station {
	return with(on(20, modulations...), func(_ int, s *sim.Station) { s.Doppler = doppler })
}

func TestAScoutTakesOverUnderFading(t *testing.T) {
	l, err := NewLearner(Options{Channels: 4})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	first := l.walker
	scene := sim.Scene{Antennas: 4, Samples: DefaultLookAhead, Seed: 1, Stations: fadingAt(20, sim.QPSK, sim.FM, sim.FSK)}
	if l.Learn(sim.Record(scene).Block(0, DefaultLookAhead)); l.walker == first || l.lanes.register.lastID != 3 {
		t.Errorf("the scout took over: %t; 3 stations were given %d IDs", l.walker != first, l.lanes.register.lastID)
	}
}

// Two Gaussian stations of one spectrum are parted only because one began alone, which a scout has not seen.
func TestAScoutThatKnowsLessIsNotFollowed(t *testing.T) {
	const n = DefaultLookAhead
	stations := on(25, sim.Gaussian, sim.Gaussian, sim.QPSK)
	stations[1].On = during(15_000, n)
	for from := int64(30_000); from+10_000 < n; from += 20_000 {
		stations[2].On = append(stations[2].On, sim.Interval{From: from, To: from + 10_000})
	}
	rec := sim.Record(sim.Scene{Antennas: 4, Samples: n, Seed: 1, Stations: stations})
	lanes := separate(t, rec.Received, Options{}).lanes
	if _, sinr := rec.Best(1, lanes, 101_000, 109_000); sinr < 20 {
		t.Errorf("the second station has %.1f dB of the oracle's %.1f", sinr, rec.Oracle(1, 101_000, 109_000))
	}
}
