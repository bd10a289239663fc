package ica

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestStillChannelsReachTheOracleFromTheFirstSample(t *testing.T) {
	const n = 150_000
	atRest := on(25, sim.BPSK, sim.BPSK, sim.BPSK, sim.QPSK)
	for k := range atRest {
		atRest[k].Offset = 0
	}
	for name, c := range map[string]struct {
		antennas int
		stations []sim.Station
		allowed  float64 // dB
	}{
		"two alike":               {2, on(25, sim.QPSK, sim.QPSK), 0.1},
		"spare antennas":          {5, on(20, sim.QPSK, sim.QAM16, sim.FM), 0.2},
		"noncircular":             {4, atRest, 0.15},
		"speech, with its pauses": {4, on(25, sim.FM, sim.SSB, sim.FSK), 1},
		"sub- and super-Gaussian": {4, with(on(25, sim.FM, sim.OOK, sim.FSK), func(_ int, s *sim.Station) { s.Duty = 0.2 }), 0.2},
		"keyed at half duty":      {2, on(25, sim.OOK, sim.OOK), 0.1},
		"at the noise floor":      {4, on(2, sim.QPSK, sim.QPSK, sim.FSK), 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec := sim.Record(sim.Scene{Antennas: c.antennas, Samples: n, Seed: 1, Stations: c.stations})
			r := separate(t, rec.Received, Options{})
			r.mustCount(t, len(c.stations))
			r.mustLoseAtMost(t, rec, 0, 8000, c.allowed)
			r.mustLoseAtMost(t, rec, 0, n, c.allowed)
		})
	}
}

func TestAChannelThatBeginsLateAddsNoStation(t *testing.T) {
	for late := 1000; late < 1500; late += 50 {
		antennas := sim.Record(sim.Scene{Antennas: 3, Samples: 30_000, Seed: 3, Stations: on(25, sim.QPSK, sim.FM)}).Received
		clear(antennas[1][:late])
		clear(antennas[2][:late])
		for _, span := range separate(t, antennas, Options{}).spans {
			if len(span.Stations) > 2 {
				t.Errorf("after %d frames: %d stations from %d", late, len(span.Stations), span.Start)
			}
		}
	}
}

func TestNoiseIsNoStation(t *testing.T) {
	for _, antennas := range []int{1, 2, 5} {
		rec := sim.Record(sim.Scene{Antennas: antennas, Samples: 200_000, Seed: 2})
		separate(t, rec.Received, Options{}).mustCount(t, 0)
	}
}

func TestOneChannelPassesThrough(t *testing.T) {
	antenna := pair(3, 50_000).Received[0]
	r := separate(t, [][]complex64{antenna}, Options{LookAhead: 8192})
	if !slices.Equal(r.lanes[0], antenna) {
		t.Error("the lane differs from the antenna")
	}
}

func TestAStillChannelKeepsOrderPhaseAndLevel(t *testing.T) {
	const block, blocks = 1024, 1000
	rec := pair(4, block*blocks)
	r := separate(t, rec.Received, Options{LookAhead: 8 * block})
	r.mustCount(t, 2)
	for k, truth := range rec.Sources {
		lane, _ := rec.Best(k, r.lanes, 0, block)
		heard := max(cmplx.Abs(rec.Channel(0)[k][0]), cmplx.Abs(rec.Channel(0)[k][1]))
		first := gain(truth[:8*block], r.lanes[lane])
		for at := 0; at < len(truth); at += block {
			g := gain(truth[at:at+block], r.lanes[lane][at:])
			if turn, dB := cmplx.Phase(g/first), 20*math.Log10(cmplx.Abs(g)/heard); math.Abs(turn) > 0.02 || math.Abs(dB) > 0.3 {
				t.Fatalf("at %d station %d has turned by %.3f rad, and is %.2f dB over its best antenna", at, k, turn, dB)
			}
		}
	}
}

func TestANewChannelStartsAfresh(t *testing.T) {
	const half = 300_000
	first, second := pair(5, half), pair(6, half)
	antennas := make([][]complex64, 2)
	for k := range antennas {
		antennas[k] = slices.Concat(first.Received[k], second.Received[k])
	}
	r := separate(t, antennas, Options{})
	r.mustLoseAtMost(t, first, half-8000, half-256, 0.1)
	result{lanes: [][]complex64{r.lanes[0][half:], r.lanes[1][half:]}}.mustLoseAtMost(t, second, 256, 8000, 0.3)
}

// Keyed stations' powers jitter so much that a silence is no outlier among them.
func TestTheWatchSeesKeyedStationsGiveWayToOthers(t *testing.T) {
	const gone, come, n = 310_000, 360_000, 4 * DefaultLookAhead
	for seed := range uint64(4) {
		random, stations := rand.New(rand.NewPCG(seed, 0)), on(25, sim.FM, sim.FM, sim.QPSK, sim.QPSK)
		for k := range 2 {
			for at := int64(0); at < gone; at += 100 + random.Int64N(1000) {
				stations[k].On = append(stations[k].On, sim.Interval{From: at, To: at + 100})
			}
			stations[k+2].SNR, stations[k+2].On = 16, during(come, n)
		}
		rec := sim.Record(sim.Scene{Antennas: 2, Samples: n, Seed: seed, Stations: stations})
		separate(t, rec.Received, Options{}).mustLoseAtMost(t, rec, come+2000, come+20_000, 1)
	}
}

func TestASettledRunLearnsFromFewSamples(t *testing.T) {
	rec := pair(7, 1<<17)
	l, err := NewLearner(Options{Channels: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	const repeats = 64
	for k := range repeats {
		b := rec.Block(0, 1<<17)
		b.Start = int64(k << 17)
		l.Learn(b)
	}
	if share := l.run.whitener.samples / (repeats << 17); l.run.span.from != 0 || share > 0.1 {
		t.Errorf("the run began at %d and learned from %.0f%% of the frames", l.run.span.from, 100*share)
	}
}

func TestASettledRunAllocatesOnlyForNewWeights(t *testing.T) {
	for _, antennas := range []int{2, 16, 32} {
		const n = DefaultLookAhead
		b := sim.Record(sim.Scene{Antennas: antennas, Samples: n, Seed: 1, Format: dsp.CU8, Stations: on(15, sim.QPSK, sim.FM)}).Block(0, n)
		l, err := NewLearner(Options{Channels: antennas, Lanes: 2})
		if err != nil {
			t.Fatal(err)
		}
		var w Weights
		lanes, quiet := new(dsp.Pool).Get(dsp.Layout{Format: dsp.CF32, Channels: 2}, 0, n), 0
		step := func() {
			for l.Learn(b); l.Next(&w) != nil; {
				w.Apply(lanes, b)
			}
		}
		const steps = 48
		for range steps {
			if testing.AllocsPerRun(1, step) == 0 {
				quiet++
			}
		}
		if quiet < steps/3 {
			t.Errorf("%d antennas: %d steps of %d allocated nothing", antennas, quiet, steps)
		}
	}
}

func TestScaleDeadAndRepeatedChannelsChangeNothing(t *testing.T) {
	const n = 40_000
	rec := pair(8, n)
	a, b := rec.Received[0], rec.Received[1]
	for name, antennas := range map[string][][]complex64{
		"tiny":     {scale(a, 1e-25), scale(b, 1e-25)},
		"huge":     {scale(a, 1e25), scale(b, 1e25)},
		"unequal":  {scale(a, 1e-3i), scale(b, 1e2)},
		"dead":     {make([]complex64, n), a, b},
		"repeated": {a, b, a, scale(b, 0.3i)},
	} {
		t.Run(name, func(t *testing.T) {
			r := separate(t, antennas, Options{})
			r.mustBeFinite(t)
			r.mustCount(t, 2)
			for k, lane := range r.lanes[:2] {
				r.lanes[k] = scale(lane, complex64(complex(math.Pow(10, -r.stations()[k+1].Level/20), 0)))
			}
			result{lanes: r.lanes[:2]}.mustLoseAtMost(t, rec, 0, n, 0.1)
		})
	}
}

func TestStationsAfterLongSilenceAreFound(t *testing.T) {
	const quiet, n = 400_000, 40_000
	rec := pair(9, n)
	r := separate(t, [][]complex64{
		slices.Concat(make([]complex64, quiet), rec.Received[0]),
		slices.Concat(make([]complex64, quiet), rec.Received[1]),
	}, Options{})
	r.mustBeFinite(t)
	result{lanes: [][]complex64{r.lanes[0][quiet:], r.lanes[1][quiet:]}}.mustLoseAtMost(t, rec, 256, n, 0.2)
}

func TestFewerLanesCarryTheStrongest(t *testing.T) {
	stations := on(12, sim.QPSK, sim.FM, sim.FSK)
	stations[1].SNR = 25
	rec := sim.Record(sim.Scene{Antennas: 4, Samples: 30_000, Seed: 10, Stations: stations})
	r := separate(t, rec.Received, Options{Lanes: 1})
	if _, sinr := rec.Best(1, r.lanes, 0, 30_000); sinr < rec.Oracle(1, 0, 30_000)-0.2 {
		t.Errorf("the one lane has the strongest station at %.1f dB", sinr)
	}
}

func TestSpansFollowTheBlocksOverAGap(t *testing.T) {
	rec := pair(11, 20_000)
	l, err := NewLearner(Options{Channels: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	l.Learn(rec.Block(0, 8000))
	l.Learn(rec.Block(12_000, 20_000))
	l.Flush()
	var w Weights
	for _, want := range []int64{0, 12_000} {
		b := l.Next(&w)
		if first, last := w.Spans[0], w.Spans[len(w.Spans)-1]; b.Start != want || first.Start != want || last.End != b.End() {
			t.Errorf("the block at %d has spans from %d to %d", b.Start, first.Start, last.End)
		}
	}
}

func TestOptionsThatMakeNoSense(t *testing.T) {
	for _, o := range []Options{
		{}, {Channels: dsp.MaxChannels + 1}, {Channels: 2, Lanes: 3}, {Channels: 2, Lanes: -1},
		{Channels: 2, LookAhead: MinLookAhead - 1}, {Channels: 2, LookAhead: MaxLookAhead + 1},
	} {
		if _, err := NewSeparator(o); err == nil {
			t.Errorf("%+v gave no error", o)
		}
	}
}
