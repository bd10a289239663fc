package ica

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
)

func faintNoise(samples int) []complex64 {
	random, z := rand.New(rand.NewPCG(1, 2)), make([]complex64, samples)
	for i := range z {
		z[i] = complex64(complex(random.NormFloat64(), random.NormFloat64()) / 10)
	}
	return z
}

func TestZeroRunsAreFoundWhereverTheyLie(t *testing.T) {
	const frames, channels = 70, 3
	minusZero := float32(math.Copysign(0, -1))
	for _, format := range []dsp.Format{dsp.CF32, dsp.CI8, dsp.CI16} {
		x := new(dsp.Pool).Get(dsp.Layout{Format: format, Channels: channels}, 0, frames)
		for from := range frames {
			for n := range frames - from + 1 {
				z := slices.Repeat([]complex64{0, 0, 0.5i}, frames) // dead channels are no dropout
				copy(z[from*channels:], slices.Repeat([]complex64{complex(minusZero, 0)}, n*channels))
				format.Encode(x.Data, z)
				if got := countZeros(x); n >= zeroRun && got != n || n < zeroRun && got != 0 {
					t.Fatalf("%s: %d zero frames from %d count as %d", format, n, from, got)
				}
			}
		}
	}
}

func TestFlawsDoNotDependOnTheBlocks(t *testing.T) {
	const frames, channels = 6000, 2
	z := faintNoise(frames * channels)
	z[0], z[4321], z[len(z)-1] = complex(float32(math.Inf(1)), 0), 1e35-1e35i, -1e33i
	for format, want := range map[dsp.Format]Flaws{dsp.CF32: {Invalid: 4}, dsp.CU8: {Clipped: 4}, dsp.CI16: {Clipped: 4}} {
		for _, size := range []int{1, 125, frames} {
			learner, err := NewLearner(Options{Channels: channels})
			if err != nil {
				t.Fatal(err)
			}
			var pool dsp.Pool
			for at := 0; at < frames; at += size {
				x := pool.Get(dsp.Layout{Format: format, Channels: channels}, int64(at), size)
				format.Encode(x.Data, z[at*channels:][:size*channels])
				learner.Learn(x)
			}
			learner.Flush()
			var got Flaws
			var w Weights
			lanes := pool.Get(dsp.Layout{Format: dsp.CF32, Channels: channels}, 0, size)
			for x := learner.Next(&w); x != nil; x = learner.Next(&w) {
				got.Add(w.Apply(lanes, x))
			}
			if got != want {
				t.Errorf("%s in blocks of %d: %+v, want %+v", format, size, got, want)
			}
		}
	}
}

func TestSeparatorSumsFlaws(t *testing.T) {
	s, err := NewSeparator(Options{Channels: 1})
	if err != nil {
		t.Fatal(err)
	}
	y := faintNoise(8000)
	y[7], y[7000] = complex(float32(math.NaN()), 0), 1e35
	clear(y[1000:3000])
	s.Flush(s.Process(nil, [][]complex64{y}))
	if got, want := s.Flaws(), (Flaws{Invalid: 2, Zeros: 2000}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
}

// A receiver that sticks at one value has next to no variance, but its value is no damage.
func TestAStuckInputIsNotAbsurd(t *testing.T) {
	const stuck = 0.004 + 0.004i
	antennas := pair(1, 300_000).Received
	for _, y := range antennas {
		for i, z := range faintNoise(200_000) {
			y[100_000+i] = stuck + 1e-8*z // as a filter's rounding leaves it
		}
	}
	s, err := NewSeparator(Options{Channels: len(antennas)})
	if err != nil {
		t.Fatal(err)
	}
	if s.Flush(s.Process(nil, antennas)); s.Flaws() != (Flaws{}) {
		t.Errorf("it found %+v", s.Flaws())
	}
}
