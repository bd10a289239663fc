package sim

import (
	"context"
	"errors"
	"io"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4g, want %.4g ± %g", what, got, want, tolerance)
	}
}

func widen(z []complex64) []complex128 {
	wide := make([]complex128, len(z))
	for i, v := range z {
		wide[i] = complex128(v)
	}
	return wide
}

func sent(st Station, samples int64) []complex128 {
	return widen(Record(Scene{Antennas: 1, Samples: samples, Stations: []Station{st}}).Sources[0])
}

// share returns how much of a signal's power lies between two frequencies, at a million samples a second.
func share(z []complex128, lo, hi float64) (part float64) {
	fft := fourier.NewCmplxFFT(len(z))
	bins := fft.Coefficients(nil, z)
	for i, v := range bins {
		if hz := fft.Freq(i) * 1e6; hz >= lo && hz <= hi {
			part += power(v)
		}
	}
	return part / meanPower(bins) / float64(len(bins))
}

func TestModulations(t *testing.T) {
	const offset, baud, width = 50e3, 137e3, 200e3
	const shaped = baud * (1 + rollOff) / 2
	for _, c := range []struct {
		modulation     Modulation
		fourth, pseudo float64 // E|z|⁴ and |E z²|, about the carrier
		lo, hi, inside float64 // Hz from the carrier, and the least share of the power between them
	}{
		{QPSK, 1.15, 0, -shaped, shaped, 0.999},
		{BPSK, 1.3, 1, -shaped, shaped, 0.999},
		{PSK8, 1.15, 0, -shaped, shaped, 0.999},
		{QAM16, 1.42, 0, -shaped, shaped, 0.999},
		{FM, 1, 0, -width / 2, width / 2, 0.98},
		{AM, 1.32, 1, -width / 2, width / 2, 0.99},
		{SSB, 5.2, 0, 0, width, 0.97},
		{FSK, 1, 0, -baud, baud, 0.98},
		{OOK, 4, 1, -baud, baud, 0.92},
		{Gaussian, 2, 0, -width / 2, width / 2, 0.97},
		{Carrier, 1, 1, -100, 100, 0.97},
	} {
		t.Run(c.modulation.String(), func(t *testing.T) {
			z := sent(Station{Modulation: c.modulation, Offset: offset, SymbolRate: baud, Bandwidth: width, Duty: 0.25}, 1<<17)
			var fourth float64
			var pseudo complex128
			for n, v := range z {
				fourth += power(v) * power(v)
				pseudo += v * v * phasor(-2*offset/1e6*float64(n))
			}
			mean, n := meanPower(z), float64(len(z))
			if c.modulation == SSB { // a few dozen syllables
				near(t, "power", mean, 1, 0.2)
			} else {
				near(t, "power", mean, 1, 0.03)
			}
			near(t, "fourth moment", fourth/n/mean/mean, c.fourth, 0.08*c.fourth)
			near(t, "noncircularity", cmplx.Abs(pseudo)/n/mean, c.pseudo, 0.05)
			near(t, "power in the band", share(z, offset+c.lo, offset+c.hi), 1, 1-c.inside)

			if m, err := ParseModulation(strings.ToUpper(c.modulation.String())); m != c.modulation || err != nil {
				t.Errorf("its name parses as %v, %v", m, err)
			}
		})
	}
}

func TestPulseHasNoIntersymbolInterference(t *testing.T) {
	p := rootRaisedCosine()
	for lag := range pulseSpan {
		var sum float64
		for phase := range p {
			for tap := lag; tap < pulseSpan; tap++ {
				sum += float64(p[phase][tap]*p[phase][tap-lag]) / pulsePhases
			}
		}
		near(t, "the matched filter's output", sum, float64(max(1-lag, 0)), 0.003)
	}
}

func TestReceivedIsChannelTimesSourcesPlusNoise(t *testing.T) {
	r := Record(Scene{Antennas: 3, Samples: 30_000, Seed: 4, Stations: []Station{
		{SNR: 40, Doppler: 200},
		{Modulation: FM, SNR: 20, Steering: []complex128{2, 2i, -2}, On: []Interval{{100, 5000}, {9000, 20_000}}},
	}})
	noise := make([][]complex128, 3)
	for n := range r.Sources[0] {
		h := r.Channel(n)
		for i := range noise {
			signal := h[0][i]*complex128(r.Sources[0][n]) + h[1][i]*complex128(r.Sources[1][n])
			noise[i] = append(noise[i], complex128(r.Received[i][n])-signal)
		}
		if on := n >= 100 && n < 5000 || n >= 9000 && n < 20_000; on != (r.Sources[1][n] != 0) {
			t.Fatalf("at frame %d the bursty station sends %v", n, r.Sources[1][n])
		}
	}
	for _, row := range noise {
		near(t, "noise against its stated power", meanPower(row)/r.Noise, 1, 0.03)
	}
	near(t, "condition of the noise", mat.Cond(realForm(noise), 2), 1, 0.03)

	h := r.Channel(0)
	near(t, "SNR", 10*math.Log10(meanPower(h[1])/r.Noise), 20, 1e-9)
	near(t, "steering error", cmplx.Abs(h[1][1]/h[1][0]-1i), 0, 1e-9)
	if later := r.Channel(2500); cmplx.Abs(later[0][1]/later[0][0]/(h[0][1]/h[0][0])-1) < 0.05 {
		t.Error("the fading station's direction stands still")
	}
}

func TestScenesAreWellConditionedAndDoNotClip(t *testing.T) {
	for seed := range uint64(20) {
		r := Record(Scene{Samples: 8000, Seed: seed, Format: dsp.CU8, Stations: []Station{
			{Modulation: SSB, SNR: 30}, {Modulation: OOK, Duty: 0.05, SNR: 30}, {Modulation: Gaussian, SNR: 30},
		}})
		near(t, "condition number", mat.Cond(realForm(r.Channel(0)), 2), 1, 5)
		for _, row := range r.Received {
			if n := vec.CountOver(dsp.Floats(row), dsp.CU8.Limit()); n > 0 {
				t.Errorf("seed %d: %d values clip", seed, n)
			}
		}
	}
}

func TestSamplesDependOnTheSeedButNotTheLength(t *testing.T) {
	scene := threeStations()
	src, err := New(scene)
	if err != nil {
		t.Fatal(err)
	}
	var streamed []byte
	for range 3 {
		b, _ := src.Read(t.Context())
		streamed = append(streamed, b.Data...)
		b.Release()
	}
	scene.Samples = 9001
	if data := Record(scene).Block(0, 9001).Data; !slices.Equal(data, streamed[:len(data)]) {
		t.Error("a recording differs from the start of the endless stream")
	}
	scene.Seed++
	if data := Record(scene).Block(0, 9001).Data; slices.Equal(data, streamed[:len(data)]) {
		t.Error("another seed gives the same samples")
	}
	if n := testing.AllocsPerRun(10, func() { b, _ := src.Read(t.Context()); b.Release() }); n > 0 {
		t.Errorf("a block takes %v allocations", n)
	}
}

func TestNoiseAloneEnds(t *testing.T) {
	src, _ := New(Scene{Samples: 1000})
	b, _ := src.Read(t.Context())
	near(t, "RMS", math.Sqrt(meanPower(widen(b.Samples()))), level, 0.01)
	if _, err := src.Read(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("after the last block: %v", err)
	}
}

func TestInvalidScenes(t *testing.T) {
	for want, st := range map[string]Station{
		"SNR":         {SNR: math.NaN()},
		"offset":      {Offset: 6e5},
		"Doppler":     {Doppler: -1},
		"symbol rate": {SymbolRate: 2e6},
		"duty":        {Duty: 2},
		"steering":    {Steering: []complex128{0, 0}},
		"in order":    {On: []Interval{{5, 9}, {0, 3}}},
	} {
		if _, err := New(Scene{Stations: []Station{st}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error about %q, got %v", want, err)
		}
	}
}

func BenchmarkDemo(b *testing.B) {
	src, _ := New(threeStations())
	for b.Loop() {
		block, _ := src.Read(context.Background())
		block.Release()
	}
	b.ReportMetric(float64(b.N)*blockFrames/b.Elapsed().Seconds()/1e6, "MS/s")
}

func threeStations() Scene {
	return Scene{Antennas: 4, Seed: 1, Stations: []Station{{Modulation: QPSK, SNR: 30}, {Modulation: FM, SNR: 30}, {Modulation: BPSK, SNR: 28}}}
}
