package audio

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// A signal gives its amplitude at a time in seconds.
type signal func(t float64) complex128

func turn(cycles float64) complex128 { return cmplx.Rect(1, 2*math.Pi*cycles) }

// station sends a tone on a carrier: at 80% depth, at 3 or 50 kHz of deviation, or as a sideband.
func station(mode Mode, carrier, tone float64) signal {
	return func(t float64) complex128 {
		switch wave := math.Sin(2 * math.Pi * tone * t); mode {
		case AM:
			return complex(1+0.8*wave, 0) * turn(carrier*t)
		case NFM:
			return turn(carrier*t + 3e3/tone*wave/(2*math.Pi))
		case WFM:
			return turn(carrier*t + 50e3/tone*wave/(2*math.Pi))
		case USB:
			return turn((carrier + tone) * t)
		}
		return turn((carrier - tone) * t)
	}
}

// sample adds noise of the given amplitude in 10 kHz.
func sample(s signal, rate, seconds, noise float64) []complex64 {
	random, z := rand.New(rand.NewPCG(1, 2)), make([]complex64, int(rate*seconds))
	noise *= math.Sqrt(rate / 10e3 / 2)
	for i := range z {
		z[i] = complex64(0.01 * (s(float64(i)/rate) + complex(noise*random.NormFloat64(), noise*random.NormFloat64())))
	}
	return z
}

func listen(mode Mode, rate float64, z []complex64) []float32 {
	d := New(mode, rate)
	return d.Flush(d.Append(nil, z))
}

func during(sound []float32, from, to float64) []float32 { return sound[int(from*Rate):int(to*Rate)] }

// toneIn returns a tone's amplitude, and the SINAD in dB. The sound holds whole cycles of it.
func toneIn(sound []float32, hz float64) (amplitude, sinad float64) {
	var sum complex128
	for i, x := range sound {
		sum += complex(float64(x), 0) * turn(-hz*float64(i)/Rate)
	}
	n := float64(len(sound))
	amplitude = 2 * cmplx.Abs(sum) / n
	power := vec.Energy(sound) / n
	return amplitude, 10 * math.Log10(power/math.Abs(power-amplitude*amplitude/2))
}

func dB(ratio float64) float64 { return 20 * math.Log10(ratio) }

func TestSINAD(t *testing.T) {
	for _, c := range []struct {
		mode                Mode
		rate, carrier, want float64
	}{
		{AM, 8e3, 300, 45}, {AM, 18750, -2100, 45}, {AM, 2.4e6, 312_345, 45}, {AM, 20e6, -7.1e6, 45},
		{NFM, 15625, 500, 40}, {NFM, 250e3, -40_300, 45}, {NFM, 2.048e6, 4321, 45},
		{WFM, 250e3, 3e3, 50}, {WFM, 2.4e6, -600e3, 50},
		{USB, 8e3, 0, 50}, {USB, 2e6, 0, 50}, {LSB, 44100, 0, 50},
	} {
		t.Run(fmt.Sprint(c.mode, "/", c.rate), func(t *testing.T) {
			sound := listen(c.mode, c.rate, sample(station(c.mode, c.carrier, 1e3), c.rate, 0.15, 1e-3))
			amplitude, sinad := toneIn(during(sound, 0.08, 0.12), 1e3)
			if sinad < c.want || amplitude < 0.25 || amplitude > loudness*1.01 || math.Abs(float64(len(sound))-0.15*Rate) > 3 {
				t.Errorf("%d samples, of amplitude %.2f and SINAD %.1f dB", len(sound), amplitude, sinad)
			}
		})
	}
}

func TestWeakStationInAWideLane(t *testing.T) {
	for _, mode := range []Mode{AM, NFM} {
		sound := listen(mode, 1e6, sample(station(mode, -234_567, 1e3), 1e6, 0.3, 0.18)) // 15 dB in 10 kHz
		if _, sinad := toneIn(during(sound, 0.05, 0.25), 1e3); sinad < 10 {
			t.Errorf("%s: SINAD %.1f dB", mode, sinad)
		}
	}
}

func TestRejection(t *testing.T) {
	for _, c := range []struct {
		mode  Mode
		other signal
	}{
		{USB, station(LSB, 0, 400)}, {LSB, station(USB, 0, 400)}, {USB, station(USB, 0, 3400)},
		{AM, station(AM, 8333, 400)}, {NFM, station(NFM, 25e3, 400)},
	} {
		wanted := station(c.mode, 0, 1e3)
		sound := listen(c.mode, 96e3, sample(func(t float64) complex128 { return wanted(t) + 0.5*c.other(t) }, 96e3, 0.5, 0))
		if _, sinad := toneIn(during(sound, 0.3, 0.4), 1e3); sinad < 60 {
			t.Errorf("%s: beside another signal, the SINAD is %.1f dB", c.mode, sinad)
		}
	}
}

func TestFollowsEachTransmission(t *testing.T) {
	for _, mode := range []Mode{AM, NFM} {
		first, second := station(mode, 30e3, 1e3), station(mode, -50e3, 500)
		sound := listen(mode, 250e3, sample(func(t float64) complex128 {
			if t < 0.207 {
				return first(t)
			}
			return 0.05 * second(t) * turn(100*t*t) // it drifts by 200 Hz a second
		}, 250e3, 1.5, 1e-4))
		before, _ := toneIn(during(sound, 0.1, 0.18), 1e3)
		for _, from := range []float64{0.25, 1.4} {
			if after, sinad := toneIn(during(sound, from, from+0.04), 500); sinad < 20 || math.Abs(dB(after/before)) > 0.5 {
				t.Errorf("%s at %g s: SINAD %.1f dB, and amplitude %.2f after %.2f", mode, from, sinad, after, before)
			}
		}
	}
}

func TestResponse(t *testing.T) {
	gain := func(mode Mode, tone float64) float64 {
		amplitude, _ := toneIn(during(listen(mode, 300e3, sample(station(mode, 0, tone), 300e3, 0.5, 0)), 0.3, 0.4), tone)
		return dB(amplitude)
	}
	for _, tone := range []float64{50, 2200, 4000} {
		if got := gain(NFM, tone) - gain(NFM, 1200); math.Abs(got) > 0.3 {
			t.Errorf("nfm is %+.2f dB at %g Hz", got, tone)
		}
	}
	for _, tone := range []float64{3e3, 10e3, 14e3} {
		want := -dB(math.Hypot(1, 2*math.Pi*tone*50e-6))
		if got := gain(WFM, tone) - gain(WFM, 100); math.Abs(got-want) > 0.3 {
			t.Errorf("wfm is %+.2f dB at %g Hz, want %+.2f", got, tone, want)
		}
	}
	if got := gain(WFM, 19e3); got > -80 {
		t.Errorf("the stereo pilot is at %.0f dBFS", got)
	}
}

// POCSAG is FSK at ±4.5 kHz, in which one bit may come 32 times over.
func TestFSKKeepsItsLevels(t *testing.T) {
	const rate, baud = 100e3, 512
	bit := func(t float64) float64 {
		if n := int(t * baud); n < 288 {
			return float64(1 - n%2*2)
		}
		return float64(1 - int(t*baud)/32%2*2)
	}
	phase := 0.0
	sound := listen(NFM, rate, sample(func(t float64) complex128 {
		phase += (11e3 + 4500*bit(t)) / rate
		return turn(phase)
	}, rate, 1.2, 0.01))
	for n := 20.5; n < 600; n++ {
		if got := float64(sound[int(n/baud*Rate)]) * bit(n/baud); math.Abs(got-0.45) > 0.1 {
			t.Fatalf("bit %.0f is at %.2f", n, got)
		}
	}
}

func TestGainNeitherPumpsNorClips(t *testing.T) {
	loud := func(t float64) bool { return t > 0.1 && t < 0.5 || t > 1.3 }
	for mode, s := range map[Mode]func(t, depth float64) complex128{
		AM:  func(t, depth float64) complex128 { return complex(1+depth*math.Sin(2*math.Pi*1e3*t), 0) },
		USB: func(t, depth float64) complex128 { return complex(depth, 0) * turn(1e3*t) },
	} {
		sound := listen(mode, 24e3, sample(func(t float64) complex128 {
			switch {
			case t < 0.1:
				return 0
			case loud(t):
				return s(t, 1)
			}
			return s(t, 0.1)
		}, 24e3, 1.5, 1e-3))
		first, _ := toneIn(during(sound, 0.3, 0.4), 1e3)
		soft, _ := toneIn(during(sound, 1.15, 1.25), 1e3)
		if peak := vec.Peak(sound); math.Abs(dB(first/soft)-20) > 0.5 || peak > ceiling*1.001 {
			t.Errorf("%s: 20 dB of dynamics come out as %.1f, with a peak of %.2f", mode, dB(first/soft), peak)
		}
	}
}

func TestSquelchKeepsTheStartAndTheTime(t *testing.T) {
	const rate, on, off = 50e3, 0.303, 0.5
	for _, mode := range []Mode{AM, NFM, USB} {
		s := station(mode, 0, 1e3)
		z := sample(func(t float64) complex128 {
			if t < on || t >= off {
				return 0
			}
			return s(t)
		}, rate, 0.8, 0.01)
		d := New(mode, rate)
		var sound []float32
		for i, part := range [][]complex64{z[:on*rate], z[on*rate : off*rate], z[off*rate:]} {
			d.SetSquelch([]Squelch{Shut, Open, Shut}[i])
			sound = d.Append(sound, part)
		}
		sound = d.Flush(sound)
		open := listen(mode, rate, z)
		if !slices.Equal(during(sound, on, off), during(open, on, off)) || len(sound) != 0.8*Rate {
			t.Errorf("%s: the squelch changes the transmission", mode)
		}
		if vec.Peak(during(sound, 0, on-0.03)) > 0 || vec.Peak(during(sound, off+0.04, 0.8)) > 0 {
			t.Errorf("%s: the idle lane is heard", mode)
		}
		start, _ := toneIn(during(sound, on+0.002, on+0.012), 1e3)
		if later, _ := toneIn(during(sound, 0.4, 0.45), 1e3); start < later/2 {
			t.Errorf("%s: the start is at %.2f, and the rest at %.2f", mode, start, later)
		}
	}
}

func TestCuttingChangesNothing(t *testing.T) {
	const rate = 12001.135
	for _, mode := range Modes() {
		z, d := sample(station(mode, 0, 700), rate, 0.5, 0.1), New(mode, rate)
		var sound []float32
		for part := range slices.Chunk(z, 37) {
			sound = d.Append(sound, part)
		}
		if !slices.Equal(d.Flush(sound), listen(mode, rate, z)) {
			t.Errorf("%s depends on the calls", mode)
		}
	}
}

func TestExtremesStayInRange(t *testing.T) {
	for _, mode := range Modes() {
		for _, level := range []complex64{0, 1e-30, 1e31} {
			z := sample(station(mode, 0, 700), 48e3, 0.1, 0.1)
			for i := range z {
				z[i] *= level
			}
			if peak := vec.Peak(listen(mode, 48e3, z)); !(peak <= 1) {
				t.Errorf("%s at a level of %g peaks at %g", mode, level, peak)
			}
		}
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, mode := range Modes() {
		z, d := sample(station(mode, 0, 1e3), 1.2e6, 0.05, 0.01), New(mode, 1.2e6)
		sound := make([]float32, 0, Rate)
		for range 10 {
			d.Append(sound, z)
		}
		if n := testing.AllocsPerRun(10, func() { d.Append(sound, z) }); n > 0 {
			t.Errorf("%s allocates %g times a call", mode, n)
		}
	}
}

func TestParse(t *testing.T) {
	if mode, err := Parse("NFM"); mode != NFM || err != nil {
		t.Errorf("got %q and %v", mode, err)
	}
	if _, err := Parse("cw"); err == nil {
		t.Error("cw is taken for a mode")
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, mode := range Modes() {
		b.Run(string(mode), func(b *testing.B) {
			z, d := sample(station(mode, 0, 1e3), 2.4e6, 0.1, 0.01), New(mode, 2.4e6)
			var sound []float32
			for b.Loop() {
				sound = d.Append(sound[:0], z)
			}
			b.ReportMetric(float64(b.N*len(z))/b.Elapsed().Seconds()/1e6, "MS/s")
		})
	}
}

func TestAutoSquelch(t *testing.T) {
	const on, off = 1.013, 1.3
	for _, c := range []struct {
		mode Mode
		rate float64
	}{{AM, 8e3}, {AM, 15625}, {AM, 500e3}, {NFM, 15625}, {NFM, 250e3}} {
		s := station(c.mode, 500, 1e3)
		z := sample(func(t float64) complex128 {
			if t < on || t >= off {
				return 0
			}
			return s(t)
		}, c.rate, 1.5, 0.25) // 12 dB in 10 kHz
		d := New(c.mode, c.rate)
		d.SetSquelch(Auto)
		sound := d.Flush(d.Append(nil, z))
		if !slices.Equal(during(sound, on, off), during(listen(c.mode, c.rate, z), on, off)) {
			t.Errorf("%v: the squelch changes the transmission", c)
		}
		if vec.Peak(during(sound, 0, on-0.05)) > 0 || vec.Peak(during(sound, off+0.07, 1.49)) > 0 {
			t.Errorf("%v: the noise is heard", c)
		}
	}
}
