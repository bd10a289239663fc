package ica

import (
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestSixteenBitWeightsCostNothingEvenUnderAJammer(t *testing.T) {
	const n = 30_000
	for _, jammer := range []float64{20, 50, 78} {
		stations := on(20, sim.QPSK, sim.FM, sim.QPSK)
		stations[1].SNR = jammer
		rec := sim.Record(sim.Scene{Antennas: 8, Samples: n, Seed: 1, Stations: stations, Format: dsp.CI16})
		l, err := NewLearner(Options{Channels: 8})
		if err != nil {
			t.Fatal(err)
		}
		x, floats := rec.Block(0, n), separate(t, rec.Block(0, n).Rows(), Options{})
		l.Learn(x)
		l.Flush()
		var w Weights
		z := new(dsp.Pool).Get(dsp.Layout{Channels: 8}, 0, n)
		w.Apply(z, l.Next(&w))
		_, words := rec.Best(0, z.Rows(), 0, n)
		if _, want := rec.Best(0, floats.lanes, 0, n); !(words > want-0.02) {
			t.Errorf("under a jammer at %g dB, a station has %.3f dB, against %.3f in floats", jammer, words, want)
		}
	}
}
