package channelize_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
)

// A station with the gains across is at right angles to noise with the gains along, so a perfect null leaves it 3 dB
// better than either antenna would with no noise at all.
var along, across = []complex128{1, 1i}, []complex128{1, -1i}

func noisySite(seed uint64, gains []complex128) []complex64 {
	s := newSite(seed, 2)
	s.add(emitter{low: -0.5, high: 0.5, db: 30, gains: gains})
	return s.frames()
}

func TestCancellerUncoversStations(t *testing.T) {
	whole := []emitter{{-0.47, 0.47, 35, 0, along}}
	for name, scene := range map[string]struct {
		noises  []emitter
		station emitter
	}{
		"buried":         {whole, emitter{0.2, 0.21, 20, 0, across}},
		"above":          {whole, emitter{0.2, 0.21, 45, 0, across}},
		"wide and above": {[]emitter{{-0.47, 0.47, 15, 0, along}}, emitter{-0.1, 0.1, 25, 0, across}},
		"on a hump":      {[]emitter{{-0.47, 0.47, 40, 20, along}}, emitter{0, 0.01, 20, 0, across}},
		"on a hump at the end": {
			[]emitter{{-0.4, 0.47, 25, 0, along}, {-0.47, -0.3, 35, 0, along}}, emitter{-0.4, -0.39, 20, 0, across},
		},
		"two sources": {
			[]emitter{{-0.47, -0.02, 35, 0, across}, {0.02, 0.47, 30, 0, along}}, emitter{0.1, 0.11, 20, 0, across},
		},
	} {
		s := newSite(1, 2)
		for _, noise := range scene.noises {
			s.add(noise)
		}
		sent := s.add(scene.station)
		s.loop(1)
		out, removed := cancel(s.frames(), 2, 5000, false)
		loss := scene.station.db + 3 - scene.station.sinr(sent, spectrumOf(out))
		t.Logf("%s: %.2f dB lost, %.1f dB removed", name, loss, removed)
		if !(loss < 2) {
			t.Errorf("%s: %.1f dB short of a perfect null", name, loss)
		}
	}
}

func TestCancellerNullsAsManySourcesAsItHasSpareAntennas(t *testing.T) {
	for _, antennas := range []int{4, 8} {
		s := newSite(2, antennas)
		bearing := func(n int) (gains []complex128) { // all at right angles
			for i := range antennas {
				gains = append(gains, cmplx.Rect(1, 2*math.Pi*float64(n*i)/float64(antennas)))
			}
			return gains
		}
		for n := 1; n < antennas; n++ {
			s.add(emitter{-0.5, 0.5, 30 - float64(n), 0, bearing(n)})
		}
		station := emitter{0.2, 0.21, 10, 0, bearing(0)}
		sent := s.add(station)
		out, _ := cancel(s.frames(), antennas, 5000, false)
		if got, want := station.sinr(sent, spectrumOf(out)), 10+10*math.Log10(float64(antennas)); !(got > want-1) {
			t.Errorf("%d antennas: SINR %.1f dB, want %.1f", antennas, got, want)
		}
	}
}

func TestCancellerPassesTheBestAntennaIfThereIsNoNoise(t *testing.T) {
	second := []complex128{0.3, 1i}
	var row, mast []emitter
	for i := range 5 {
		low := -0.5 + 0.2*float64(i)
		row = append(row, emitter{low, low + 0.2, 30, 0, []complex128{cmplx.Rect(0.3, 2*float64(i)), 1}})
		mast = append(mast, emitter{low, low + 0.2, 50, 30, second})
	}
	for name, stations := range map[string][]emitter{
		"carrier":           {{0.1, 0.10001, 100, 0, second}},
		"narrow":            {{0.1, 0.11, 40, 0, second}},
		"wide":              {{-0.1, 0.15, 40, 0, second}},
		"wide and weak":     {{-0.1, 0.15, 5, 0, second}},
		"with wide skirts":  {{-0.25, 0.25, 60, 70, second}},
		"side by side":      append(row, emitter{0.1, 0.11, 40, 0, []complex128{0, 1}}),
		"all from one mast": append(mast, emitter{0.1, 0.11, 60, 0, []complex128{0, 1}}),
	} {
		s := newSite(3, 2)
		for _, station := range stations {
			s.add(station)
		}
		frames := s.frames()
		out, removed := cancel(frames, 2, 5000, false)
		level := levelOf(out)
		for i := range out {
			out[i] -= frames[2*i+1]
		}
		if change := levelOf(out) - level; !(change < -100) || math.Abs(removed) > 0.01 {
			t.Errorf("%s: the output differs from the best antenna by %.0f dB; %.2f dB removed", name, change, removed)
		}
	}
}

func TestCancellerDoesNotTakeKeyClicksForNoise(t *testing.T) {
	for _, period := range []int{500, 100_000} {
		for _, amplitude := range []float64{0.02, 0.3, 5} { // 20 to 68 dB
			frames := newSite(16, 2).frames()
			for i := range siteFrames {
				if i%period < period/10 {
					v := complex64(cmplx.Rect(amplitude, 0.5*float64(i)))
					frames[2*i] += v
					frames[2*i+1] += 0.5i * v
				}
			}
			out, _ := cancel(frames, 2, 5000, false)
			for i := range out {
				out[i] -= frames[2*i]
			}
			if change := levelOf(out); !(change < -40) {
				t.Errorf("amplitude %g every %d frames: changed by %.0f dB", amplitude, period, change)
			}
		}
	}
}

func TestCancellerIsCleanFromTheStartAndSaysHowClean(t *testing.T) {
	for _, live := range []bool{false, true} {
		out, removed := cancel(noisySite(4, along), 2, 5000, live)
		if first := levelOf(out[:2000]); math.Abs(first-3) > 0.5 || math.Abs(removed-27) > 0.5 {
			t.Errorf("live %v: starts at %.1f dB, want 3; removed %.1f dB, want 27", live, first, removed)
		}
	}
}

func TestCancellerFollowsTheNoise(t *testing.T) {
	const settled = 115_000
	frames := slices.Concat(newSite(5, 2).frames(), noisySite(6, along), noisySite(7, across), newSite(8, 2).frames())
	out, _ := cancel(frames, 2, 5000, true)
	for i, want := range []float64{0, 3, 3, 0} {
		if got := levelOf(out[i*siteFrames:][settled:siteFrames]); math.Abs(got-want) > 0.5 {
			t.Errorf("part %d: %.1f dB, want %.0f", i, got, want)
		}
	}
}

func TestCancellerMakesNoSteps(t *testing.T) {
	// The carrier is at right angles to neither noise, so its gain swings when the noise moves.
	const amplitude, frequency = 10, 0.125
	frames := slices.Concat(noisySite(9, along), noisySite(10, across))
	for i := range frames {
		frames[i] += complex64(cmplx.Rect(amplitude, 2*math.Pi*frequency*float64(i/2)))
	}
	out, _ := cancel(frames, 2, 5000, true)
	turn, swing := cmplx.Rect(1, 2*math.Pi*frequency), 0.0
	for i := 2000; i < len(out)-2000; i++ {
		if step := cmplx.Abs(complex128(out[i]) - turn*complex128(out[i-1])); step > 1 {
			t.Fatalf("frame %d: a step of %.2f in a carrier of 10", i, step)
		}
		swing = max(swing, cmplx.Abs(complex128(out[i]-out[2000+i%8])))
	}
	if swing < 10 {
		t.Errorf("the carrier's gain moved by only %.1f", swing)
	}
}

func TestCancellerDoesNotDependOnBlocks(t *testing.T) {
	frames := slices.Concat(noisySite(11, along), noisySite(12, across))
	for _, live := range []bool{false, true} {
		want, _ := cancel(frames, 2, len(frames), live)
		if got, _ := cancel(frames, 2, 777, live); !slices.Equal(got, want) {
			t.Errorf("live %v: the outputs differ", live)
		}
	}
}

func TestCancellerCopesWithOddAntennas(t *testing.T) {
	pair := noisySite(13, along)
	for name, test := range map[string]struct {
		wire func(a, b complex64) []complex64
		want float64
	}{
		"silence":      {func(_, _ complex64) []complex64 { return []complex64{0, 0} }, math.Inf(-1)},
		"dead":         {func(a, _ complex64) []complex64 { return []complex64{0, a} }, 30},
		"stuck":        {func(a, _ complex64) []complex64 { return []complex64{0.3, a} }, 30},
		"one dead":     {func(a, b complex64) []complex64 { return []complex64{0, a, b} }, 3},
		"repeated":     {func(a, _ complex64) []complex64 { return []complex64{a, a * (0.6 + 0.8i)} }, 30},
		"two repeated": {func(a, b complex64) []complex64 { return []complex64{a, b, a, b} }, 3},
		"tiny":         {func(a, b complex64) []complex64 { return []complex64{a * 1e-25, b * 1e-25} }, 3 - 500},
		"huge":         {func(a, b complex64) []complex64 { return []complex64{a * 1e9, b * 1e9} }, 3 + 180},
	} {
		var frames []complex64
		for frame := range slices.Chunk(pair, 2) {
			frames = append(frames, test.wire(frame[0], frame[1])...)
		}
		out, removed := cancel(frames, len(frames)/siteFrames, 5000, false)
		if got := levelOf(out); got != test.want && !(math.Abs(got-test.want) < 0.5) || !(math.Abs(removed) < 30) {
			t.Errorf("%s: %.1f dB, want %.0f; %.1f dB removed", name, got, test.want, removed)
		}
	}
}

func TestCancellerKeepsEveryFrameAndGapAndWaitsLittle(t *testing.T) {
	layout, frames := dsp.Layout{Format: dsp.CF32, Channels: 2}, noisySite(14, along)
	for _, rate := range []float64{8e3, 192e3, 1e6, 20e6} {
		for _, stretches := range [][][2]int64{{}, {{0, 1}}, {{7, 300}}, {{0, 110_000}, {110_003, 110_010}, {1e9, 1e9 + 9000}}} {
			c := channelize.NewCanceller(layout, rate, true)
			var in, out []int64
			drain := func() {
				for b := c.Next(); b != nil; b = c.Next() {
					if level := levelOf(b.Samples()); !(level < 45) {
						t.Fatalf("%g Hz: %.0f dB at frame %d", rate, level, b.Start)
					}
					for frame := b.Start; frame < b.End(); frame++ {
						out = append(out, frame)
					}
				}
			}
			for _, stretch := range stretches {
				for frame := stretch[0]; frame < stretch[1]; {
					n := min(100, stretch[1]-frame)
					c.Write(&dsp.Block{Start: frame, Layout: layout, Data: dsp.Bytes(frames[2*len(in):][:2*n])})
					for range n {
						in = append(in, frame)
						frame++
					}
					if drain(); float64(len(in)-len(out)) > rate/10 {
						t.Fatalf("%g Hz: %d frames wait", rate, len(in)-len(out))
					}
				}
			}
			c.End()
			if drain(); !slices.Equal(in, out) {
				t.Errorf("%g Hz, %v: %d frames in, %d out", rate, stretches, len(in), len(out))
			}
		}
	}
}

// cancelling returns a function that gives a settled Canceller another siteFrames of noise.
func cancelling(antennas int, rate float64) func() {
	s := newSite(15, antennas)
	s.add(emitter{-0.5, 0.5, 30, 0, slices.Repeat(along, antennas/2)})
	block := &dsp.Block{Layout: dsp.Layout{Format: dsp.CF32, Channels: antennas}, Data: dsp.Bytes(s.frames())}
	c, blocks, start := channelize.NewCanceller(block.Layout, rate, true), make([]dsp.Block, 2), int64(0)
	run := func() {
		b := &blocks[start/siteFrames%2]
		b.Start, b.Layout, b.Data = start, block.Layout, block.Data
		start += siteFrames
		c.Write(b)
		for out := c.Next(); out != nil; out = c.Next() {
			out.Release()
		}
	}
	run()
	run()
	return run
}

func TestCancellerDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(3, cancelling(2, siteRate)); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkCanceller(b *testing.B) {
	const rate = 2e6
	for _, antennas := range []int{2, 4, 8, 32} {
		b.Run(fmt.Sprint(antennas), func(b *testing.B) {
			run := cancelling(antennas, rate)
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.N)*siteFrames/rate/b.Elapsed().Seconds(), "×realtime")
		})
	}
}
