package stream_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

const scanCentre = 433e6

// scene has a QPSK station of 20 kBd at each offset, and the same again for each further one that shares a channel.
func scene(antennas int, frames int64, offsets ...float64) sim.Scene {
	s := sim.Scene{Antennas: antennas, Rate: 1e6, Frequency: scanCentre, Samples: frames, Seed: 1, Format: dsp.CF32}
	for i, offset := range offsets {
		s.Stations = append(s.Stations, sim.Station{SNR: 10, Offset: offset, SymbolRate: 20e3 + 300*float64(i)})
	}
	return s
}

func simulate(t *testing.T, scene sim.Scene) hw.Source {
	t.Helper()
	source, err := sim.New(scene)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func newScan(tb testing.TB, source hw.Source, o stream.Options) *stream.Scan {
	tb.Helper()
	s, err := stream.NewScan(source, o)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func scan(t *testing.T, scene sim.Scene, o stream.Options, sinks ...stream.Sink) {
	t.Helper()
	s := newScan(t, simulate(t, scene), o)
	if err := s.Run(t.Context(), sinks...); err != nil {
		t.Fatal(err)
	}
	if c := s.Counts(); c.In != scene.Samples || c.Out != c.In {
		t.Errorf("%d frames read and %d written, of %d", c.In, c.Out, scene.Samples)
	}
}

// sighting is what a scan has said of one station.
type sighting struct {
	channel    *stream.Channel
	last       ica.Station
	lane       int
	start, end int64
}

// census is a PartSink that notes the stations.
type census struct {
	sink
	each     func(*stream.Part) error // unless nil, called for each part
	stations []sighting               // by ID
	forgot   []*stream.Channel
}

func (c *census) WritePart(p *stream.Part) error {
	if p.Start < c.next || slices.Contains(c.forgot, p.Channel) {
		return errors.New("a part is out of order")
	}
	c.next = p.Start
	for _, s := range p.Stations {
		if s.ID > len(c.stations) {
			c.stations = append(c.stations, sighting{channel: p.Channel, start: p.Start})
		}
		seen := &c.stations[s.ID-1]
		if seen.channel != p.Channel {
			return errors.New("two channels share a station's ID")
		}
		seen.last, seen.lane, seen.end = s, p.Lane(s), p.End
	}
	if c.each == nil {
		return nil
	}
	return c.each(p)
}

func (c *census) Forget(channel *stream.Channel) error {
	c.forgot = append(c.forgot, channel)
	return nil
}

// at returns the stations found near an offset.
func (c *census) at(offset float64) []sighting {
	return slices.DeleteFunc(slices.Clone(c.stations), func(s sighting) bool {
		return math.Abs(s.channel.Frequency-scanCentre-offset) > 5e3
	})
}

// tape is a Sink that keeps the full-band lanes.
type tape struct {
	sink
	lanes [][]complex64
	on    map[int]int // the lane of each station
}

func (k *tape) Write(b *dsp.Block, spans []ica.Span) error {
	if k.lanes == nil {
		k.lanes, k.on = make([][]complex64, b.Layout.Channels), map[int]int{}
	}
	for i, z := range b.Samples() {
		k.lanes[i%len(k.lanes)] = append(k.lanes[i%len(k.lanes)], z)
	}
	for _, span := range spans {
		for _, s := range span.Stations {
			k.on[s.ID] = s.Lane
		}
	}
	return k.sink.Write(b, spans)
}

func TestScanFindsMoreStationsThanAntennas(t *testing.T) {
	offsets := []float64{-300e3, -300e3, 100e3, 100e3, 250e3, 250e3}
	s := scene(3, 300_000, offsets...)
	var found census
	var wide tape
	scan(t, s, stream.Options{Lanes: 6}, &found, &wide)

	for _, offset := range offsets {
		if n := len(found.at(offset)); n != 2 {
			t.Errorf("%d stations at %g Hz, want 2", n, offset)
		}
	}
	for id, seen := range found.stations {
		if wide.on[id+1] != seen.lane {
			t.Errorf("station %d is on lane %d by its parts, and on %d by its spans", id+1, seen.lane, wide.on[id+1])
		}
	}
	truth, used := sim.Record(s), map[int]bool{}
	for k := range offsets {
		lane, sinr := truth.Best(k, wide.lanes, 0, int(s.Samples))
		if used[lane] = true; sinr < 8 {
			t.Errorf("station %d has an SINR of %.1f dB on its full-band lane", k, sinr)
		}
	}
	if len(used) != len(offsets) || wide.gaps != 0 || wide.frames != s.Samples {
		t.Errorf("%d lanes are used, and they have %d frames and a gap of %d", len(used), wide.frames, wide.gaps)
	}
}

func TestOneAntennaMakesEachChannelAStation(t *testing.T) {
	s := scene(1, 400_000, -200e3, 150e3)
	s.Stations[1].On = []sim.Interval{{From: 200_000, To: 260_000}}
	var found census
	scan(t, s, stream.Options{}, &found)
	if len(found.stations) != 2 || len(found.at(-200e3)) != 1 || len(found.at(150e3)) != 1 {
		t.Fatalf("found %+v", found.stations)
	}
	steady, burst := found.stations[0], found.stations[1]
	if steady.lane != 0 || burst.lane != 1 || burst.start > 200_000 || burst.start < 195_000 || burst.end < 260_000 || burst.end > 265_000 {
		t.Errorf("found %+v", found.stations)
	}
	truth := sim.Record(s)
	power := math.Pow(math.Hypot(real(truth.Channel(0)[0][0]), imag(truth.Channel(0)[0][0])), 2)
	level, sinr := 10*math.Log10(power), 10*math.Log10(power/truth.Noise*s.Rate/steady.channel.Bandwidth)
	if math.Abs(steady.last.Level-level) > 1 || math.Abs(steady.last.SINR-sinr) > 2 || steady.last.Verdict != ica.Separated {
		t.Errorf("%+v, want a level of %.1f dB and an SINR of %.1f dB", steady.last, level, sinr)
	}
}

func TestStationsShareAFullBandLaneOnlyWhenNoneIsFree(t *testing.T) {
	s := scene(1, 900_000, -300e3, -100e3, 100e3, 300e3)
	for i, on := range []sim.Interval{{From: 0, To: 900_000}, {From: 100_000, To: 200_000}, {From: 600_000, To: 900_000}, {From: 800_000, To: 900_000}} {
		s.Stations[i].On = []sim.Interval{on}
	}
	var found census
	var wide tape
	scan(t, s, stream.Options{Lanes: 2}, &found, &wide)
	var lanes []int
	for _, seen := range found.stations {
		lanes = append(lanes, seen.lane)
	}
	if !slices.Equal(lanes, []int{0, 1, 1, 0}) {
		t.Errorf("the stations are on the lanes %v", lanes)
	}
}

func TestWhatIsTooWeakToFindStaysOnTheFirstLane(t *testing.T) {
	s := scene(1, 300_000, 100e3, -200e3)
	s.Stations[1].SNR = -20
	var wide tape
	scan(t, s, stream.Options{Lanes: 2}, &wide)
	truth := sim.Record(s)
	amplitude := func(z []complex64) float64 { // of the weak station in z
		var sum complex128
		for i, v := range truth.Sources[1] {
			sum += complex128(z[i]) * cmplx.Conj(complex128(v))
		}
		return cmplx.Abs(sum)
	}
	if gain := amplitude(wide.lanes[0]) / amplitude(truth.Received[0]); len(wide.on) != 1 || math.Abs(gain-1) > 0.05 {
		t.Errorf("%d stations found, and the weak one has a gain of %.2f", len(wide.on), gain)
	}
}

func TestAStationThatComesBackKeepsItsID(t *testing.T) {
	s := scene(2, 1_500_000, 100e3)
	s.Stations[0].On = []sim.Interval{{From: 100_000, To: 300_000}, {From: 1_200_000, To: 1_400_000}}
	var frames int64
	found := census{each: func(p *stream.Part) error { frames += p.End - p.Start; return nil }}
	scan(t, s, stream.Options{}, &found)
	if len(found.stations) != 1 || found.stations[0].end < 1_390_000 || frames > 1_200_000 {
		t.Errorf("found %+v, in a channel open for %d frames", found.stations, frames)
	}
}

func TestScanForgetsTheChannelsClosedLongest(t *testing.T) {
	const bursts, remembered = 20, 16
	s := sim.Scene{Antennas: 2, Rate: 100e3, Frequency: scanCentre, Samples: 150_000, Seed: 1, Format: dsp.CF32}
	for k := range int64(bursts) {
		on := []sim.Interval{{From: 10_000 + 4000*k, To: 15_000 + 4000*k}}
		s.Stations = append(s.Stations, sim.Station{SNR: 5, Offset: 4500 * (float64(k) - 9.5), SymbolRate: 1000, On: on})
	}
	var found census
	scan := newScan(t, simulate(t, s), stream.Options{})
	scan.Remember(remembered)
	if err := scan.Run(t.Context(), &found, new(sink)); err != nil {
		t.Fatal(err)
	}
	if len(found.forgot) != bursts-remembered || found.forgot[0] != found.stations[0].channel {
		t.Errorf("%d channels were forgotten, of those of %d stations", len(found.forgot), len(found.stations))
	}
}

func TestScanKeepsToALatencyShorterThanAnyLookAhead(t *testing.T) {
	s := scene(2, 200_000, 100e3, 100e3)
	const latency = 12_000 // frames, of which the channel has under a thousand
	scan := newScan(t, simulate(t, s), stream.Options{Latency: latency * time.Microsecond})
	var lag int64
	var wide tape
	found := census{each: func(p *stream.Part) error { lag = max(lag, p.End-wide.frames); return nil }}
	if err := scan.Run(t.Context(), &found, &wide); err != nil {
		t.Fatal(err)
	}
	if sweep := int64(25_000); lag > sweep+latency {
		t.Errorf("%d frames were decided at once", lag)
	}
	for k := range s.Stations {
		if _, sinr := sim.Record(s).Best(k, wide.lanes, 100_000, 200_000); sinr < 8 {
			t.Errorf("station %d has an SINR of %.1f dB", k, sinr)
		}
	}
}

func TestScanKeepsGaps(t *testing.T) {
	const blocks = 256
	for _, antennas := range []int{1, 2} {
		src := newSource(antennas, blocks)
		src.noise = sim.Record(scene(antennas, blocks*blockFrames, -200e3, 100e3)).Block(0, blocks*blockFrames).Samples()
		src.noise[99_999] = complex(float32(math.NaN()), 0)
		src.skip = func(block int) bool { return block == 0 || block%37 == 5 || block%37 == 7 || block/20 == 8 }
		found, wide := new(census), new(tape)
		s := newScan(t, src, stream.Options{})
		if err := s.Run(t.Context(), found, wide); err != nil {
			t.Fatal(err)
		}
		c := s.Counts()
		if c.Out != c.In || wide.frames != c.In || wide.gaps != c.Missing || c.Flaws.Invalid != 1 || len(found.stations) < 2 {
			t.Errorf("%+v; the sink has %d frames and gaps of %d, and %d stations were found", c, wide.frames, wide.gaps, len(found.stations))
		}
		if slices.ContainsFunc(wide.lanes[0], func(z complex64) bool { return z == 0 || cmplx.IsNaN(complex128(z)) }) {
			t.Error("a lane holds zero or NaN")
		}
	}
}

func TestScanIsTheSameEveryTime(t *testing.T) {
	var first, second tape
	s := scene(2, 200_000, -100e3, -100e3, 200e3)
	scan(t, s, stream.Options{}, &first)
	scan(t, s, stream.Options{}, &second, new(census))
	if !slices.EqualFunc(first.lanes, second.lanes, slices.Equal) {
		t.Error("two runs differ")
	}
}

func TestScanEndsCleanly(t *testing.T) {
	for name, c := range map[string]struct{ read, write, want error }{
		"source fails": {read: errBroken, want: errBroken},
		"sink fails":   {write: errBroken, want: errBroken},
		"enough":       {write: stream.ErrEnough},
	} {
		t.Run(name, func(t *testing.T) {
			src := newSource(2, 0)
			for i := range src.noise {
				src.noise[i] += complex64(complex(math.Cos(float64(i/2)), math.Sin(float64(i/2))))
			}
			src.before = func(block int) error {
				if block == 100 {
					return c.read
				}
				return nil
			}
			wide, narrow := new(sink), &census{each: func(*stream.Part) error { return c.write }}
			err := newScan(t, src, stream.Options{}).Run(t.Context(), wide, narrow)
			if !errors.Is(err, c.want) || src.held.Load() != 0 || wide.closed != 1 || narrow.closed != 1 {
				t.Errorf("error %v, with %d blocks held, and the sinks closed %d and %d times", err, src.held.Load(), wide.closed, narrow.closed)
			}
			if c.read != nil && wide.frames != 100*blockFrames {
				t.Errorf("%d frames were written before the error", wide.frames)
			}
		})
	}
}

func TestLiveScanDropsWhatItHasNoTimeFor(t *testing.T) {
	const blocks = 4000
	src, stalled := newSource(1, blocks), make(chan struct{})
	src.info.Live = true
	src.before = func(block int) error {
		if block == blocks {
			close(stalled)
		}
		return nil
	}
	wide := &sink{each: func(*dsp.Block) error { <-stalled; return nil }}
	s := newScan(t, src, stream.Options{})
	if err := s.Run(t.Context(), wide); err != nil {
		t.Fatal(err)
	}
	if c := s.Counts(); c.Dropped == 0 || c.In != blocks*blockFrames || c.In != c.Out+c.Dropped || c.Out != wide.frames {
		t.Errorf("%+v, and the sink has %d frames", c, wide.frames)
	}
}

// BenchmarkScan reports how many times faster than real time 5 antennas at 2.4 MS/s with 20 occupied channels are scanned.
func BenchmarkScan(b *testing.B) {
	const antennas, rate, seconds, period = 5, 2.4e6, 8, 2400 * blockFrames
	s := sim.Scene{Antennas: antennas, Rate: rate, Samples: period, Seed: 1, Format: dsp.CF32}
	for k := range 20 {
		s.Stations = append(s.Stations, sim.Station{SNR: 5, Offset: (float64(k) - 9.5) * 100e3, SymbolRate: 16e3})
	}
	frames := sim.Record(s).Block(0, period).Samples()
	for name, out := range map[string]func() stream.Sink{
		"channels":  func() stream.Sink { return new(census) },
		"full band": func() stream.Sink { return new(sink) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				src := newSource(antennas, seconds*rate/blockFrames)
				src.noise, src.info.Rate = frames, rate
				if err := newScan(b, src, stream.Options{}).Run(b.Context(), out()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(seconds*float64(b.N)/b.Elapsed().Seconds(), "×realtime")
		})
	}
}
