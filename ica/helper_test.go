package ica

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
)

// result is a whole stream's output.
type result struct {
	lanes [][]complex64
	spans []Span
}

// separate runs antennas through a Learner, as the pipeline does.
func separate(t testing.TB, antennas [][]complex64, o Options) result {
	t.Helper()
	const frames = 5000
	o.Channels = len(antennas)
	l, err := NewLearner(o)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()

	var pool dsp.Pool
	var w Weights
	r := result{lanes: make([][]complex64, l.Lanes())}
	for k := range r.lanes {
		r.lanes[k] = make([]complex64, len(antennas[0]))
	}
	drain := func() {
		for x := l.Next(&w); x != nil; x = l.Next(&w) {
			z := pool.Get(dsp.Layout{Channels: l.Lanes()}, x.Start, x.Len())
			w.Apply(z, x)
			for k, lane := range r.lanes {
				z.Channel(dsp.Bytes(lane[x.Start:]), k)
			}
			r.spans = append(r.spans, w.Spans...)
			x.Release()
			z.Release()
		}
	}
	rows := slices.Concat(antennas...)
	for at := 0; at < len(antennas[0]); at += frames {
		b := pool.Get(dsp.Layout{Channels: o.Channels}, int64(at), min(frames, len(antennas[0])-at))
		b.SetChannels(dsp.Bytes(rows[at:]), len(dsp.Bytes(antennas[0])))
		l.Learn(b)
		drain()
	}
	l.Flush()
	drain()
	return r
}

// stations returns the last that was said of each station, by ID.
func (r result) stations() map[int]Station {
	all := map[int]Station{}
	for _, span := range r.spans {
		for _, s := range span.Stations {
			all[s.ID] = s
		}
	}
	return all
}

func (r result) mustCount(t *testing.T, want int) {
	t.Helper()
	if got := len(r.stations()); got != want {
		t.Errorf("%d stations, want %d", got, want)
	}
}

func (r result) mustLoseAtMost(t *testing.T, rec *sim.Recording, from, to int, dB float64) {
	t.Helper()
	if loss := rec.Loss(r.lanes, from, to); !(loss <= dB) {
		t.Errorf("over %d to %d the worst station is %.2f dB under the oracle, want at most %g", from, to, loss, dB)
	}
}

func (r result) mustBeFinite(t interface{ Fatalf(string, ...any) }) {
	for k, lane := range r.lanes {
		for i, z := range lane {
			if cmplx.IsNaN(complex128(z)) || cmplx.IsInf(complex128(z)) {
				t.Fatalf("lane %d is %v at %d", k, z, i)
			}
		}
	}
	for _, s := range r.stations() {
		if math.IsNaN(s.Level) || math.IsInf(s.Level, 0) {
			t.Fatalf("station %+v", s)
		}
	}
}

// gain returns the least-squares gain from a true signal to an output.
func gain(truth, output []complex64) complex128 {
	var cross, energy complex128
	for i, s := range truth {
		cross += complex128(output[i]) * cmplx.Conj(complex128(s))
		energy += complex128(s) * cmplx.Conj(complex128(s))
	}
	return cross / energy
}

func scale(y []complex64, by complex64) []complex64 {
	scaled := make([]complex64, len(y))
	for i, v := range y {
		scaled[i] = by * v
	}
	return scaled
}

// on returns stations with the given modulations at one SNR, their rates and carriers a little apart.
func on(snr float64, modulations ...sim.Modulation) []sim.Station {
	stations := make([]sim.Station, len(modulations))
	for k, m := range modulations {
		stations[k] = sim.Station{Modulation: m, SNR: snr, SymbolRate: 250e3 - 9e3*float64(k), Offset: 1300 - 700*float64(k)}
	}
	return stations
}

func pair(seed uint64, samples int64) *sim.Recording {
	return sim.Record(sim.Scene{Samples: samples, Seed: seed, Stations: on(25, sim.QPSK, sim.QPSK)})
}
