package channelize

import (
	"bytes"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	combineSize = 4096
	combineHop  = combineSize / 4 * 3
)

var (
	combineLayout = dsp.Layout{Format: dsp.CF32, Channels: 1}
	slowChannel   = &Channel{ID: 1, Centre: -0.123456, Width: 1.0 / 32, Decimation: 32}
	fastChannel   = &Channel{ID: 2, Centre: 0.4812, Width: 0.2, Decimation: 4} // reaches round the band's end
)

// passbandTones returns frames of tones at the middle and the very ends of each channel's passband.
func passbandTones(start, end int64, channels ...*Channel) *dsp.Block {
	z := make([]complex64, end-start)
	for _, c := range channels {
		reach := c.Width/2 - edgeBins/float64(combineSize)
		for _, frequency := range []float64{c.Centre - reach, c.Centre + reach/7, c.Centre + reach} {
			for i := range z {
				z[i] += complex64(cmplx.Rect(1, 2*math.Pi*math.Remainder(frequency*float64(start+int64(i)), 1)))
			}
		}
	}
	return &dsp.Block{Start: start, Layout: combineLayout, Data: dsp.Bytes(z)}
}

// addExtracted filters a channel out of a block, and adds it to a lane.
func addExtracted(c *Combiner, lane int, channel *Channel, input *dsp.Block) {
	bank := newBank(combineLayout, combineSize)
	filter := newFilter(combineSize, channel.Decimation, passband{channel.Centre, channel.Width, edgeBins / float64(combineSize)})
	bank.Write(input)
	bank.End()
	for s, pool := new(spectrum), new(dsp.Pool); bank.Next(s); {
		if b := filter.Extract(nil, pool, *s); b != nil {
			c.Add(lane, channel, b)
			b.Release()
		}
	}
}

// combined returns each lane's frames from start up to end.
func combined(t *testing.T, c *Combiner, start, end int64, floor float64) [][]complex64 {
	t.Helper()
	lanes := make([][]complex64, len(c.lanes))
	for b := c.Next(start, end, math.MaxInt64, floor, nil); b != nil; b = c.Next(start, end, math.MaxInt64, floor, nil) {
		if want := start + int64(len(lanes[0])); b.Start != want {
			t.Fatalf("a block starts at %d, want %d", b.Start, want)
		}
		for i, v := range b.Samples() {
			lanes[i%len(lanes)] = append(lanes[i%len(lanes)], v)
		}
		b.Release()
	}
	if int64(len(lanes[0])) != end-start {
		t.Fatalf("%d frames, want %d", len(lanes[0]), end-start)
	}
	return lanes
}

// densityAt returns, in dB, the power of white noise that is as dense as z is round a frequency.
func densityAt(z []complex64, frequency float64) float64 {
	const n = 512
	sum, count := 0.0, 0.0
	for ; len(z) >= n; z = z[n/2:] {
		for bin := -2.0; bin <= 2; bin += 2 {
			var line complex128
			for i, v := range z[:n] {
				line += complex128(v) * cmplx.Rect(1-math.Cos(2*math.Pi*float64(i)/n), -2*math.Pi*(frequency+bin/n)*float64(i))
			}
			sum, count = sum+real(line*cmplx.Conj(line))/(1.5*n), count+1
		}
	}
	return 10 * math.Log10(sum/count)
}

func TestCombinerRestoresStations(t *testing.T) {
	c := NewCombiner(combineSize, 2)
	for _, start := range []int64{0, 100_001, 1 << 33} { // with gaps between
		end := start + 8*combineHop + 77
		for lane, channels := range [][]*Channel{{slowChannel, fastChannel}, {fastChannel}} {
			for _, channel := range channels {
				addExtracted(c, lane, channel, passbandTones(start, end, slowChannel, fastChannel))
			}
		}
		want := []*dsp.Block{passbandTones(start, end, slowChannel, fastChannel), passbandTones(start, end, fastChannel)}
		for lane, got := range combined(t, c, start, end, 0) {
			worst := 0.0
			for i := combineSize / 4; i < len(got)-combineSize/4; i++ {
				worst = max(worst, cmplx.Abs(complex128(got[i]-want[lane].Samples()[i])))
			}
			if level := 20 * math.Log10(worst); !(level < -60) {
				t.Errorf("from frame %d, lane %d strays by %.1f dB of one tone", start, lane, level)
			}
		}
	}
}

func TestCombinerFillsWhereNoChannelIs(t *testing.T) {
	const floor, level, frames = 0.01, -20, 60 * combineHop
	c, hop := NewCombiner(combineSize, 3), int64(combineHop/slowChannel.Decimation)
	silence := func(start, n int64) *dsp.Block {
		return &dsp.Block{Start: start, Layout: combineLayout, Data: dsp.Bytes(make([]complex64, n))}
	}
	for window := range int64(60) {
		c.Add(0, slowChannel, silence(window*hop, hop))
		c.Add(1, slowChannel, silence(window*hop, hop/2))
	}
	lanes := combined(t, c, 0, frames, floor)
	for lane, z := range lanes {
		for _, frequency := range []float64{-0.5, slowChannel.Centre + slowChannel.Width, 0, 0.3} {
			if got := densityAt(z, frequency); math.Abs(got-level) > 1 {
				t.Errorf("lane %d has %.1f dB at %g, want %d", lane, got, frequency, level)
			}
		}
	}
	for lane, want := range [][2]float64{{-200, level - 15}, {level - 4, level - 2}, {level - 1, level + 1}} { // always, half, never
		if got := densityAt(lanes[lane], slowChannel.Centre); got < want[0] || got > want[1] {
			t.Errorf("lane %d has %.1f dB in the channel, want within %v", lane, got, want)
		}
	}
	var cross [1]float64
	vec.Correlate(cross[:], vec.Dense(dsp.Floats(lanes[0]), 1, 2*frames), vec.Dense(dsp.Floats(lanes[1]), 1, 2*frames))
	if alike := cross[0] / (floor * frames); math.Abs(alike) > 0.01 {
		t.Errorf("two lanes' noise correlates by %.3f", alike)
	}
}

func TestCombinerIsNeverSilentOrNaN(t *testing.T) {
	for _, floor := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		c, input := NewCombiner(combineSize, 2), passbandTones(0, 100, fastChannel)
		input.Samples()[50] = complex64(cmplx.NaN())
		c.Add(0, fastChannel, input)
		for lane, z := range combined(t, c, 0, 2*combineHop, floor) {
			for i := range len(z) - 2 { // a single value may round to zero
				if !(cmplx.Abs(complex128(z[i])) <= math.MaxFloat32) || [3]complex64(z[i:]) == [3]complex64{} {
					t.Fatalf("floor %g: lane %d has %v at frame %d", floor, lane, z[i:i+3], i)
				}
			}
		}
	}
}

func TestCombinerDoesNotDependOnArrival(t *testing.T) {
	const frames = 4 * combineHop
	run := func(piece int64, channels ...*Channel) []byte {
		c := NewCombiner(combineSize, 1)
		for _, channel := range channels {
			for start, end := int64(0), frames/int64(channel.Decimation); start < end; start += piece {
				c.Add(0, channel, passbandTones(start, min(start+piece, end), channel))
			}
		}
		var z []complex64
		for start := int64(0); start < frames; start += 50 * piece {
			z = append(z, combined(t, c, start, min(start+50*piece, frames), 1)[0]...)
		}
		return dsp.Bytes(z)
	}
	if !bytes.Equal(run(frames, slowChannel, fastChannel), run(37, fastChannel, slowChannel)) {
		t.Error("the output depends on the blocks' lengths or the channels' order")
	}
}

// combining returns a function that feeds one hop of each channel to every lane, and takes out what is ready.
func combining(c *Combiner, channels ...*Channel) func() {
	hop := int64(c.window.Len() / 4 * 3)
	at, b, frames := int64(0), &dsp.Block{Layout: combineLayout}, passbandTones(0, hop, fastChannel)
	return func() {
		for _, channel := range channels {
			b.Start, b.Data = at/int64(channel.Decimation), frames.Frames(0, int(hop)/channel.Decimation)
			for lane := range c.lanes {
				c.Add(lane, channel, b)
			}
		}
		at += hop
		if out := c.Next(0, at, at, 1, nil); out != nil {
			out.Release()
		}
	}
}

func TestCombinerWaitsAndKeepsLittle(t *testing.T) {
	c := NewCombiner(combineSize, 2)
	step := combining(c, slowChannel, fastChannel)
	if step(); c.at != 0 {
		t.Error("gave frames before their margin was complete")
	}
	for range 5 {
		step()
	}
	if n := testing.AllocsPerRun(50, step); n != 0 {
		t.Errorf("%g allocations a window", n)
	}
	combined(t, c, c.at, c.at+3*combineHop, 1)
	if n := len(slices.Concat(c.lanes...)); n != 0 {
		t.Errorf("%d channels are kept after they closed", n)
	}
}

func BenchmarkCombiner(b *testing.B) {
	const size, lanes = 16384, 2
	var channels []*Channel
	for id := range 8 {
		channels = append(channels, &Channel{ID: id, Centre: float64(id) / 20, Width: 0.01, Decimation: 64})
	}
	step := combining(NewCombiner(size, lanes), channels...)
	for b.Loop() {
		step()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lanes*size/4*3), "ns/sample")
}
