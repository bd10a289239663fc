package ica

import (
	"math"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestDiagnoseCertifiesTheStreamsOwnOutputs(t *testing.T) {
	antennas := sim.Record(sim.Scene{Antennas: 3, Samples: 8192, Seed: 1, Stations: on(25, sim.FM, sim.FSK)}).Received
	d, err := Diagnose(antennas, separate(t, antennas, Options{}).lanes[:2], nil)
	if err != nil || math.Abs(d.Objective-2) > 0.05 || d.Certificate.Residual > 0.02 || d.Eigenvalues[1] < 50*d.Eigenvalues[2] {
		t.Errorf("two constant envelopes: %v, %+v", err, d)
	}
	if mixed, err := Diagnose(antennas, antennas[:2], nil); err != nil || mixed.Certificate.Residual < 0.05 {
		t.Errorf("the antennas themselves: %v, %+v", err, mixed)
	}
	antennas[0][5] = complex(float32(math.NaN()), 0)
	if _, err := Diagnose(antennas, nil, nil); err == nil {
		t.Error("NaN was accepted")
	}
}

func TestFrozenWeightsIgnoreAChangeUntilThawed(t *testing.T) {
	const n = 40_000
	before, after := pair(1, n), pair(2, 2*n)
	s, err := NewSeparator(Options{Channels: 2, LookAhead: 4096})
	if err != nil {
		t.Fatal(err)
	}
	s.Flush(s.Process(nil, before.Received))
	s.learner.Freeze(true)
	lanes := s.Flush(s.Process(nil, [][]complex64{after.Received[0][:n], after.Received[1][:n]}))
	s.learner.Freeze(false)
	lanes = s.Flush(s.Process(lanes, [][]complex64{after.Received[0][n:], after.Received[1][n:]}))
	var frozen, thawed []float64
	for k := range 2 {
		_, early := after.Best(k, lanes, 0, n)
		_, late := after.Best(k, lanes, n+1000, 2*n)
		frozen, thawed = append(frozen, early), append(thawed, late)
	}
	if slices.Min(frozen) > 10 || slices.Min(thawed) < 18 {
		t.Errorf("%.1f dB while frozen, and %.1f dB after", frozen, thawed)
	}
}
