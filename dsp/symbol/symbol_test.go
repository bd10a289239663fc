package symbol

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestRandomTrials(t *testing.T) {
	for _, c := range []struct {
		name          string
		trials        int
		snr           float64 // dB, in the symbol rate
		lane, fading  bool    // lane: the SNR is against the noise of the whole lane
		samples       int
		slowest, loss float64 // samples a symbol, dB
	}{
		{"20 dB in the symbol rate", 200, 20, false, false, Ample, 100, 1},
		{"20 dB in the lane", 40, 20, true, false, Ample, 100, 1},
		{"fading", 40, 20, false, true, 8192, 8, 1.5},
		{"bursts", 100, 20, false, false, 2000, 10, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var a Analyzer
			var missed int
			var worstRate, worstLoss, meanLoss float64
			for trial := range c.trials {
				r := random(trial)
				want, period := linearNames[trial%4], between(r, 2, c.slowest)
				n := min(c.samples, int(3000*period)) // more would not be read
				l, width := newLink(r, want, period, n), 1/period
				if c.lane {
					width = 1
				}
				z := noisy(r, l.send(n), c.snr, width)
				ideal := l.idealEVM(z)
				if c.fading {
					fade(r, z)
				}
				got := a.Read(z)
				if got.Modulation != want {
					t.Logf("%s at %.2f samples a symbol and roll-off %.2f is read as %s", want, period, l.rollOff, got.Modulation)
					missed++
					continue
				}
				rate, loss := math.Abs(got.Rate*period-1), decibels(got.EVM/ideal)
				if !got.Locked || rate > 1e-3 || math.Abs(loss) > c.loss || math.Abs(got.Offset-l.offset)*period > 0.002 {
					t.Errorf("%s at %.2f samples a symbol and roll-off %.2f: rate off by %.2g, offset by %.2g, EVM by %.2f dB from %.1f",
						want, period, l.rollOff, rate, (got.Offset-l.offset)*period, loss, decibels(ideal))
				}
				worstRate, worstLoss, meanLoss = max(worstRate, rate), max(worstLoss, math.Abs(loss)), meanLoss+loss
			}
			t.Logf("%d of %d named; rate within %.3f%%; EVM %+.2f dB on average and within %.2f dB",
				c.trials-missed, c.trials, 100*worstRate, meanLoss/float64(c.trials-missed), worstLoss)
			if missed > c.trials/50 {
				t.Errorf("%d of %d are misnamed", missed, c.trials)
			}
		})
	}
}

func TestSymbolsAreUpright(t *testing.T) {
	for _, m := range linearNames {
		r := random(1)
		l := newLink(r, m, 5.3, 8000)
		got := new(Analyzer).Read(noisy(r, l.send(8000), 30, 1))
		if len(got.Symbols) < 1000 {
			t.Fatalf("%s gives %d symbols", m, len(got.Symbols))
		}
		for _, s := range got.Symbols {
			if !slices.ContainsFunc(l.sent, func(sent complex128) bool { return norm(sent-complex128(s)) < 0.01 }) {
				t.Fatalf("%s gives the symbol %v", m, s)
			}
		}
	}
}

func TestOtherModulations(t *testing.T) {
	for kind, want := range map[sim.Modulation]Modulation{
		sim.FSK: FSK, sim.OOK: OOK, sim.FM: FM, sim.AM: AM, sim.Carrier: Carrier, sim.Gaussian: Noise,
	} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			const trials = 50
			var a Analyzer
			var missed int
			for trial := range trials {
				r := random(trial)
				width := between(r, 0.01, 0.3)
				station := sim.Station{Modulation: kind, SymbolRate: width, Bandwidth: width, Offset: 0.4 * (r.Float64() - 0.5)}
				z := noisy(r, simulated(trial, station, min(Ample, int(1000/width))), 20, min(1, 2*width))
				if trial%2 == 1 && want != OOK {
					fade(r, z)
				}
				got := a.Read(z)
				if got.Modulation != want {
					t.Logf("trial %d, %.3f wide, is read as %s", trial, width, got.Modulation)
					missed++
					continue
				}
				keyed, rate := want == FSK || want == OOK, 0.0
				if keyed {
					rate = width
					checkEye(t, got.Trace)
				}
				if math.Abs(got.Rate-rate) > 1e-3*rate || math.Abs(got.Offset-station.Offset) > 0.05*width ||
					got.Locked != (want != FM && want != Noise) || (got.Trace != nil) != (keyed || want == AM || want == FM) {
					t.Errorf("%+v is read at rate %g and offset %g; locked is %v", station, got.Rate, got.Offset, got.Locked)
				}
			}
			t.Logf("%d of %d named", trials-missed, trials)
			if missed > 1 {
				t.Errorf("%d of %d are misnamed", missed, trials)
			}
		})
	}
}

func checkEye(t *testing.T, trace []float32) {
	t.Helper()
	var wrong float64
	for i := 0; i < len(trace); i += TraceSteps {
		wrong += math.Pow(math.Abs(float64(trace[i]))-1, 2)
	}
	if rms := math.Sqrt(wrong * TraceSteps / float64(len(trace))); !(rms < 0.35) {
		t.Errorf("the eye's centres are %.2f from ±1", rms)
	}
}

func TestAwkwardSignals(t *testing.T) {
	const n = generatedLength
	r := random(1)
	data := make([]float64, n)
	for i := range data {
		data[i] = float64(2*r.IntN(4) - 3)
	}
	bit := func(i int, period float64) float64 { return math.Copysign(1, data[int(float64(i)/period)]) }
	tone := func(i int) float64 { return math.Sin(float64(i) / 40) }
	mixed := newLink(r, QPSK, 6.1, n).send(n)
	for i, v := range simulated(1, sim.Station{Modulation: sim.FM, Bandwidth: 0.4}, n) {
		mixed[i] += v
	}
	dense := newLink(r, QAM16, 6.1, n)
	for i := range dense.sent {
		dense.sent[i] = scaled(complex(float64(2*r.IntN(8)-7), float64(2*r.IntN(8)-7)), 1/math.Sqrt(42))
	}
	wrapped := newLink(r, QPSK, 6.1, n)
	wrapped.offset = 0.48

	for _, c := range []struct {
		name   string
		z      []complex64
		want   Modulation
		period float64
	}{
		{"MSK", generated(func(i int) (float64, float64) { return 1, 0.1 + bit(i, 9.3)/4/9.3 }), FSK, 9.3},
		{"wide FSK", generated(func(i int) (float64, float64) { return 1, 0.05 * bit(i, 83.3) }), FSK, 83.3},
		{"4-FSK", generated(func(i int) (float64, float64) { return 1, 0.01 * data[int(float64(i)/20.7)] }), FSK, 20.7},
		{"square BPSK", generated(func(i int) (float64, float64) { return bit(i, 12.4), 0.1 }), BPSK, 12.4},
		{"sparse OOK", simulated(1, sim.Station{Modulation: sim.OOK, SymbolRate: 1 / 30.5, Duty: 0.15}, n), OOK, 30.5},
		{"FM by a tone", generated(func(i int) (float64, float64) { return 1, 0.02 * tone(i) }), FM, 0},
		{"slight FM by a tone", generated(func(i int) (float64, float64) { return 1, 0.002 * tone(i) }), FM, 0},
		{"AM by a tone", generated(func(i int) (float64, float64) { return 1 + 0.9*tone(i), -0.2 }), AM, 0},
		{"a constant", generated(func(int) (float64, float64) { return 1, 0 }), Carrier, 0},
		{"white noise", make([]complex64, n), Noise, 0},
		{"across the Nyquist frequency", wrapped.send(n), QPSK, 6.1},
		{"64-QAM", dense.send(n), Unknown, 6.1},
		{"two stations", mixed, Unknown, -1},
	} {
		got := new(Analyzer).Read(noisy(r, c.z, 25, 1))
		if got.Modulation != c.want || c.period == 0 && got.Rate != 0 || c.period > 0 && math.Abs(got.Rate*c.period-1) > 1e-3 {
			t.Errorf("%s is read as %s at %.2f samples a symbol", c.name, got.Modulation, 1/got.Rate)
		}
	}
}

func TestWeakSignalsAreNotMisnamed(t *testing.T) {
	var a Analyzer
	for _, want := range linearNames {
		weakest := 19.0
		for snr := 18.0; snr >= 0; snr-- {
			r := random(int(snr))
			switch got := a.Read(noisy(r, newLink(r, want, 4.4, 6000).send(6000), snr, 1/4.4)); got.Modulation {
			case want:
				if weakest == snr+1 {
					weakest = snr
				}
			case Unknown, Noise:
			default:
				t.Errorf("%s at %g dB is read as %s", want, snr, got.Modulation)
			}
		}
		t.Logf("%s is named down to %g dB", want, weakest)
		if weakest > 16 {
			t.Errorf("%s needs %g dB", want, weakest)
		}
	}
}

func TestUnfitInputIsUnknown(t *testing.T) {
	good := simulated(1, sim.Station{}, 4000)
	spoiled := func(v float64) []complex64 { return append(slices.Clone(good), complex(0, float32(v))) }
	for i, z := range [][]complex64{nil, good[:1], good[:Least-1], make([]complex64, 5000), spoiled(math.NaN()), spoiled(math.Inf(-1)), spoiled(1e35)} {
		if got := new(Analyzer).Read(z); !reflect.DeepEqual(got, Reading{Modulation: Unknown}) {
			t.Errorf("input %d is read as %+v", i, got)
		}
	}
}

func TestAnyInputGivesFiniteNumbers(t *testing.T) {
	var a Analyzer
	for trial := range 1000 {
		r := random(trial)
		width := between(r, 0.002, 0.5)
		z := simulated(trial, sim.Station{Modulation: sim.Modulation(trial % 11), SymbolRate: width, Bandwidth: width}, int(between(r, Least, 6000)))
		if from := r.IntN(len(z)); trial%3 == 0 {
			clear(z[from:][:r.IntN(len(z)-from+1)])
		}
		if trial%7 == 0 {
			z[r.IntN(len(z))] = complex(float32(between(r, 1, 1e20)), 0)
		}
		vec.Affine(dsp.Floats(z), dsp.Floats(z), float32(between(r, 1e-35, 1e15)), 0)

		got := a.Read(z)
		numbers := slices.Concat([]float32{float32(got.Offset), float32(got.Bandwidth), float32(got.Rate), float32(got.EVM)}, got.Trace, dsp.Floats(got.Symbols))
		if vec.CountOver(numbers, 1e6) > 0 {
			t.Errorf("trial %d is read as %s with numbers that are not finite", trial, got.Modulation)
		}
		if trial%10 == 0 && !reflect.DeepEqual(got, new(Analyzer).Read(z)) {
			t.Errorf("trial %d depends on those before it", trial)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, m := range []sim.Modulation{sim.QPSK, sim.QAM16, sim.FSK, sim.OOK, sim.FM, sim.AM, sim.Gaussian} {
		z := noisy(random(1), simulated(1, sim.Station{Modulation: m}, Ample), 20, 1)
		b.Run(fmt.Sprint(m), func(b *testing.B) {
			var a Analyzer
			for b.Loop() {
				a.Read(z)
			}
		})
	}
}
