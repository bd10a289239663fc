package channelize_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/hw/sim"
)

var toneLayout = dsp.Layout{Format: dsp.CF32, Channels: 1}

func toneAt(frequency float64, frame int64) complex128 {
	return cmplx.Rect(1, 2*math.Pi*math.Remainder(frequency*float64(frame), 1))
}

// tuneTone passes stretches of a tone through a tuner, and returns the output by frame.
func tuneTone(tuner *channelize.Tuner, frequency float64, stretches ...[2]int64) map[int64]complex128 {
	out := map[int64]complex128{}
	drain := func() {
		for b := tuner.Next(); b != nil; b = tuner.Next() {
			for i, v := range b.Samples() {
				out[b.Start+int64(i)] = complex128(v)
			}
			b.Release()
		}
	}
	for _, stretch := range stretches {
		z := make([]complex64, stretch[1]-stretch[0])
		for i := range z {
			z[i] = complex64(toneAt(frequency, stretch[0]+int64(i)))
		}
		tuner.Write(&dsp.Block{Start: stretch[0], Layout: toneLayout, Data: dsp.Bytes(z)})
		drain()
	}
	tuner.End()
	drain()
	return out
}

// worstError returns, in dB, how far the output strays from a tone of the given gain between two frames of the input.
func worstError(out map[int64]complex128, step int, gain complex128, frequency float64, from, to int64) float64 {
	worst := 0.0
	for m := from / int64(step); m < to/int64(step); m++ {
		worst = max(worst, cmplx.Abs(out[m]-gain*toneAt(frequency, m*int64(step))))
	}
	return 20 * math.Log10(worst)
}

func TestTunerIsFlatInsideAndDeafOutside(t *testing.T) {
	const n, settled = 40_000, 2048
	// The first has the narrowest edges that its windows allow.
	for _, band := range [][2]float64{{0.1234, 240.0 / 4096}, {-0.3, 0.021}, {0.35, 0.3}, {0, 0.7}} {
		centre, width := band[0], band[1]
		for _, x := range []float64{-0.9, -0.52, -0.5, -0.4, -0.171, 0, 0.39, 0.4, 0.5, 0.503, 0.61} {
			if math.Abs(x*width) > 0.5 {
				continue
			}
			tuner := channelize.NewTuner(toneLayout, centre, width)
			out := tuneTone(tuner, centre+x*width, [2]int64{0, n})
			gain, allowed := 0i, -80.0
			if math.Abs(x) <= 0.4 {
				gain, allowed = 1, -70 // in gain, phase and time together; 0.05 dB would be −45
			}
			step := tuner.Decimation()
			if dB := worstError(out, step, gain, x*width, settled, n-settled); dB > allowed || len(out) != (n+step-1)/step {
				t.Errorf("band %v, %g widths off: %.1f dB of error, %d frames", band, x, dB, len(out))
			}
		}
	}
}

func TestTunerKeepsGapsAndPhaseAcrossThem(t *testing.T) {
	const centre, offset, late = 0.2001, 0.01, 1 << 33
	tuner := channelize.NewTuner(toneLayout, centre, 0.06)
	out := tuneTone(tuner, centre+offset, [2]int64{0, 5000}, [2]int64{5000, 8000}, [2]int64{8160, 12_000}, [2]int64{late, late + 8000})
	if want := (8000 + 3840 + 8000) / 16; len(out) != want {
		t.Errorf("%d frames, want %d", len(out), want)
	}
	for _, from := range []int64{4000, 9000, late + 1000} {
		if dB := worstError(out, 16, 1, offset, from, from+2000); dB > -70 {
			t.Errorf("from %d: %.1f dB of error", from, dB)
		}
	}
}

func TestTunerCountsFlawsOnceAndHidesThem(t *testing.T) {
	z := make([]complex64, 10_000)
	z[3000], z[3100] = complex64(cmplx.NaN()), complex(float32(math.Inf(1)), 1)
	tuner := channelize.NewTuner(toneLayout, 0, 0.1)
	tuner.Write(&dsp.Block{Layout: toneLayout, Data: dsp.Bytes(z)})
	for frame, v := range tuneTone(tuner, 0) {
		if !(cmplx.Abs(v) <= 1) {
			t.Fatalf("frame %d is %v", frame, v)
		}
	}
	if flaws := tuner.Flaws(); flaws.Invalid != 3 {
		t.Errorf("%+v", flaws)
	}
}

func TestSurvey(t *testing.T) {
	narrow := func(offset float64) sim.Station {
		return sim.Station{Modulation: sim.QPSK, SNR: 10, SymbolRate: 20e3, Offset: offset}
	}
	for want, stations := range map[channelize.Survey][]sim.Station{
		{}:           nil,
		{Signals: 1}: {narrow(0), narrow(1e3)},
		{Signals: 3}: {narrow(-300e3), narrow(0), narrow(100e3)},
	} {
		scene := sim.Scene{Antennas: 2, Rate: 1e6, Samples: 8192, Seed: 1, Stations: stations}
		if got := channelize.SurveyOf(sim.Record(scene).Received); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	buzz := sim.Scene{Antennas: 2, Rate: 1e6, Samples: 8192, Seed: 1, Stations: []sim.Station{{Modulation: sim.Gaussian, SNR: 25, Bandwidth: 900e3}}}
	if got := channelize.SurveyOf(sim.Record(buzz).Received); !got.Noisy {
		t.Errorf("wide noise: %+v", got)
	}
}

// BenchmarkTuner reports how many times real time it takes 50 kHz out of five channels at 2.4 MS/s.
func BenchmarkTuner(b *testing.B) {
	const rate, frames = 2.4e6, 1 << 14
	layout := dsp.Layout{Format: dsp.CU8, Channels: 5}
	tuner, pool := channelize.NewTuner(layout, 0.1, 50e3/rate), new(dsp.Pool)
	var start int64
	for b.Loop() {
		tuner.Write(pool.Get(layout, start, frames))
		for out := tuner.Next(); out != nil; out = tuner.Next() {
			out.Release()
		}
		start += frames
	}
	b.ReportMetric(float64(start)/rate/b.Elapsed().Seconds(), "×real-time")
}
