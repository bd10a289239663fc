package align_test

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw/sim"
)

const (
	rate      = 250e3
	frequency = 108e6
	taps      = 32 // frames that an interpolator needs
)

var one = dsp.Layout{Channels: 1}

// air returns what two antennas hear of the stations, or of a QPSK and an FM station.
func air(seed uint64, n int, stations ...sim.Station) [][]complex64 {
	if stations == nil {
		stations = []sim.Station{{Modulation: sim.QPSK, SNR: 25, SymbolRate: rate / 4}, {Modulation: sim.FM, SNR: 20, Offset: 900}}
	}
	return sim.Record(sim.Scene{Antennas: 2, Rate: rate, Samples: int64(n), Seed: seed, Stations: stations}).Received
}

// receive returns n samples of a receiver whose sample u is taken at the time when(u), and whose tuner is low by the
// given cycles a sample.
func receive(y []complex64, n int, low float64, when func(u float64) float64) []complex64 {
	const half = 24
	out := make([]complex64, n)
	for u := range out {
		whole, fraction := math.Modf(when(float64(u)))
		var sum complex128
		sine := math.Sin(math.Pi*fraction) / math.Pi
		for k := 1 - half; k <= half; k++ {
			x, weight := float64(k)-fraction, 1.0
			if x != 0 {
				weight = sine / x * float64(2*(k&1)-1) * (1 - x*x/half/half) * (1 - x*x/half/half)
			}
			if t := int(whole) + k; t >= 0 && t < len(y) {
				sum += complex(weight, 0) * complex128(y[t])
			}
		}
		out[u] = complex64(sum * cmplx.Rect(1, 2*math.Pi*low*float64(u)))
	}
	return out
}

type result struct {
	channels [2][]complex64 // by frame, with zeros in gaps
	frames   int
	status   align.Status
	held     int     // the most blocks at once
	carrier  float64 // the most Hz ever applied
}

// run aligns two receivers. lost, unless nil, says which blocks of the second are dropped and marked as a gap.
func run(t testing.TB, o align.Options, a, b []complex64, lost func(start int) bool) result {
	t.Helper()
	const size = 5000
	o.Layouts, o.Rate = []dsp.Layout{one, one}, cmp.Or(o.Rate, rate)
	aligner, r := align.New(o), result{channels: [2][]complex64{make([]complex64, len(a)), make([]complex64, len(a))}}
	var next [2]int
	out := 0
	for {
		block, starved := aligner.Next()
		if block != nil {
			for k, channel := range r.channels {
				block.Channel(dsp.Bytes(channel[block.Start:]), k)
			}
			r.frames += block.Len()
			r.carrier = max(r.carrier, math.Abs(aligner.Status().Receivers[1].Carrier))
			block.Release()
			continue
		} else if starved < 0 {
			break
		}
		y, from := [][]complex64{a, b}[starved], next[starved]
		next[starved] = min(from+size, len(y))
		if from == len(y) {
			aligner.End(starved)
		} else if starved == 0 || lost == nil || !lost(from) {
			out++
			r.held = max(r.held, out)
			aligner.Write(starved, &dsp.Block{Start: int64(from), Layout: one, Data: dsp.Bytes(y[from:next[starved]]), Recycle: func(*dsp.Block) { out-- }})
		}
	}
	r.status = aligner.Status()
	if aligner.Close(); out != 0 {
		t.Errorf("%d blocks were not released", out)
	}
	return r
}

// mustMatch holds the second channel to the truth, but for a slowly drifting phase. The noise at the band's edges, which
// no interpolator passes, lies 35 dB down.
func (r result) mustMatch(t *testing.T, truth []complex64, from, to int) {
	t.Helper()
	if dB := sim.SINR(truth[from:to], r.channels[1][from:to]); !(dB > 30) || r.status.State != align.Locked {
		t.Errorf("from %d to %d it matches to %.1f dB: %+v", from, to, dB, r.status)
	}
}

func TestStartOffsetsOfUpToASecond(t *testing.T) {
	const n, margin = 400_000, 250_000
	y := air(1, n+2*margin)
	for _, start := range []float64{0.37, -1234.5, 60_000.81, -249_000.2, 249_000.6} {
		r := run(t, align.Options{}, y[0][margin:][:n], receive(y[1], n, 0, func(u float64) float64 { return margin + u - start }), nil)
		if o := r.status.Receivers[1]; math.Abs(o.Start-start) > 0.05 || o.Slips != 0 || o.Carrier != 0 || o.PPM != 0 || math.Abs(float64(n-r.frames)-max(start, 0)) > 1 {
			t.Errorf("a start of %g: %+v, and %d frames", start, o, r.frames)
		}
		first := int(max(-start, 0)) + taps
		r.mustMatch(t, y[1][margin:], first, first+20_000)
	}
}

// With no frequency to tell the drift by, a rough first lag must not pass for one. Nor must a symbol rate pass for a
// carrier offset, as it could on the last seed, whose stations cancel in the product of the antennas.
func TestALateStartWithNoFrequencyIsAlignedThroughout(t *testing.T) {
	const fast, span = 2.4e6, 10_000
	stations := []sim.Station{
		{Modulation: sim.QPSK, SNR: 25, SymbolRate: fast / 5, Offset: 3000},
		{Modulation: sim.QPSK, SNR: 25, SymbolRate: fast / 5.5, Offset: -2000},
	}
	for _, c := range []struct {
		seed uint64
		late int
		ppm  float64
	}{{55, 1580, 0}, {8, 300_785, 0}, {77, 300_834, 0}, {81, 1_500_849, 45.87}} {
		n, slow := c.late+1_000_000, -c.ppm*1e-6
		y := sim.Record(sim.Scene{Antennas: 2, Rate: fast, Samples: int64(n + 1000), Seed: c.seed, Stations: stations}).Received
		second := receive(y[1], n-c.late, slow*433e6/fast, func(u float64) float64 { return float64(c.late) + u*(1+slow) })
		r := run(t, align.Options{Rate: fast}, y[0][:n], second, nil)
		for _, from := range []int{c.late + 100, c.late + 100_000, n - 2*span} {
			if dB := sim.SINR(y[1][from:][:span], r.channels[1][from:][:span]); !(dB > 25) {
				t.Errorf("seed %d: from %d it matches to %.1f dB: %+v", c.seed, from, dB, r.status)
			}
		}
	}
}

func TestAnyModulationWillDo(t *testing.T) {
	const n, start = 150_000, 7777.3
	bursts := []sim.Interval{{From: 70_000, To: 78_000}, {From: 120_000, To: 126_000}}
	// The stations are an eighth of the band wide, so 0.15 sample costs them −29 dB.
	for name, stations := range map[string][]sim.Station{
		"one FM":     {{Modulation: sim.FM, SNR: 25}},
		"one QPSK":   {{Modulation: sim.QPSK, SNR: 25, Offset: 40e3}},
		"noise-like": {{Modulation: sim.Gaussian, SNR: 25}},
		"bursts":     {{Modulation: sim.FSK, SNR: 25, On: bursts}},
		"neighbours": {{Modulation: sim.QPSK, SNR: 25, Offset: -15e3}, {Modulation: sim.QAM16, SNR: 25, Offset: 10e3}},
	} {
		for seed := range uint64(2) {
			y := air(seed, n, stations...)
			r := run(t, align.Options{Frequency: frequency}, y[0], receive(y[1], n, 0, func(u float64) float64 { return u - start }), nil)
			if o := r.status.Receivers[1]; math.Abs(o.Lag-start) > 0.15 || o.State != align.Locked {
				t.Errorf("%s, seed %d: %+v", name, seed, o)
			}
		}
	}
}

func TestALateStartIsNoCarrierOffset(t *testing.T) {
	const n, late = 60_000, 23_000 // so that it begins in the second half of a measurement
	for seed := range uint64(8) {
		y := air(seed, 2*n)
		r := run(t, align.Options{Live: true}, y[0][:n], receive(y[1], n, 0, func(u float64) float64 { return u + late + 0.5 }), nil)
		if r.carrier != 0 || r.status.State != align.Locked {
			t.Errorf("seed %d: it was turned by %.0f Hz: %+v", seed, r.carrier, r.status)
		}
	}
}

func TestReceiversThatShareLittle(t *testing.T) {
	const n, start = 300_000, 5000.4
	for name, steering := range map[string][2][]complex128{
		"a station rules each": {{1, 0.06}, {0.06i, 1}},
		"the stations cancel":  {{1, 1}, {1, -1}},
	} {
		for seed := range uint64(3) {
			y := air(seed, n,
				sim.Station{Modulation: sim.QPSK, SNR: 25, SymbolRate: rate / 4, Steering: steering[0]},
				sim.Station{Modulation: sim.FM, SNR: 25, Bandwidth: rate / 2, Offset: 900, Steering: steering[1]})
			r := run(t, align.Options{Frequency: frequency}, y[0], receive(y[1], n, 0, func(u float64) float64 { return u - start }), nil)
			if o := r.status.Receivers[1]; math.Abs(o.Lag-start) > 0.2 || o.Slips != 0 || o.State != align.Locked {
				t.Errorf("%s, seed %d: %+v", name, seed, o)
			}
		}
	}
}

func TestAlignedChannelsPassUntouched(t *testing.T) {
	for seed := range uint64(6) {
		stations := []sim.Station{{Modulation: sim.QPSK, SNR: 20, Offset: 8e3 * float64(seed)}, {Modulation: sim.FM, SNR: 15}}
		stations[1].Doppler = float64(seed % 3 * 2)
		y := air(seed, 200_000, stations...)
		if r := run(t, align.Options{Frequency: frequency}, y[0], y[1], nil); !slices.Equal(r.channels[0], y[0]) || !slices.Equal(r.channels[1], y[1]) {
			t.Errorf("seed %d: they changed: %+v", seed, r.status)
		}
	}
}

func TestLostSamplesAreMendedWithin50ms(t *testing.T) {
	const n, at, mended = 300_000, 200_000, rate / 20
	y := air(2, n+50_000)
	for _, live := range []bool{false, true} {
		for _, lost := range []int{3, 100, 4000, -4000} {
			a, b := y[0][:n], slices.Concat(y[1][:at], y[1][at+max(lost, 0):])
			truth := y[1]
			if lost < 0 { // it is the reference that loses them
				a, truth = slices.Concat(y[0][:at], y[0][at-lost:])[:n], y[1][-lost:]
			}
			r := run(t, align.Options{Live: live}, a, b, nil)
			r.mustMatch(t, truth, at+mended, n-10_000)
			if o := r.status.Receivers[1]; o.Slips != 1 || o.Slipped != int64(max(lost, -lost)) {
				t.Errorf("live %v, %d lost: %+v", live, lost, o)
			}
		}
	}
}

func TestACrystalEach(t *testing.T) {
	const n, start = 400_000, 3000
	y := air(3, n+10_000)
	for _, c := range []struct{ ppm, told float64 }{{1, frequency}, {-100, frequency}, {100, frequency}, {30, 0}, {30, frequency / 1e6}, {30, 1e-300}} {
		slow := -c.ppm * 1e-6
		r := run(t, align.Options{Frequency: c.told}, y[0][:n], receive(y[1], n, slow*frequency/rate, func(u float64) float64 { return start + u*(1+slow) }), nil)
		r.mustMatch(t, y[1], start+taps, n-10_000)
		if o := r.status.Receivers[1]; math.Abs(o.PPM-c.ppm) > 0.2 || math.Abs(o.Carrier-slow*frequency) > 2 || o.Slips != 0 {
			t.Errorf("%g ppm: %+v", c.ppm, o)
		}
	}
}

func TestTheEstimateHoldsThroughSilence(t *testing.T) {
	const n, slow = 800_000, 20e-6
	on := []sim.Interval{{To: 200_000}, {From: 700_000, To: n}}
	y := air(4, n, sim.Station{Modulation: sim.QPSK, SNR: 28, On: on})
	r := run(t, align.Options{Frequency: frequency, Live: true}, y[0],
		receive(y[1], n, slow*frequency/rate, func(u float64) float64 { return 500 + u*(1+slow) }), nil)
	r.mustMatch(t, y[1], 700_000, 704_000)
	if r.held > 30 {
		t.Errorf("it held %d blocks", r.held)
	}
}

func TestAGapInOneReceiverIsAGapInAll(t *testing.T) {
	const n = 250_000
	y := air(5, n+1000)
	r := run(t, align.Options{}, y[0][:n], y[1][1000:], func(start int) bool { return start == 200_000 })
	r.mustMatch(t, y[1], 206_000, n)
	if r.frames != n-5000 || r.channels[0][203_000] != 0 || r.status.Receivers[1].Slips != 0 {
		t.Errorf("%d frames; %+v", r.frames, r.status)
	}
}

func TestReceiversWithNothingInCommon(t *testing.T) {
	const n = 1_200_000
	nan := slices.Repeat([]complex64{complex(float32(math.NaN()), 0)}, 50_000)
	for name, c := range map[string][2][]complex64{
		"other stations": {air(6, n)[0], air(7, n)[1]},
		"silence":        {make([]complex64, 50_000), make([]complex64, 50_000)},
		"NaN":            {nan, nan},
		"a few samples":  {{1, 2, 3}, {3, 2, 1}},
	} {
		r := run(t, align.Options{}, c[0], c[1], nil)
		if r.status.State != align.Unrelated || r.frames != len(c[0]) || r.held > 2*(1.5*rate/5000+5) {
			t.Errorf("%s: %+v, %d frames, %d blocks held", name, r.status, r.frames, r.held)
		}
	}
}

func BenchmarkAligner(b *testing.B) {
	const n, slow = 1 << 21, 20e-6
	y := air(1, n)
	for name, second := range map[string][]complex64{
		"one clock":      receive(y[1], n, 0, func(u float64) float64 { return u + 0.4 }),
		"a crystal each": receive(y[1], n, slow*frequency/rate, func(u float64) float64 { return u * (1 + slow) }),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run(b, align.Options{Frequency: frequency}, y[0], second, nil)
			}
			b.ReportMetric(float64(b.N)*n/1e6/b.Elapsed().Seconds(), "MS/s")
		})
	}
}

func TestAntennasRuledByDifferentStations(t *testing.T) {
	const n, start = 150_000, 7340.13
	s := sim.Record(sim.Scene{Antennas: 2, Rate: rate, Samples: n, Seed: 1, Stations: []sim.Station{
		{Modulation: sim.QPSK, SNR: 28, SymbolRate: rate / 4, Steering: []complex128{1, 0.03}},
		{Modulation: sim.FM, SNR: 20, Steering: []complex128{0.3i, 1}},
	}})
	r := run(t, align.Options{}, s.Received[0], receive(s.Received[1], n, 0, func(u float64) float64 { return u - start }), nil)
	if o := r.status.Receivers[1]; o.State != align.Locked || math.Abs(o.Start-start) > 0.05 {
		t.Errorf("%+v", o)
	}
}

func TestAntennasRuledByDifferentStationsOnACrystalEach(t *testing.T) {
	const n, start = 400_000, 3000
	for seed := range uint64(4) {
		slow := (106 + float64(seed)/4) / (1 << 14) * rate / frequency // some 15 ppm, on and between the search's bins
		// At a quarter turn, even the stations' beat differs between the antennas.
		y := air(seed, n+10_000,
			sim.Station{Modulation: sim.QPSK, SNR: 25, SymbolRate: rate / 4, Steering: []complex128{0.1, 1}},
			sim.Station{Modulation: sim.FM, SNR: 20, Steering: []complex128{1, 0.18i}})
		r := run(t, align.Options{Frequency: frequency}, y[0][:n], receive(y[1], n, slow*frequency/rate, func(u float64) float64 { return start + u*(1+slow) }), nil)
		if o := r.status.Receivers[1]; o.State != align.Locked || math.Abs(o.Start+start) > 0.2 || math.Abs(o.PPM+slow*1e6) > 0.5 {
			t.Errorf("seed %d: %+v", seed, o)
		}
	}
}
