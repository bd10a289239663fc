package channelize

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
)

// scanned is all that a Scanner gave of one channel.
type scanned struct {
	*Channel
	cutter Cutter
	first  []complex64    // the first antenna, with zeros while closed
	open   []sim.Interval // in the input's frames
}

// scanBlocks scans blocks to their end, and checks the pieces' bookkeeping.
func scanBlocks(t *testing.T, rate float64, blocks ...*dsp.Block) (channels []*scanned, w Sweep) {
	t.Helper()
	s := NewScanner(blocks[0].Layout, rate)
	defer s.Close()
	open, frames := map[*Channel]bool{}, int64(0)
	drain := func() {
		for s.Next(&w) {
			start, end := w.Start, w.End
			frames -= end - start
			for _, p := range w.Pieces {
				i := slices.IndexFunc(channels, func(c *scanned) bool { return c.Channel == p.Channel })
				if i < 0 {
					i, channels = len(channels), append(channels, &scanned{Channel: p.Channel})
				}
				c := channels[i]
				if !open[c.Channel] {
					c.open = append(c.open, sim.Interval{From: start})
				}
				c.open[len(c.open)-1].To, open[c.Channel] = end, !p.Last
				if b := c.cutter.Cut(&w, p); b != nil {
					c.first = append(c.first, make([]complex64, int(b.End())-len(c.first))...)
					b.Channel(dsp.Bytes(c.first[b.Start:]), 0)
					b.Release()
				}
			}
		}
	}
	for _, b := range blocks {
		frames += int64(b.Len())
		s.Write(b)
		drain()
	}
	s.End()
	drain()
	for c, isOpen := range open {
		if isOpen {
			t.Errorf("channel %d had no last piece", c.ID)
		}
	}
	if frames != 0 {
		t.Errorf("%d frames were not covered", frames)
	}
	slices.SortFunc(channels, func(a, b *scanned) int { return int(math.Copysign(1, a.Centre-b.Centre)) })
	return channels, w
}

func scanScene(t *testing.T, scene sim.Scene) ([]*scanned, *sim.Recording) {
	t.Helper()
	r := sim.Record(scene)
	channels, _ := scanBlocks(t, r.Scene.Rate, r.Block(0, int(scene.Samples)))
	return channels, r
}

// wantCentres stops the test unless there is one channel at each frequency, in Hz, and no other.
func wantCentres(t *testing.T, channels []*scanned, rate, tolerance float64, want ...float64) {
	t.Helper()
	var got []float64
	for _, c := range channels {
		got = append(got, math.Round(c.Centre*rate))
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Fatalf("channels at %v Hz, want %v", got, want)
	}
}

// sinr compares a channel with a station's signal, shifted and decimated alike but not filtered.
func (c *scanned) sinr(sent []complex64) float64 {
	truth := make([]complex64, len(c.first))
	for m := range truth {
		frame := m * c.Decimation
		truth[m] = sent[frame] * complex64(cmplx.Rect(1, -2*math.Pi*c.Centre*float64(frame)))
	}
	return sim.SINR(truth, c.first)
}

func lone(seed uint64, stations ...sim.Station) sim.Scene {
	for i := range stations {
		stations[i].Steering = []complex128{1}
	}
	return sim.Scene{Antennas: 1, Rate: 250e3, Samples: 100_000, Seed: seed, Stations: stations}
}

func TestScanKeepsAStationWhole(t *testing.T) {
	for _, station := range []sim.Station{
		{Modulation: sim.QPSK, SymbolRate: 20e3},
		{Modulation: sim.AM, Bandwidth: 10e3},
		{Modulation: sim.FM, Bandwidth: 16e3},
		{Modulation: sim.FM, Bandwidth: 100e3},
		{Modulation: sim.SSB, Bandwidth: 3e3},
		{Modulation: sim.FSK, SymbolRate: 10e3},
		{Modulation: sim.OOK, SymbolRate: 2e3},
		{Modulation: sim.OOK, SymbolRate: 10e3},
		{Modulation: sim.Gaussian, Bandwidth: 40e3},
		{Modulation: sim.Carrier},
	} {
		for _, snr := range []float64{5, 25, 45} {
			t.Run(fmt.Sprint(station.Modulation, station.SymbolRate+station.Bandwidth, " at ", snr), func(t *testing.T) {
				station.SNR, station.Offset = snr, 31e3
				channels, r := scanScene(t, lone(1, station))
				wantCentres(t, channels, 250e3, max(2e3, station.Bandwidth/10), 31e3)
				want := min(snr+1, 25)
				if station.Modulation == sim.OOK {
					want = min(want, 12) // its corners are rounded
				}
				if got := channels[0].sinr(r.Sources[0]); got < want {
					t.Errorf("SINR %.1f dB, want %.0f", got, want)
				}
			})
		}
	}
}

func TestScanPartsCarriersFiveKilohertzApart(t *testing.T) {
	for seed := range uint64(4) {
		for _, station := range []sim.Station{{Modulation: sim.OOK, SymbolRate: 1e3}, {Modulation: sim.QPSK, SymbolRate: 2e3}} {
			a, b := station, station
			a.SNR, a.Offset, b.SNR, b.Offset = 20, 40e3, 24, 45e3
			if seed%2 == 1 {
				a.On = []sim.Interval{{From: 20_000, To: 100_000}}
				b.On = a.On
			}
			channels, r := scanScene(t, lone(seed, a, b))
			wantCentres(t, channels, 250e3, 500, 40e3, 45e3)
			for i, c := range channels {
				if got := c.sinr(r.Sources[i]); got < 10 {
					t.Errorf("seed %d, %v %d: SINR %.1f dB", seed, station.Modulation, i, got)
				}
			}
		}
	}
}

func TestScanJoinsTheTonesOfWideFSK(t *testing.T) {
	for _, baud := range []int{1000, 10_000} {
		r := sim.Record(lone(2, sim.Station{Modulation: sim.Carrier, SNR: -100}))
		x, phase, bits := r.Received[0], 0.0, uint32(1)
		for i := range x {
			if i%(250_000/baud) == 0 {
				bits = bits*1664525 + 1013904223
			}
			phase += 2 * math.Pi * (-10e3 + 60e3*float64(bits>>31)) / 250e3
			x[i] += complex64(cmplx.Rect(10*math.Sqrt(r.Noise), phase))
		}
		channels, _ := scanBlocks(t, 250e3, loneBlock(0, x))
		wantCentres(t, channels, 250e3, 2e3, 20e3)
	}
}

func loneBlock(start int64, x []complex64) *dsp.Block {
	b := new(dsp.Pool).Get(dsp.Layout{Format: dsp.CF32, Channels: 1}, start, len(x))
	copy(b.Samples(), x)
	return b
}

func TestScanGivesCoChannelStationsOneChannel(t *testing.T) {
	scene := sim.Scene{Antennas: 3, Samples: 200_000, Seed: 3}
	for i, offset := range []float64{-300e3, -300e3, 100e3, 100e3, 150e3, 150e3} {
		snr := []float64{6, 3, 0, -3, 42, 40}[i]
		scene.Stations = append(scene.Stations, sim.Station{SNR: snr, Offset: offset, SymbolRate: 25e3})
	}
	channels, _ := scanScene(t, scene)
	wantCentres(t, channels, 1e6, 1e3, -300e3, 100e3, 150e3)
	for _, c := range channels {
		if c.Decimation < 8 || c.Width < 0.035 {
			t.Errorf("%+v", *c.Channel)
		}
	}
}

func TestScanFollowsBurstsFromBeforeTheyStart(t *testing.T) {
	on := []sim.Interval{{From: 30_000, To: 30_500}, {From: 150_700, To: 170_000}, {From: 280_000, To: 281_000}}
	scene := lone(4, sim.Station{SNR: 15, Offset: -50e3, SymbolRate: 10e3, On: on})
	scene.Samples = 380_000
	channels, _ := scanScene(t, scene)
	wantCentres(t, channels, 250e3, 2e3, -50e3)
	open := channels[0].open
	if !slices.EqualFunc(open, on, func(a, b sim.Interval) bool { return a.From < b.From-2500 && a.To > b.To+25_000 }) {
		t.Errorf("open %v for bursts %v", open, on)
	}
}

func TestScanGivesANewcomerWithinAWideChannelItsOwn(t *testing.T) {
	channels, _ := scanScene(t, lone(10,
		sim.Station{SNR: 10, Offset: 40e3, SymbolRate: 50e3, On: []sim.Interval{{To: 40_000}}},
		sim.Station{SNR: 20, Offset: 55e3, SymbolRate: 2e3, On: []sim.Interval{{From: 50_000, To: 100_000}}}))
	wantCentres(t, channels, 250e3, 1e3, 40e3, 55e3)
}

func TestScanOpensNothingForAStationsImage(t *testing.T) {
	x := sim.Record(lone(11, sim.Station{Modulation: sim.OOK, SNR: 35, Offset: 60e3, SymbolRate: 1e3})).Received[0]
	for i, z := range x {
		x[i] += 0.1 * complex(real(z), -imag(z))
	}
	channels, _ := scanBlocks(t, 250e3, loneBlock(0, x))
	wantCentres(t, channels, 250e3, 1e3, 60e3)
}

func TestScanPassesAStationThatFillsTheBand(t *testing.T) {
	channels, r := scanScene(t, lone(5, sim.Station{SNR: 20, SymbolRate: 150e3}))
	wantCentres(t, channels, 250e3, 5e3, 0)
	if got := channels[0].sinr(r.Sources[0]); channels[0].Decimation != 1 || got < 19.5 {
		t.Errorf("decimation %d, SINR %.1f dB", channels[0].Decimation, got)
	}
}

func TestScanOpensNothingForNoise(t *testing.T) {
	scene := lone(6, sim.Station{SNR: -100})
	scene.Samples = 500_000
	r := sim.Record(scene)
	for name, shape := range map[string]func(x, previous complex64) complex64{
		"white":   func(x, _ complex64) complex64 { return x },
		"sloping": func(x, previous complex64) complex64 { return x + 0.5i*previous },
		"humped":  func(x, previous complex64) complex64 { return x + 0.6*previous },
		"DC":      func(x, _ complex64) complex64 { return x + complex(float32(100*math.Sqrt(r.Noise)), 0) },
		"silence": func(_, _ complex64) complex64 { return 0 },
	} {
		t.Run(name, func(t *testing.T) {
			x := make([]complex64, scene.Samples-1)
			for i := range x {
				x[i] = shape(r.Received[0][i+1], r.Received[0][i])
			}
			channels, last := scanBlocks(t, 250e3, loneBlock(0, x[:200_000]), loneBlock(201_234, x[200_000:]))
			wantCentres(t, channels, 250e3, 0)
			if ratio := last.Floor / r.Noise; name == "white" && math.Abs(ratio-1) > 0.1 {
				t.Errorf("the floor is %.2f times the noise", ratio)
			}
		})
	}
}

func TestScanAtAnyRateScaleAndLength(t *testing.T) {
	for _, c := range []struct {
		rate   float64
		scale  complex64
		frames int64
	}{{8e3, 1, 30_000}, {48e3, 1e-25, 30_000}, {250e3, 1e25, 30_000}, {250e3, 1, 1500}, {20e6, 1, 600_000}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			scene := lone(7, sim.Station{SNR: 15, Offset: c.rate / 5, SymbolRate: c.rate / 20})
			scene.Rate, scene.Samples = c.rate, c.frames
			x := sim.Record(scene).Received[0]
			for i := range x {
				x[i] *= c.scale
			}
			channels, _ := scanBlocks(t, c.rate, loneBlock(0, x))
			wantCentres(t, channels, c.rate, c.rate/100, c.rate/5)
		})
	}
	channels, _ := scanBlocks(t, 1e6, loneBlock(0, []complex64{1, 1i}))
	wantCentres(t, channels, 1e6, 0)
}

func TestScanIgnoresHowTheInputIsCut(t *testing.T) {
	want, r := scanScene(t, lone(8,
		sim.Station{SNR: 15, Offset: -50e3, SymbolRate: 10e3, On: []sim.Interval{{From: 30_000, To: 40_000}}},
		sim.Station{Modulation: sim.AM, SNR: 20, Offset: 20e3, Bandwidth: 8e3}))
	var blocks []*dsp.Block
	for from := 0; from < 100_000; from += 777 {
		blocks = append(blocks, r.Block(from, min(from+777, 100_000)))
	}
	got, _ := scanBlocks(t, 250e3, blocks...)
	if len(got) != 2 || !slices.EqualFunc(got, want, func(a, b *scanned) bool {
		return *a.Channel == *b.Channel && slices.Equal(a.first, b.first)
	}) {
		t.Error("the channels differ")
	}
}

func TestScanFindsAStationInARaggedStream(t *testing.T) {
	x := sim.Record(lone(12, sim.Station{SNR: 20, Offset: -70e3, SymbolRate: 10e3})).Received[0]
	x[5000], x[6000] = complex(float32(math.NaN()), 0), complex(0, float32(math.Inf(1)))
	for _, length := range []int{900, 9000} {
		var blocks []*dsp.Block
		for from := 0; from+length < len(x); from += length + 100 {
			blocks = append(blocks, loneBlock(int64(from), x[from:from+length]))
		}
		channels, last := scanBlocks(t, 250e3, blocks...)
		// Frequent gaps key the station, and so may give it sidebands. The strongest channel opens first.
		wantCentres(t, slices.DeleteFunc(channels, func(c *scanned) bool { return c.ID > 1 }), 250e3, 2e3, -70e3)
		if got := last.Flaws.Invalid; got != 2 {
			t.Errorf("%d invalid values", got)
		}
	}
}

func TestScanKeepsAModulatingToneWithItsCarrier(t *testing.T) {
	for name, modulate := range map[string]func(seconds float64) complex128{
		"AM":         func(s float64) complex128 { return complex(1+0.8*math.Cos(2*math.Pi*4500*s), 0) },
		"narrow FM":  func(s float64) complex128 { return cmplx.Rect(1, 5*math.Sin(2*math.Pi*1000*s)) },
		"tone burst": func(s float64) complex128 { return cmplx.Rect(1, 2*math.Sin(2*math.Pi*1750*s)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := sim.Record(lone(13, sim.Station{SNR: -100}))
			x := r.Received[0]
			for i := range x {
				seconds := float64(i) / 250e3
				x[i] += complex64(modulate(seconds) * cmplx.Rect(10*math.Sqrt(r.Noise), 2*math.Pi*10e3*seconds))
			}
			channels, _ := scanBlocks(t, 250e3, loneBlock(0, x))
			wantCentres(t, channels, 250e3, 1e3, 10e3)
		})
	}
}

// comb returns a scene of stations spread evenly over the band.
func comb(antennas, stations int, rate, baud float64, frames int64) sim.Scene {
	scene := sim.Scene{Antennas: antennas, Rate: rate, Samples: frames, Seed: 9}
	for i := range stations {
		offset := 0.8 * rate * ((float64(i)+0.5)/float64(stations) - 0.5)
		scene.Stations = append(scene.Stations, sim.Station{SNR: 5, Offset: offset, SymbolRate: baud})
	}
	return scene
}

func TestScanCountsTheChannelsThatItPasses(t *testing.T) {
	x := sim.Record(lone(9, sim.Station{SNR: -100})).Received[0]
	for k := range MaxChannels + 6 {
		z, turn := cmplx.Rect(0.3, float64(k*k)), cmplx.Rect(1, 2*math.Pi*(0.0123*float64(k)-0.424))
		for i := range x {
			x[i], z = x[i]+complex64(z), z*turn
		}
	}
	channels, last := scanBlocks(t, 1e6, loneBlock(0, x))
	if len(channels) != MaxChannels || last.Passed != 6 {
		t.Errorf("%d followed and %d passed", len(channels), last.Passed)
	}
}

// scanAgain returns a function that scans a scene once more, as if the stream went on.
func scanAgain(scene sim.Scene) func() {
	whole := sim.Record(scene).Block(0, int(scene.Samples))
	s := NewScanner(whole.Layout, scene.Rate)
	var pool dsp.Pool
	var at int64
	var w Sweep
	var cutters [MaxChannels]Cutter
	return func() {
		const frames = 8192
		for from := 0; from < whole.Len(); from += frames {
			b := pool.Get(whole.Layout, at, frames)
			copy(b.Data, whole.Frames(from, from+frames))
			at += frames
			s.Write(b)
			for s.Next(&w) {
				for _, p := range w.Pieces {
					cutters[p.Channel.ID-1].Cut(&w, p).Release()
				}
			}
		}
	}
}

func TestScanAllocatesNothingOnceRunning(t *testing.T) {
	scan := scanAgain(comb(2, 4, 250e3, 10e3, 1<<16))
	scan()
	if allocations := testing.AllocsPerRun(3, scan); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkScanner(b *testing.B) {
	for _, antennas := range []int{1, 5} {
		b.Run(fmt.Sprint(antennas, " antennas"), func(b *testing.B) {
			scene := comb(antennas, 20, 2.4e6, 20e3, 1<<18)
			scene.Format = dsp.CU8
			scan := scanAgain(scene)
			for b.Loop() {
				scan()
			}
			b.ReportMetric(100*b.Elapsed().Seconds()*scene.Rate/float64(int64(b.N)*scene.Samples), "%core")
		})
	}
}
