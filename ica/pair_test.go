package ica

import (
	"slices"
	"sync"
	"testing"

	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestASecondCoreChangesNothing(t *testing.T) {
	stations := on(20, sim.QPSK, sim.FM, sim.QAM16, sim.BPSK, sim.FSK)
	stations[4].On = during(60_000, 100_000)
	antennas := sim.Record(sim.Scene{Antennas: 9, Samples: 150_000, Seed: 1, Stations: stations}).Received
	calls := 0
	paired := separate(t, antennas, Options{Pair: func(first, second func()) {
		calls++
		var group sync.WaitGroup
		group.Go(first)
		second()
		group.Wait()
	}})
	if calls == 0 || !slices.EqualFunc(paired.lanes, separate(t, antennas, Options{}).lanes, slices.Equal) {
		t.Errorf("the lanes differ, or nothing was shared: %d calls", calls)
	}
}
