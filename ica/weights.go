package ica

import (
	"math"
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
	matrix vec.Matrix
	offset []float32
	limit  float32 // the largest input that cannot overflow
}

// newAffine takes a row for each lane: its weights, then its offset.
func newAffine(rows cmat.Matrix) *affine {
	m := realForm(rows.H())
	inputs := m.Rows - 2
	return &affine{
		matrix: vec.Dense(m.Data, inputs, m.Cols),
		offset: m.Row(inputs),
		limit:  float32(min(dsp.Absurd, math.MaxFloat32/64/rows.H().Slice(0, inputs/2).Norm())),
	}
}

// ramp is a stretch over which the weights move in a straight line, from base by change.
type ramp struct {
	stretch
	base, change *affine // change is nil if they stand still
	stations     []Station
}

// applied is the number of floats of input or output worked at a time, so that they stay in the first-level cache.
const applied = 2048

type applyScratch struct {
	input  [applied / 2]complex64
	change [applied]float32
	frame  [applied]float32 // which frame each float of output belongs to
	width  int              // that frame is for
}

var applyScratches = sync.Pool{New: func() any { return new(applyScratch) }}

// Apply fills dst, a CF32 block of the lanes as long as x, from the block x that came with the weights. Values of x that
// are not finite count as zero.
func (w *Weights) Apply(dst, x *dsp.Block) {
	s, _ := applyScratches.Get().(*applyScratch)
	defer applyScratches.Put(s)
	batch := applied / 2 / x.Layout.Channels
	out, width := dsp.Floats(dst.Samples()), 2*dst.Layout.Channels
	for _, r := range w.ramps {
		end := int(min(r.to, w.block.to) - w.block.from)
		for at := int(max(r.from-w.block.from, 0)); at < end; at += batch {
			n := min(batch, end-at)
			y, z := s.decode(x, at, n, r), vec.Dense(out[at*width:], n, width)
			vec.Mul(z, y, r.base.matrix, r.base.offset)
			if r.change != nil {
				s.addChange(z, y, r, w.block.from+int64(at))
			}
		}
	}
}

// decode returns n frames of x as floats, in place if they are sound floats already.
func (s *applyScratch) decode(x *dsp.Block, at, n int, r ramp) vec.Matrix {
	channels := x.Layout.Channels
	frames := s.input[:n*channels]
	if x.Layout.Format != dsp.CF32 {
		x.Layout.Format.Decode(frames, x.Frames(at, at+n))
		return vec.Dense(dsp.Floats(frames), n, 2*channels)
	}
	values, limit := dsp.Floats(x.Samples()[at*channels:][:n*channels]), r.base.limit
	if r.change != nil {
		limit = min(limit, r.change.limit)
	}
	if vec.CountOver(values, limit) > 0 {
		vec.Blank(dsp.Floats(frames), values, limit)
		values = dsp.Floats(frames)
	}
	return vec.Dense(values, n, 2*channels)
}

// addChange adds to z, which begins at the given frame, the part of the ramp's change that each frame has reached.
func (s *applyScratch) addChange(z, y vec.Matrix, r ramp, frame int64) {
	if s.width != z.Cols {
		s.width = z.Cols
		for i := range s.frame {
			s.frame[i] = float32(i / s.width)
		}
	}
	change := vec.Dense(s.change[:], z.Rows, z.Cols)
	vec.Mul(change, y, r.change.matrix, r.change.offset)
	vec.AddRamp(z.Data, change.Data, s.frame[:len(z.Data)], float32(frame-r.from), 1/float32(r.len()))
}
