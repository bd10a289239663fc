package ica

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

func during(from, to int64) []sim.Interval { return []sim.Interval{{From: from, To: to}} }

// with returns the stations, each changed by edit.
func with(stations []sim.Station, edit func(k int, s *sim.Station)) []sim.Station {
	for k := range stations {
		edit(k, &stations[k])
	}
	return stations
}

func TestHardScenesReachTheOracle(t *testing.T) {
	const n = 200_000
	fading := func(hz float64) []sim.Station {
		return with(on(20, sim.QPSK, sim.FM, sim.FSK), func(_ int, s *sim.Station) { s.Doppler = hz })
	}
	shared := func(m sim.Modulation, carrier, apart float64) []sim.Station {
		return with(on(25, m, m), func(k int, s *sim.Station) { s.Offset, s.Bandwidth = carrier+apart*float64(k), 100e3 })
	}
	white := func(on ...[]sim.Interval) []sim.Station {
		return with(make([]sim.Station, len(on)), func(k int, s *sim.Station) {
			*s = sim.Station{Modulation: sim.Gaussian, SNR: 25, Bandwidth: 1e6, On: on[k]}
		})
	}
	for name, c := range map[string]struct {
		antennas int
		stations []sim.Station
		allowed  float64 // dB
	}{
		"fading at 3 Hz":            {4, fading(3), 0.5},
		"fading at 60 Hz":           {4, fading(60), 2},
		"BPSK on one carrier":       {2, shared(sim.BPSK, 31_234, 0), 0.2},
		"AM 1 Hz apart":             {2, shared(sim.AM, -200_000, 1), 2.5},
		"AM 30 Hz apart":            {3, shared(sim.AM, 412_000, 30), 1},
		"AM at the centre":          {2, shared(sim.AM, 0, 400), 1},
		"AM 2 kHz apart":            {2, shared(sim.AM, 31_234, 2000), 0.3},
		"AM astride the centre":     {3, shared(sim.AM, -25_000, 50_000), 0.3},
		"AM close about the centre": {2, shared(sim.AM, -200, 400), 0.3},
		"one weak station":          {5, on(-3, sim.QAM16), 0.1},
		"one Gaussian station":      {2, white(nil), 0.1},
		"Gaussian, by when on":      {2, white(during(0, 140_000), during(60_000, n)), 0.5},
		"Gaussian, by spectrum":     {2, with(on(25, sim.Gaussian, sim.Gaussian), func(k int, s *sim.Station) { s.Offset = 1e5 * float64(k) }), 0.2},
		"Gaussian, on one antenna": {2, with(on(25, sim.Gaussian, sim.Gaussian), func(k int, s *sim.Station) {
			s.Offset, s.Bandwidth, s.Steering = 2e5*float64(k)-1e5, 4e5, [][]complex128{{1, 0.8i}, {1, 0.05}}[k]
		}), 0.2},
		"a range of 60 dB, jammed": {4, with(on(10, sim.QPSK, sim.FM, sim.FM), func(k int, s *sim.Station) { s.SNR += 30 * float64(k) }), 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec := sim.Record(sim.Scene{Antennas: c.antennas, Samples: n, Seed: 1, Stations: c.stations})
			r := separate(t, rec.Received, Options{})
			r.mustCount(t, len(c.stations))
			for k, s := range c.stations {
				from, to := 0, n
				if s.On != nil { // less the grains in which another comes or goes
					from, to = 61_000, 139_000
				}
				if _, sinr := rec.Best(k, r.lanes, from, to); s.SNR < 60 && !(sinr > rec.Oracle(k, from, to)-c.allowed) {
					t.Errorf("station %d is at %.2f dB, and the oracle at %.2f", k, sinr, rec.Oracle(k, from, to))
				}
			}
		})
	}
}

func TestSpeechKeepsItsWeightsBetweenSyllables(t *testing.T) {
	const n = 200_000
	for seed := range uint64(4) {
		rec := sim.Record(sim.Scene{Antennas: 4, Samples: n, Seed: seed, Stations: on(25, sim.SSB, sim.QAM16, sim.SSB)})
		separate(t, rec.Received, Options{}).mustLoseAtMost(t, rec, n/10, n, 2)
	}
}

func TestAStationIsOnForAsLongAsItSends(t *testing.T) {
	const n, from, to = 300_000, 130_900, 260_000 // it comes just before the end of the first look-ahead, and leaves once settled
	for _, ahead := range []int{DefaultLookAhead, 4096} {
		stations := with(on(25, sim.QPSK), func(_ int, s *sim.Station) { s.On = during(from, to) })
		rec := sim.Record(sim.Scene{Antennas: 3, Samples: n, Seed: 1, Stations: stations})
		spans := slices.DeleteFunc(separate(t, rec.Received, Options{LookAhead: ahead}).spans, func(s Span) bool { return s.Stations == nil })
		if first, last := spans[0].Start, spans[len(spans)-1].End; abs(int(first-from)) > 500 || abs(int(last-to)) > watchedGroup {
			t.Errorf("look-ahead %d: it is on from %d to %d", ahead, first, last)
		}
	}
}

func TestASlowDriftShortensTheMemory(t *testing.T) {
	const n = 1_500_000
	stations := with(on(25, sim.QPSK, sim.QPSK), func(_ int, s *sim.Station) { s.Doppler = 0.2 })
	rec := sim.Record(sim.Scene{Samples: n, Seed: 2, Stations: stations})
	separate(t, rec.Received, Options{}).mustLoseAtMost(t, rec, 0, n, 0.7)
}

func TestBurstsAreSeparatedFromTheirFirstSampleAndKeepTheirID(t *testing.T) {
	const n, burst = 400_000, 4000
	stations := on(22, sim.QPSK, sim.FSK, sim.FM)
	for at := int64(30_011); at < n-40_000; at += 70_001 {
		stations[1].On = append(stations[1].On, sim.Interval{From: at, To: at + burst})
		stations[2].On = append(stations[2].On, sim.Interval{From: at + 30_000, To: at + 30_000 + burst})
	}
	rec := sim.Record(sim.Scene{Antennas: 3, Samples: n, Seed: 3, Stations: stations})
	r := separate(t, rec.Received, Options{})
	r.mustCount(t, 3)
	for k := 1; k <= 2; k++ {
		for _, b := range stations[k].On {
			from := int(b.From)
			lane, sinr := rec.Best(k, r.lanes, from, from+burst)
			start := gain(rec.Sources[k][from:from+32], r.lanes[lane][from:]) / gain(rec.Sources[k][from:from+burst], r.lanes[lane][from:])
			if loss := rec.Oracle(k, from, from+burst) - sinr; loss > 1 || cmplx.Abs(start-1) > 0.1 {
				t.Errorf("the burst at %d loses %.2f dB, and begins at a gain of %.2f", from, loss, start)
			}
		}
	}
	first := gain(rec.Sources[0][:2000], r.lanes[0])
	for at := 0; at < n; at += 2000 {
		if step := gain(rec.Sources[0][at:at+2000], r.lanes[0][at:]) / first; cmplx.Abs(step-1) > 0.1 {
			t.Fatalf("at %d the station that stays on has a gain of %.2f on its lane", at, step)
		}
	}
}

func TestTwoHundredTransmittersInTurn(t *testing.T) {
	const count, turn, burst = 200, 6000, 3000
	r := rand.New(rand.NewPCG(4, 4))
	signal := sim.Record(sim.Scene{Samples: count * turn, Stations: on(0, sim.FSK)}).Sources[0]
	noise := sim.Record(sim.Scene{Antennas: 4, Samples: count * turn})
	H, antennas := randomMatrix(r, count, 4), noise.Received
	level := complex64(complex(10*math.Sqrt(noise.Noise), 0))
	for k := range count {
		for i, y := range antennas {
			for at := k*turn + 1500; at < k*turn+1500+burst; at++ {
				y[at] += level * complex64(H.At(k, i)) * signal[at]
			}
		}
	}
	out := separate(t, antennas, Options{})
	if found := len(out.stations()); found < count-3 || found > count {
		t.Errorf("%d stations", found)
	}
	for k := range count {
		from := k*turn + 1500
		if !slices.ContainsFunc(out.lanes, func(z []complex64) bool { return sim.SINR(signal[from:from+burst], z[from:from+burst]) > 19 }) {
			t.Errorf("transmitter %d is on no lane", k)
		}
	}
}

func TestTheRegisterIsBounded(t *testing.T) {
	var known register
	r := rand.New(rand.NewPCG(5, 5))
	for k := range remembered + 100 {
		known.recall(randomMatrix(r, 1, 8).Data, slices.Repeat([]float64{1}, 8), nil).heard = int64(k)
	}
	if len(known.known) != remembered || known.known[0].id != 101 {
		t.Errorf("%d are remembered, from ID %d", len(known.known), known.known[0].id)
	}
}

func TestWhileNothingIsHeardLaneOneIsTheBestAntenna(t *testing.T) {
	y := sim.Record(sim.Scene{Antennas: 3, Samples: 50_000, Seed: 6}).Received
	y[2] = scale(y[2], 1.5)
	if r := separate(t, y, Options{}); sim.SINR(y[2], r.lanes[0]) < 60 {
		t.Errorf("lane 1 is the strongest antenna only to %.0f dB", sim.SINR(y[2], r.lanes[0]))
	}
}

func TestCountingSurvivesTheReceivers(t *testing.T) {
	const n = 100_000
	for name, spoil := range map[string]func(r *rand.Rand, antenna int, y []complex64, noise float32){
		"unequal gains": func(_ *rand.Rand, antenna int, y []complex64, _ float32) {
			copy(y, scale(y, complex64(complex(math.Pow(10, -float64(antenna)), 0))))
		},
		"coloured noise": func(_ *rand.Rand, _ int, y []complex64, _ float32) {
			for t := 1; t < len(y); t++ {
				y[t] += 0.8 * (y[t-1] - y[t])
			}
		},
		"impulses": func(r *rand.Rand, _ int, y []complex64, noise float32) {
			for range len(y) / 200 {
				y[r.IntN(len(y))] += complex64(cmplx.Rect(float64(noise)*20*r.ExpFloat64(), 7*r.Float64()))
			}
		},
		"DC spikes": func(r *rand.Rand, _ int, y []complex64, noise float32) {
			spike := complex64(cmplx.Rect(float64(noise)*10, 7*r.Float64()))
			for t := range y {
				y[t] += spike
			}
		},
		"a step in gain": func(_ *rand.Rand, antenna int, y []complex64, _ float32) {
			if antenna == 1 {
				copy(y[45_678:], scale(y[45_678:], 3))
			}
		},
		"coarse rounding": func(_ *rand.Rand, _ int, y []complex64, noise float32) {
			for t, v := range y {
				y[t] = complex(noise*float32(math.Round(float64(real(v)/noise))), noise*float32(math.Round(float64(imag(v)/noise))))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for count := range 3 {
				rec := sim.Record(sim.Scene{Antennas: 3, Samples: n, Seed: 7, Stations: on(20, sim.QPSK, sim.FM)[:count]})
				r := rand.New(rand.NewPCG(7, 7))
				for antenna, y := range rec.Received {
					spoil(r, antenna, y, float32(math.Sqrt(rec.Noise)))
				}
				separate(t, rec.Received, Options{}).mustCount(t, count)
			}
		})
	}
}

func TestASpikeGoesAndACarrierStays(t *testing.T) {
	const n = 150_000
	stations := with(on(25, sim.AM, sim.FM), func(k int, s *sim.Station) { s.Offset = 5000 * float64(k) })
	rec := sim.Record(sim.Scene{Antennas: 3, Samples: n, Seed: 8, Stations: stations})
	// A spike's part along the AM station cannot be told from its carrier, so this one lies along the other.
	for i, y := range rec.Received {
		for t := range y {
			y[t] += complex64(0.4i * rec.Channel(0)[1][i])
		}
	}
	separate(t, rec.Received, Options{}).mustLoseAtMost(t, rec, 0, n, 3)
}

func TestDamageDoesNotPoisonTheEstimate(t *testing.T) {
	const n, at = 200_000, 77_777
	nan, inf := float32(math.NaN()), float32(math.Inf(-1))
	for name, c := range map[string]struct {
		value    complex64
		frames   int
		antennas int
	}{
		"NaN": {complex(nan, 0), 500, 1}, "Inf": {complex(1, inf), 1, 1}, "absurd": {1e12, 1, 1}, "ten absurd": {1e25, 10, 2},
		"an impulse": {300, 3, 1}, "a few zeros": {0, 300, 3}, "many zeros": {0, 9000, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec := sim.Record(sim.Scene{Antennas: 3, Samples: n, Seed: 9, Stations: on(25, sim.QPSK, sim.QPSK)})
			damaged := make([][]complex64, 3)
			for k, y := range rec.Received {
				if damaged[k] = slices.Clone(y); k < c.antennas {
					copy(damaged[k][at:], slices.Repeat([]complex64{c.value}, c.frames))
				}
			}
			r := separate(t, damaged, Options{})
			r.mustBeFinite(t)
			r.mustCount(t, 2)
			r.mustLoseAtMost(t, rec, at-8000, at, 0.3)
			r.mustLoseAtMost(t, rec, at+c.frames, at+c.frames+8000, 0.3)
		})
	}
}

func TestEstimatedSINRIsWithin2dB(t *testing.T) {
	const n = 40_000
	for _, antennas := range []int{2, 4} {
		for _, m := range []sim.Modulation{sim.BPSK, sim.QPSK, sim.QAM16, sim.FM} {
			for snr := -3.0; snr <= 22; snr += 5 {
				stations := with(on(snr, m, sim.QPSK), func(k int, s *sim.Station) { s.SNR = max(s.SNR, 10*float64(k)) })
				rec := sim.Record(sim.Scene{Antennas: antennas, Samples: n, Seed: uint64(snr + 10), Stations: stations})
				r := separate(t, rec.Received, Options{})
				lane, truth := rec.Best(0, r.lanes, 0, n)
				if truth < 0 {
					continue
				}
				said := r.spans[len(r.spans)-1].Stations
				k := slices.IndexFunc(said, func(s Station) bool { return s.Lane == lane })
				if k < 0 || math.Abs(said[k].SINR-truth) > 2 || truth > 3 && said[k].Verdict != Separated {
					t.Errorf("%v on %d antennas at %.1f dB, on lane %d: %+v", m, antennas, truth, lane, said)
				} else if likeness := cmat.Likeness(said[k].Steering, rec.Channel(0)[0]); truth > 10 && likeness < 0.99 {
					t.Errorf("%v at %.1f dB: the steering vector is alike only by %.3f", m, truth, likeness)
				}
			}
		}
	}
}

func TestMoreStationsThanAntennas(t *testing.T) {
	const n = 60_000
	for _, weak := range []sim.Modulation{sim.QPSK, sim.FM} {
		stations := with(on(20, sim.FM, weak, weak), func(_ int, s *sim.Station) { s.Bandwidth = 300e3 })
		stations[0].SNR, stations[0].Steering = 50, []complex128{1, 0}
		stations[1].Steering, stations[2].Steering = []complex128{1, 1}, []complex128{1, -1i}
		rec := sim.Record(sim.Scene{Antennas: 2, Samples: n, Seed: 10, Stations: stations})
		r := separate(t, rec.Received, Options{})
		r.mustCount(t, 2)
		strong, sinr := rec.Best(0, r.lanes, 0, n)
		if left := sim.SINR(rec.Sources[0], r.lanes[1-strong]); sinr < rec.Oracle(0, 0, n)-0.5 || left > -17 {
			t.Errorf("%v: the strongest is at %.1f dB on its lane, and at %.1f dB on the other", weak, sinr, left)
		}
		if said := r.spans[0].Stations; said[strong].Verdict != Separated || math.Abs(said[strong].SINR-sinr) > 2 || said[1-strong].Verdict != Mixed {
			t.Errorf("%v: %+v", weak, said)
		}
	}
}

func TestGaussianStationsThatNothingTellsApartAreMixed(t *testing.T) {
	rec := sim.Record(sim.Scene{Antennas: 4, Samples: 40_000, Seed: 11, Stations: with(on(25, sim.Gaussian, sim.Gaussian),
		func(_ int, s *sim.Station) { s.Bandwidth = 1e6 })})
	r := separate(t, rec.Received, Options{})
	r.mustCount(t, 2)
	for _, s := range r.stations() {
		if s.Verdict != Mixed || s.SINR > 3 {
			t.Errorf("%+v", s)
		}
	}
}

func TestAStationTooWeakForOneSampleIsConfirmedOnTheRest(t *testing.T) {
	stations := on(10, sim.FM, sim.QPSK)
	stations[1].SNR = -6 // and −3.9 dB after combining
	rec := sim.Record(sim.Scene{Antennas: 4, Samples: DefaultLookAhead, Seed: 4, Stations: stations})
	r := separate(t, rec.Received, Options{})
	r.mustCount(t, 2)
	r.mustLoseAtMost(t, rec, 0, DefaultLookAhead, 0.5)
}

func TestReceiversThatStartInTurnOpenNoSpareLane(t *testing.T) {
	for seed := range uint64(12) {
		antennas := sim.Record(sim.Scene{Antennas: 3, Samples: 200_000, Seed: seed, Stations: on(25, sim.QPSK, sim.FM)}).Received
		clear(antennas[1][:20_000])
		clear(antennas[2][:20_000+30*seed])
		for _, s := range separate(t, antennas, Options{}).stations() {
			if s.Lane > 1 {
				t.Errorf("seed %d: station %d is on the third lane", seed, s.ID)
			}
		}
	}
}

func TestAShortLoudBurstIsAsCleanAsTheAntennasAllow(t *testing.T) {
	for seed := range uint64(4) {
		stations := on(36, sim.QAM16)
		stations[0].On = during(10_000, 16_000)
		rec := sim.Record(sim.Scene{Antennas: 4, Samples: 30_000, Seed: seed, Stations: stations})
		r := separate(t, rec.Received, Options{})
		r.mustLoseAtMost(t, rec, 10_000, 16_000, 1.5)
		if got, want := r.stations()[1].SINR, rec.Oracle(0, 10_000, 16_000); got > want || got < want-6 { // it is a bound
			t.Errorf("seed %d: the SINR is given as %.1f dB, and is %.1f", seed, got, want)
		}
	}
}

// Outside their band the two outputs share noise, which must not pass for a difference in spectrum.
func TestGaussianStationsOfOneBandArePartedOnlyIfOneBeganAlone(t *testing.T) {
	const n = 60_000
	for seed := range uint64(4) {
		scene := sim.Scene{Antennas: 4, Samples: n, Seed: seed, Stations: on(25, sim.Gaussian, sim.Gaussian)}
		if s := separate(t, sim.Record(scene).Received, Options{}).stations()[1]; s.Verdict != Mixed {
			t.Errorf("seed %d, begun together: %+v", seed, s)
		}
		scene.Stations[1].On = during(15_000, n)
		rec := sim.Record(scene)
		separate(t, rec.Received, Options{}).mustLoseAtMost(t, rec, 16_000, n, 3)
	}
}

// BenchmarkLoss measures quality rather than time: the worst station's loss against the oracle, by look-ahead, as the
// median of five seeds.
func BenchmarkLoss(b *testing.B) {
	const n = 1 << 19
	fading := func(hz float64) []sim.Station {
		return with(on(20, sim.QPSK, sim.FM, sim.FSK), func(_ int, s *sim.Station) { s.Doppler = hz })
	}
	for _, c := range []struct {
		name     string
		antennas int
		stations []sim.Station
	}{
		{"pair", 2, on(25, sim.QPSK, sim.QPSK)},
		{"four", 5, on(25, sim.QPSK, sim.QAM16, sim.BPSK, sim.FM)},
		{"twelve", 16, on(15, slices.Repeat([]sim.Modulation{sim.QPSK, sim.QAM16, sim.PSK8, sim.BPSK}, 3)...)},
		{"fading20", 4, fading(20)},
		{"fading60", 4, fading(60)},
	} {
		b.Run(c.name, func(b *testing.B) {
			losses := map[int][]float64{}
			for seed := range uint64(5) {
				rec := sim.Record(sim.Scene{Antennas: c.antennas, Samples: n, Seed: seed, Stations: c.stations})
				for _, ahead := range []int{DefaultLookAhead, 1 << 14, 1 << 12, MinLookAhead} {
					losses[ahead] = append(losses[ahead], rec.Loss(separate(b, rec.Received, Options{LookAhead: ahead}).lanes, 0, n))
				}
			}
			for ahead, each := range losses {
				slices.Sort(each)
				b.ReportMetric(each[len(each)/2], fmt.Sprint("dB/", ahead))
			}
		})
	}
}

// A cheap transmitter's oscillator leaks before and after its pulses.
func TestBurstsWithAQuietLeadInAreSeparatedFromTheirFirstPulse(t *testing.T) {
	const n, from, to, lead = 130_000, 40_000, 90_000, 2500
	for seed := range uint64(8) {
		stations := with(on(28, sim.OOK, sim.OOK), func(k int, s *sim.Station) {
			s.SymbolRate, s.Duty, s.On = 3e3+900*float64(k), 0.3, during(from+700*int64(k), to-900*int64(k))
			s.Steering = []complex128{1, cmplx.Rect(1, float64(seed)+2*float64(k))}
		})
		for _, s := range stations {
			stations = append(stations, sim.Station{
				Modulation: sim.Gaussian, SNR: 10, Bandwidth: 1e6, Steering: s.Steering, On: during(s.On[0].From-lead, s.On[0].To+lead),
			})
		}
		rec := sim.Record(sim.Scene{Antennas: 2, Samples: n, Seed: seed, Stations: stations})
		r := separate(t, rec.Received, Options{})
		for k := range 2 {
			for _, at := range []int{from + 700, to - 900 - 8000} {
				// The station's own leak bounds this at about 18 dB.
				if _, sinr := rec.Best(k, r.lanes, at, at+8000); sinr < 14 {
					t.Errorf("seed %d: station %d has %.1f dB from %d", seed, k, sinr, at)
				}
			}
		}
	}
}

func TestAWeakStationThatJoinsFadingOnesIsCounted(t *testing.T) {
	const n, joins = 200_000, 100_000
	stations := with(on(20, sim.QPSK, sim.FM, sim.FSK), func(_ int, s *sim.Station) { s.Doppler = 20 })
	stations[2].SNR, stations[2].On = 5, during(joins, n)
	r := separate(t, sim.Record(sim.Scene{Antennas: 4, Samples: n, Seed: 1, Stations: stations}).Received, Options{})
	first := slices.IndexFunc(r.spans, func(s Span) bool { return len(s.Stations) == 3 })
	if first < 0 || math.Abs(float64(r.spans[first].Start-joins)) > 3000 {
		t.Errorf("it is on from span %d, of %+v", first, r.spans[max(first, 0)])
	}
}

func TestAStationEndsThoughItsLastPulsesFollowACut(t *testing.T) {
	const n, ends = 140_000, 75_500
	for seed := range uint64(6) {
		stations := on(14, sim.BPSK, sim.OOK)
		stations[0].On, stations[1].On, stations[1].SNR = during(25_000, ends-500), during(45_000, ends+20*int64(seed)), 34
		r := separate(t, sim.Record(sim.Scene{Antennas: 4, Samples: n, Seed: seed, Stations: stations}).Received, Options{LookAhead: 4096})
		for _, span := range r.spans {
			if len(span.Stations) > 0 && span.Start > ends+2*longestPause {
				t.Fatalf("seed %d: a station is on at %d", seed, span.Start)
			}
		}
	}
}

func TestACarrierAFewHertzOffCentreIsNoDrift(t *testing.T) {
	const n = 200_000
	for seed := range uint64(3) {
		stations := on(25, sim.FM, sim.OOK, sim.FSK)
		stations[1].Offset, stations[1].Duty, stations[1].SymbolRate = 6, 0.25, 40e3
		rec := sim.Record(sim.Scene{Antennas: 3, Samples: n, Seed: seed, Stations: stations})
		separate(t, rec.Received, Options{}).mustLoseAtMost(t, rec, 0, n, 0.5)
	}
}
