package dsp_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
)

// resampleTone passes a tone in uneven pieces, and returns the worst error in dB against one of the given gain.
func resampleTone(r *dsp.Resampler, from, to, hz, gain float64) (dB float64, outputs int) {
	var in, out dsp.Tile
	tone, worst := dsp.Shifter{Frequency: hz / from}, 0.0
	for fed := 0; fed < 60_000; fed += in.Len() {
		in.Resize(1, 1+fed%3001)
		in.Clear()
		for i := range in.Row(0) {
			in.Row(0)[i] = 1
		}
		tone.Shift(in)
		r.Resample(&out, in)
		for i := range out.Len() {
			got, t := complex(float64(out.Row(0)[i]), float64(out.Row(1)[i])), float64(outputs)/to
			if outputs++; t*min(from, to) > 40 {
				worst = max(worst, cmplx.Abs(got-cmplx.Rect(gain, 2*math.Pi*hz*t)))
			}
		}
	}
	return 20 * math.Log10(worst), outputs
}

func TestResamplingKeepsATonesTimeAndStopsItsAliases(t *testing.T) {
	for _, rates := range [][2]float64{{2.4e6, 250e3}, {2.4e6, 2.048e6}, {1e6, 1.024e6}, {75e3, 2.4e6}, {2.4e6, 48e3}, {48e3, 48e3}} {
		from, to, least := rates[0], rates[1], min(rates[0], rates[1])
		for hz, gain := range map[float64]float64{0: 1, -0.39 * least: 1, 0.5 * least: 0} {
			dB, outputs := resampleTone(dsp.NewResampler(from, to, 0.9*least, 0.1*least), from, to, hz, gain)
			if !(dB < -70) || float64(outputs) < 0.9*60_000*to/from {
				t.Errorf("%g to %g, at %g Hz: %.1f dB of error in %d samples", from, to, hz, dB, outputs)
			}
		}
	}
}

func TestAnAwkwardRateIsNearlyKept(t *testing.T) {
	const from, to = 12_001, 48_000
	var in, out dsp.Tile
	in.Resize(1, 100*from)
	dsp.NewResampler(from, to, 0.9*from, 0.1*from).Resample(&out, in)
	if ppm := 1e6 * (float64(out.Len())/(100*to) - 1); math.Abs(ppm) > 125 {
		t.Errorf("%.0f ppm", ppm)
	}
}

func BenchmarkResampler(b *testing.B) {
	for _, to := range []float64{48e3, 250e3, 2.048e6} {
		b.Run(fmt.Sprint("2.4M to ", to), func(b *testing.B) {
			var in, out dsp.Tile
			in.Resize(1, 12_000)
			r := dsp.NewResampler(2.4e6, to, 0.9*to, 0.1*to)
			for b.Loop() {
				r.Resample(&out, in)
			}
			b.ReportMetric(float64(b.N*in.Len())/b.Elapsed().Seconds()/1e6, "MS/s")
		})
	}
}
