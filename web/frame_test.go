package web

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
)

// drawn returns how a steady value comes out in a raw trace.
func drawn(z complex64) complex128 {
	p := plotter{points: make([]complex64, 8)}
	peak := p.addRaw([]complex64{z})
	return complex(float64(int8(p.data[0])), float64(int8(p.data[1]))) * complex(float64(peak)/127, 0)
}

func TestRawPointsKeepAnyScale(t *testing.T) {
	for _, z := range []complex64{1e-20 - 2e-20i, 0.1i - 0.3, 1e20} {
		if got := drawn(z); !(cmplx.Abs(got/complex128(z)-1) < 0.5/127) {
			t.Errorf("%v is drawn as %v", z, got)
		}
	}
}

func TestDamageAndSilenceAreDrawnAsZero(t *testing.T) {
	for _, v := range []float64{0, 1e-44, math.NaN(), math.Inf(-1), math.MaxFloat32} {
		z := complex(float32(v), 0)
		depths, top := appendSpectrum(nil, new(dsp.Periodogram).Powers([]complex64{z, z}, 16))
		if drawn(z) != 0 || top > -290 || slices.Max(depths) != slices.Min(depths) {
			t.Errorf("%v is drawn as %v, with a spectrum up to %g dB", v, drawn(z), top)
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
		for _, phase := range (&plotter{points: make([]complex64, maxPoints)}).thin(phases) {
			counts[int(real(phase))]++
		}
		if slices.Max(counts) > 2*slices.Min(counts) {
			t.Errorf("points at each phase: %v", counts)
		}
	}
}

func TestFramesNameEachStationWhereverItIsTuned(t *testing.T) {
	s, _ := servePair(t)
	for take, settings := range []string{`{}`, `{"offset": 15000, "bandwidth": 50000}`, `{"bandwidth": 0, "scan": true}`} {
		s.call(t, "PATCH", "/api/settings", settings)
		var qpsk station
		h := s.await(t, func(h header) bool {
			i := slices.IndexFunc(h.Stations, func(s station) bool { return s.Modulation == symbol.QPSK && s.Locked })
			if i >= 0 {
				qpsk = h.Stations[i]
			}
			return h.Take > take && i >= 0 && slices.ContainsFunc(h.Stations, func(s station) bool { return s.Shape == "wave" })
		})
		if math.Abs(h.Frequency+qpsk.Offset-433.94e6) > 20 || math.Abs(qpsk.Baud-9600) > 10 || qpsk.EVM > 0.1 || len(h.Antennas) != 2 || h.Band.Rate != 200e3 {
			t.Errorf("with %s: %+v", settings, h)
		}
	}
}

// renamed is a source with another name.
type renamed struct {
	hw.Source
	name string
}

func (r renamed) Info() hw.Info {
	info := r.Source.Info()
	info.Name = r.name
	return info
}

// watched returns a scope that has seen some stations on so many antennas.
func watched(tb testing.TB, antennas, stations int) *Scope {
	scene := sim.Scene{Antennas: antennas, Samples: 40_000, Seed: 1, Stations: slices.Repeat([]sim.Station{{SNR: 20, Offset: -12345}}, stations)}
	source, err := sim.New(scene)
	check(tb, err)
	scope := newScope(tb, renamed{source, strings.Repeat("a long name, ", 400)}, Controls{})
	scope.encode()
	scope.watchedAt.Store(new(time.Now().Add(time.Hour)))
	check(tb, scope.play(tb.Context()))
	return scope
}

func TestAViewerNeedsUnder500kBASecond(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {5, 4}, {dsp.MaxChannels, maxPortraits + 1}} {
		scope, largest, h := watched(t, size[0], size[1]), 0, header{}
		for range maxPortraits {
			frame := scope.encode()
			largest, h = max(largest, len(frame)), decode(t, frame)
		}
		if rate := largest * int(time.Second/period); rate >= 490e3 || h.Points < 32 || len(h.Stations) != min(size[1], maxPortraits) {
			t.Errorf("%v: %d bytes a second, with %d points of %d stations", size, rate, h.Points, len(h.Stations))
		}
	}
}

// BenchmarkTwentyViewers serves the demo, for a second an operation.
func BenchmarkTwentyViewers(b *testing.B) {
	show, err := sim.NewShow()
	check(b, err)
	s, _ := serve(b, anyPort, running(b, newScope(b, hw.Paced(show), Controls{})))
	for range 19 {
		conn := s.dial(b, "/frames")
		go func() {
			for err := error(nil); err == nil; {
				_, _, err = conn.ReadMessage()
			}
		}()
	}
	conn, frames, bytes := s.dial(b, "/frames"), 0, 0
	var last []byte
	for b.Loop() {
		for end := time.Now().Add(time.Second); time.Now().Before(end); frames, bytes = frames+1, bytes+len(last) {
			_, last, err = conn.ReadMessage()
			check(b, err)
		}
	}
	b.ReportMetric(float64(frames)/b.Elapsed().Seconds(), "frames/s")
	b.ReportMetric(float64(bytes)/1e3/b.Elapsed().Seconds(), "kB/s")
	b.ReportMetric(float64(decode(b, last).Lost), "lost")
	b.ReportMetric(decode(b, last).Load, "load")
}
