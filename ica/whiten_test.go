package ica

import (
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

func tileOf(rec *sim.Recording) (y dsp.Tile) {
	n := len(rec.Received[0])
	y.Resize(len(rec.Received), n)
	y.Load(rec.Block(0, n).Samples())
	return y
}

func whiteness(w *Whitener, y dsp.Tile) float64 {
	C := covariance(mix(new(dsp.Tile), w.Matrix(), y))
	return C.Plus(-1, cmat.Identity(y.Channels())).Norm()
}

func TestWhitenerResolvesNoise80dBUnderAJammer(t *testing.T) {
	y := tileOf(sim.Record(sim.Scene{Antennas: 4, Samples: 10_000, Stations: on(80, sim.Gaussian)}))
	var w Whitener
	for at := 0; at < y.Len(); at += 1000 {
		w.Observe(y.Slice(at, at+1000))
	}
	if off := whiteness(&w, y); off > 1e-3 {
		t.Errorf("the whitened covariance is %g from the identity", off)
	}
}

func TestWhitenerForgets(t *testing.T) {
	before, after := tileOf(pair(1, 4000)), tileOf(pair(2, 4000))
	w := Whitener{Memory: 8000}
	for _, y := range []dsp.Tile{before, after} {
		for range 20 {
			w.Observe(y)
		}
	}
	if off := whiteness(&w, after); off > 1e-3 {
		t.Errorf("after ten memories the whitened covariance is %g from the identity", off)
	}
}
