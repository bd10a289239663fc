package ica

import (
	"math"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Weights turn one block of antennas into lanes. The Learner never changes what they refer to, so any goroutine may
// apply them.
type Weights struct {
	Spans []Span // the stations over the whole block, in order of time

	block stretch
	ramps []ramp
}

// affine is z = W·y + offset in the form that multiplies interleaved frames from the right. Applied that way, frames
// need no transposing on the way in or out.
type affine struct {
	vec.Mixer
	matrix vec.Matrix     // a row for each input, and last the offsets
	limit  float32        // the largest input that cannot overflow
	words  *vec.WordMixer // nil unless CI16 frames are better mixed as they are
}

// newAffine takes a row for each lane: its weights, then its offset.
func newAffine(rows cmat.Matrix) *affine {
	columns := rows.H()
	m := realForm(nil, columns)
	inputs := m.Rows - 2
	return &affine{
		Mixer:  vec.NewMixer(vec.Dense(m.Data, inputs, m.Cols), m.Row(inputs)),
		matrix: m,
		limit:  float32(min(dsp.Absurd, math.MaxFloat32/64/columns.Slice(0, inputs/2).Norm())),
	}
}

// roundToWords prepares to mix in 16 bits, unless rounding the weights would add over 0.004 dB to some lane's noise, as
// under a strong jammer.
func (a *affine) roundToWords(s setting, rows cmat.Matrix) {
	const tolerated = 1e-3
	weights, received := vec.Dense(a.matrix.Data, a.matrix.Rows-2, a.matrix.Cols), 0.0
	for i := range s.R.Rows {
		received += real(s.R.At(i, i))
	}
	for lane := range rows.Rows {
		noise := powerUnder(rows.Row(lane)[:s.R.Rows], s.R)
		if k := slices.IndexFunc(s.stations, func(on Station) bool { return on.Lane == lane }); k >= 0 {
			noise /= 1 + math.Pow(10, s.stations[k].SINR/10)
		}
		if sound := square(vec.WordStep(weights, 2*lane))/6*received < tolerated*noise; !sound {
			return
		}
	}
	a.words = vec.NewWordMixer(weights, a.matrix.Row(weights.Rows))
}

// ramp is a stretch over which the weights move in a straight line, from base by change.
type ramp struct {
	stretch
	base, change *affine // change is nil if they stand still
	stations     []Station
	absurd       float64 // the input from which a value is damage rather than signal
}

// applied is the number of floats of input or output worked at a time, so that they stay in the first-level cache.
const applied = 2048

type applyScratch struct {
	input  [applied / 2]complex64
	change [applied]float32
	frame  [applied]float32 // which frame each float of output belongs to
	width  int              // that frame is for
	next   []byte           // the frames to fetch while these are mixed
}

var applyScratches = sync.Pool{New: func() any { return new(applyScratch) }}

// Apply fills dst, a CF32 block of the lanes as long as x, from the block x that came with the weights. It returns the
// flaws of x, whose invalid values count as zero.
func (w *Weights) Apply(dst, x *dsp.Block) (flaws Flaws) {
	s, _ := applyScratches.Get().(*applyScratch)
	defer applyScratches.Put(s)
	channels, out, width := x.Layout.Channels, dsp.Floats(dst.Samples()), 2*dst.Layout.Channels
	batch := applied / 2 / channels &^ 15 // whole tiles of any kernel
	for _, r := range w.ramps {
		end := int(min(r.to, w.block.to) - w.block.from)
		for at := int(max(r.from-w.block.from, 0)); at < end; at += batch {
			n := min(batch, end-at)
			z, frame := vec.Dense(out[at*width:], n, width), w.block.from+int64(at)
			s.next = x.Frames(at+n, min(at+n+batch, x.Len()))
			switch raw := x.Frames(at, at+n); {
			case x.Layout.Format == dsp.CF32:
				flaws.Invalid += s.mixFloats(z, x.Samples()[at*channels:][:n*channels], r, frame)
			case r.change == nil && r.base.words != nil:
				if r.base.words.Mix(z.Data, dsp.Words(raw)); vec.PeakWord(dsp.Words(raw)) >= math.MaxInt16 {
					flaws.Clipped += int64(dsp.CI16.Decode(s.input[:n*channels], raw))
				}
			default:
				flaws.Clipped += int64(x.Layout.Format.Decode(s.input[:n*channels], raw))
				s.mix(z, s.input[:n*channels], r, frame)
			}
		}
	}
	if x.Layout.Format != dsp.CU8 || flaws.Clipped > 0 { // a zero byte is a clipped one
		flaws.Zeros = int64(countZeros(x))
	}
	return flaws
}

// limit returns the largest input that is sound.
func (r ramp) limit() float32 {
	limit := min(float32(r.absurd), r.base.limit)
	if r.change != nil {
		limit = min(limit, r.change.limit)
	}
	return limit
}

// mixFloats is mix for frames that may hold invalid values, and returns how many do. They are nearly always sound, and
// cheaper to check once mixing has brought them into cache.
func (s *applyScratch) mixFloats(z vec.Matrix, frames []complex64, r ramp, frame int64) (invalid int64) {
	raw, limit, mended := dsp.Floats(frames), r.limit(), s.input[:len(frames)]
	if r.base.MixAndMeasure(z.Data, raw, s.next) < square(float64(limit)) {
		s.addChange(z, frames, r, frame)
		return 0
	}
	vec.Blank(dsp.Floats(mended), raw, limit)
	s.mix(z, mended, r, frame)
	return int64(vec.CountOver(raw, limit))
}

// mix sets z from the frames that begin at the given one.
func (s *applyScratch) mix(z vec.Matrix, frames []complex64, r ramp, frame int64) {
	r.base.Mix(z.Data, dsp.Floats(frames), s.next)
	s.addChange(z, frames, r, frame)
}

// addChange adds what the weights have moved since the ramp's start.
func (s *applyScratch) addChange(z vec.Matrix, frames []complex64, r ramp, frame int64) {
	if r.change == nil {
		return
	}
	if s.width != z.Cols {
		s.width = z.Cols
		for i := range s.frame {
			s.frame[i] = float32(i / s.width)
		}
	}
	r.change.Mix(s.change[:len(z.Data)], dsp.Floats(frames), nil)
	vec.AddRamp(z.Data, s.change[:], s.frame[:len(z.Data)], float32(frame-r.from), 1/float32(r.len()))
}
