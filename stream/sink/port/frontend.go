package port

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// frontEnd makes of a lane what a dongle would give, were it tuned to another band.
type frontEnd struct {
	from, to  band
	down, up  dsp.Shifter    // the middle of what the bands share: to 0 Hz, and to its place
	resampler *dsp.Resampler // nil if the bands are the same, or share nothing
	level     level
	noise     *dsp.Hiss // nil until it is needed
	owed      float64   // of a frame of hiss

	in, out dsp.Tile
	frames  []complex64
	bytes   []byte
}

// receive returns a chunk as CU8 in the wanted band. The bytes are valid until the next call.
func (f *frontEnd) receive(part chunk, wanted band) []byte {
	if part.band != f.from || wanted != f.to {
		f.tune(part.band, wanted)
	}
	switch {
	case f.from == f.to:
		f.frames = append(f.frames[:0], part.Samples()...)
	case f.resampler == nil:
		return f.hiss(float64(part.Len()) * f.to.width / f.from.width)
	default:
		f.in.Resize(1, part.Len())
		f.in.Load(part.Samples())
		f.down.Shift(f.in)
		f.resampler.Resample(&f.out, f.in)
		f.up.Shift(f.out)
		f.out.Store(f.resize(f.out.Len()))
	}
	f.level.apply(dsp.Floats(f.frames), part.busy, float64(len(f.frames))/f.to.width)
	return f.encode()
}

// tune passes only what both bands hold, so that nothing wraps round either's edge.
func (f *frontEnd) tune(from, to band) {
	low, high := max(from.centre-from.width/2, to.centre-to.width/2), min(from.centre+from.width/2, to.centre+to.width/2)
	middle, edge := (low+high)/2, 0.1*min(from.width, to.width)
	f.from, f.to, f.resampler = from, to, nil
	f.down.Frequency, f.up.Frequency = (from.centre-middle)/from.width, (middle-to.centre)/to.width
	if from != to && high-low > 2*edge {
		f.resampler = dsp.NewResampler(from.width, to.width, high-low-edge, edge)
	}
}

// hiss returns frames of noise, at the level of an idle lane.
func (f *frontEnd) hiss(frames float64) []byte {
	const hissLength = 4096
	if f.noise == nil {
		f.noise = new(dsp.NewHiss(hissLength))
	}
	whole, rest := math.Modf(f.owed + frames)
	for part := range slices.Chunk(f.resize(int(whole)), hissLength) {
		f.out.Resize(1, len(part))
		f.noise.Fill(f.out, 2*idleLevel*idleLevel)
		f.out.Store(part)
	}
	f.owed = rest
	return f.encode()
}

func (f *frontEnd) resize(n int) []complex64 {
	f.frames = slices.Grow(f.frames[:0], n)[:n]
	return f.frames
}

func (f *frontEnd) encode() []byte {
	size := len(f.frames) * dsp.CU8.Size()
	f.bytes = slices.Grow(f.bytes[:0], size)[:size]
	dsp.CU8.Encode(f.bytes, f.frames)
	return f.bytes
}

const (
	peakLevel   = 0.9
	idleLevel   = 0.06 // the rms of I or Q with no station: 8 steps, and under the level at which rtl_433 hears a pulse
	holdSeconds = 0.5  // after a peak, so that the gain stands still through a keyed message
	recovery    = 4.0  // the factor by which it then rises in a second
)

// level is a gain control that fills eight bits. It falls at once, so nothing clips, and rises slowly, so that a decoder's
// estimate of the noise can follow.
type level struct {
	gain   float64 // 0 until there has been a signal
	steady float64 // seconds for which it has been too low
}

// apply scales I and Q values that last the given seconds.
func (l *level) apply(x []float32, busy bool, seconds float64) {
	if len(x) == 0 {
		return
	}
	most := peakLevel / float64(vec.Peak(x))
	if !busy {
		most = min(most, idleLevel/math.Sqrt(vec.Energy(x)/float64(len(x))))
	}
	const slack = 1.25 // lest the chance peaks of one block set the gain of the next
	switch {
	case most > math.MaxFloat32: // silence
		return
	case l.gain == 0 || most < l.gain:
		l.gain, l.steady = most, 0
	case most < slack*l.gain:
		l.steady = 0
	case l.steady < holdSeconds:
		l.steady += seconds
	default:
		l.gain = min(l.gain*math.Pow(recovery, seconds), most)
	}
	vec.Affine(x, x, float32(l.gain), 0)
}
