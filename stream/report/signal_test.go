package report

import (
	"math"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// heard returns one lane with a station on it, from a frame on.
func heard(m sim.Modulation, start int64, frames int) *dsp.Block {
	station := sim.Station{Modulation: m, SNR: 20, SymbolRate: 125, Offset: 50}
	b := new(dsp.Pool).Get(dsp.Layout{Channels: 1}, start, frames)
	copy(b.Samples(), sim.Record(sim.Scene{Antennas: 1, Rate: source.Rate, Samples: int64(frames), Stations: []sim.Station{station}}).Received[0])
	return b
}

func TestTheBestSnapshotIsRead(t *testing.T) {
	log := NewLog(source, ica.Method{}, 1)
	var at int64
	for _, stretch := range []struct {
		sent    sim.Modulation
		verdict ica.Verdict
		frames  int
	}{
		{sim.Gaussian, ica.Mixed, 40000},
		{sim.FM, ica.Separated, 1000},
		{sim.QPSK, ica.Separated, 40000},
		{sim.AM, ica.Separated, 40000}, // too late
	} {
		b := heard(stretch.sent, at, stretch.frames)
		for from := b.Start; from < b.End(); from += 500 {
			if err := log.Write(b, []ica.Span{span(from, from+500, ica.Station{ID: 1, Verdict: stretch.verdict})}); err != nil {
				t.Fatal(err)
			}
		}
		at = b.End() + 100
	}
	if len(log.snapshots) > 0 {
		t.Error("a station that has been read still holds a snapshot")
	}
	r := log.Report(stream.Counts{})
	s := r.Stations[0]
	if s.Modulation != symbol.QPSK || !s.Locked || math.Abs(s.SymbolRate-125) > 0.1 || math.Abs(*s.Offset-50) > 0.1 || math.Abs(*s.EVM+29) > 1 {
		t.Errorf("report.json holds %v", saved(t, r))
	}
	if table := r.Table(); !strings.Contains(table, "QPSK  125 Bd  -2") {
		t.Errorf("the table is\n%s", table)
	}
}

func TestAScanOfManyBursts(t *testing.T) {
	const stations, frames = 3 * maxSnapshots, 2000
	log := NewLog(source, ica.Method{}, 1)
	channel := &stream.Channel{Frequency: source.Frequency + 3000, Bandwidth: 500, Rate: source.Rate, Decimation: 1}
	b := heard(sim.BPSK, 0, frames)
	for id := range stations {
		part := &stream.Part{Channel: channel, Start: b.Start, End: b.End(), Lanes: b, Stations: []ica.Station{{ID: id}}, Numbers: []int{0}}
		if err := log.WritePart(part); err != nil {
			t.Fatal(err)
		}
		if len(log.snapshots) > 2 {
			t.Fatalf("%d snapshots are held of stations that come one at a time", len(log.snapshots))
		}
		b.Start += frames
	}
	for _, s := range log.Report(stream.Counts{}).Stations {
		if s.Modulation != symbol.BPSK || math.Abs(*s.Offset-3050) > 0.1 {
			t.Fatalf("station %d is read as %+v", s.ID, s.Signal)
		}
	}
}
