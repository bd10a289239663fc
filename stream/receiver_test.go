package stream_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// tunable is a source that notes where it is tuned.
type tunable struct {
	hw.Source
	tuned []float64
}

func (r *tunable) Tune(hz float64) error  { r.tuned = append(r.tuned, hz); return nil }
func (*tunable) SetGains([]float64) error { return nil }

// hook is a sink that calls a function for each block.
type hook func(*dsp.Block, []ica.Span)

func (h hook) Write(b *dsp.Block, spans []ica.Span) error { h(b, spans); return nil }
func (hook) Close() error                                 { return nil }

func newReceiver(t *testing.T, source hw.Source, m stream.Mode) *stream.Receiver {
	t.Helper()
	r, err := stream.NewReceiver(source, m, 0, false)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTuningWhileRunningLosesNoFrame(t *testing.T) {
	const frames = 6_000_000
	s := scene(2, frames, -200e3, 300e3, 300e3)
	radio := &tunable{Source: simulate(t, s)}
	r := newReceiver(t, radio, stream.Mode{Offset: -200e3, Bandwidth: 50e3})
	var heard []int
	var centres []float64
	var total float64
	err := r.Run(func(p stream.Runner) error {
		take := len(heard)
		heard, centres = append(heard, 0), append(centres, p.Info().Frequency)
		err := p.Run(t.Context(), hook(func(b *dsp.Block, spans []ica.Span) {
			if heard[take] = len(spans[0].Stations); take == 0 && b.Start == 0 {
				if err := r.Follow(scanCentre + 300e3); err != nil {
					t.Error(err)
				}
			}
		}))
		total += float64(p.Counts().Out) * s.Rate / p.Info().Rate
		return err
	})
	if err != nil || !slices.Equal(heard, []int{1, 2}) || centres[1] != scanCentre+300e3 || radio.tuned != nil || math.Abs(total-frames) > 32 {
		t.Errorf("%v: %v stations at %v over %g frames, with the radio tuned to %v", err, heard, centres, total, radio.tuned)
	}
}

// A tuned band's stopband is not its noise floor.
func TestATunedStationHasItsTrueSINRAndEnds(t *testing.T) {
	const want = 12.4 // dB: −5 over the whole band, of which 18 kHz pass
	s := scene(1, 1_000_000, 100e3)
	s.Stations[0] = sim.Station{SNR: -5, Offset: 100e3, SymbolRate: 10e3, On: []sim.Interval{{From: 200_000, To: 600_000}}}
	var last ica.Station
	var end int64
	err := newReceiver(t, simulate(t, s), stream.Mode{Offset: 100e3, Bandwidth: 20e3}).Run(func(p stream.Runner) error {
		return p.Run(t.Context(), hook(func(_ *dsp.Block, spans []ica.Span) {
			for _, span := range spans {
				if len(span.Stations) > 0 {
					last, end = span.Stations[0], span.End*int64(s.Rate/p.Info().Rate)
				}
			}
		}))
	})
	if err != nil || math.Abs(last.SINR-want) > 3 || end > 620_000 {
		t.Errorf("%v: %.1f dB, up to frame %d", err, last.SINR, end)
	}
}

func TestAChangeThatCannotBeHadChangesNothing(t *testing.T) {
	r := newReceiver(t, simulate(t, scene(2, 100_000, 0)), stream.Mode{})
	for name, edit := range map[string]func(*stream.Settings){
		"outside the band": func(s *stream.Settings) { s.Offset, s.Bandwidth = 1e6, 10e3 },
		"no tuner":         func(s *stream.Settings) { s.Frequency = 868e6 },
		"scan and cancel":  func(s *stream.Settings) { s.Scan, s.Cancel = true, true },
	} {
		if r.Change(edit) == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	takes := 0
	if err := r.Run(func(p stream.Runner) error { takes++; return p.Run(t.Context()) }); err != nil || takes != 1 || r.Runner().Counts().Out != 100_000 {
		t.Errorf("%v, %d takes, %+v", err, takes, r.Runner().Counts())
	}
}

func TestTheRadioFollowsBeyondItsBand(t *testing.T) {
	radio := &tunable{Source: simulate(t, scene(2, 100_000, 0))}
	r := newReceiver(t, radio, stream.Mode{Offset: 100e3, Bandwidth: 50e3})
	if err := r.Follow(868e6); err != nil {
		t.Fatal(err)
	}
	if err := r.Run(func(p stream.Runner) error { return p.Run(t.Context()) }); err != nil {
		t.Fatal(err)
	}
	if centre := r.Runner().Info().Frequency; centre != 868e6 || !slices.Equal(radio.tuned, []float64{867.9e6}) {
		t.Errorf("the lanes are at %g, and the radio was tuned to %v", centre, radio.tuned)
	}
}

func TestTuningGivesTheSameBytesOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var tapes [2]tape
	for i, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		r := newReceiver(t, simulate(t, scene(2, 1_000_001, 100e3)), stream.Mode{Offset: 100e3, Bandwidth: 50e3})
		if err := r.Run(func(p stream.Runner) error { return p.Run(t.Context(), &tapes[i]) }); err != nil {
			t.Fatal(err)
		}
	}
	if len(tapes[0].lanes[0]) != 62_501 || !slices.Equal(tapes[0].lanes[0], tapes[1].lanes[0]) {
		t.Errorf("%d and %d frames, which differ", len(tapes[0].lanes[0]), len(tapes[1].lanes[0]))
	}
}
