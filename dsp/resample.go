package dsp

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	resampledGroup = 16      // outputs of one matrix product, which fill a vector
	longestPeriod  = 1 << 12 // outputs after which a Resampler's phases repeat
	resampledDepth = 5.0     // cycles of the edge's width that its filter lasts, for 75 dB
)

// Resampler filters a stream and changes its rate, with no delay. It takes each row of a tile by itself, so it serves real
// signals too.
//
// It is a polyphase filter for a ratio of whole numbers, which is exact for the usual rates and within 125 ppm for any.
// The input is cut into periods, and each group of outputs is then a matrix product over all the periods at once.
type Resampler struct {
	in, out int // samples in a period
	groups  []resampling
	reach   int // samples of input that a period needs

	held  Tile // input, from the first sample that the next period needs
	count int  // of samples in it
}

// resampling gives a group of outputs from the inputs that begin at an offset.
type resampling struct {
	offset int
	taps   vec.Matrix
}

// NewResampler returns a Resampler between two rates. It passes a band of the given width round 0 Hz, measured where its
// gain is a half; the gain falls from 1 to nothing over edge. All are in one unit. Its work grows as from/edge.
func NewResampler(from, to, width, edge float64) *Resampler {
	r := &Resampler{}
	r.in, r.out = ratio(from / to)
	half := int(math.Ceil(resampledDepth / 2 * from / edge))
	step := float64(r.in) / float64(r.out)
	for first := 0; first < r.out; first += resampledGroup {
		n := min(resampledGroup, r.out-first)
		g := resampling{offset: int(float64(first) * step)}
		depth := int(float64(first+n-1)*step) - g.offset + 2*half + 1
		g.taps = vec.Dense(make([]float32, depth*n), depth, n)
		for i := range depth {
			for k := range n {
				g.taps.Row(i)[k] = lowPass(float64(g.offset+i-half)-float64(first+k)*step, float64(half), width/from)
			}
		}
		r.groups, r.reach = append(r.groups, g), max(r.reach, g.offset+depth, r.in)
	}
	r.count = half // of silence before the stream
	return r
}

// ratio returns the simplest in/out that is nearest to x, with out from a whole group to the longest period.
func ratio(x float64) (in, out int) {
	least := math.Inf(1)
	for q := 1; q <= longestPeriod; q++ {
		p := max(math.Round(x*float64(q)), 1)
		if miss := math.Abs(p/float64(q)/x - 1); miss < least-1e-7 {
			in, out, least = int(p), q, miss
		}
	}
	periods := (resampledGroup + out - 1) / out
	return in * periods, out * periods
}

// lowPass returns a filter's response at t samples from its middle: a sinc, under nearly Kaiser's window of the given
// half length. width is in cycles a sample.
func lowPass(t, half, width float64) float32 {
	const beta = 7.8
	if math.Abs(t) >= half {
		return 0
	} else if t == 0 {
		return float32(width)
	}
	root := math.Sqrt(1 - t*t/(half*half))
	window := math.Cosh(beta*root) / math.Cosh(beta) / math.Sqrt(max(root, 1/beta))
	return float32(window * math.Sin(math.Pi*width*t) / (math.Pi * t))
}

// Resample takes the next samples, and sets dst to those that they complete, which may be none.
func (r *Resampler) Resample(dst *Tile, src Tile) {
	r.hold(src)
	periods := max(r.count-r.reach+r.in, 0) / r.in
	if dst.Resize(src.Channels(), periods*r.out); periods == 0 {
		return
	}
	for row := range src.Rows {
		x, y := r.held.Row(row), dst.Row(row)
		for k, g := range r.groups {
			vec.Mul(vec.Matrix{Rows: periods, Cols: g.taps.Cols, Stride: r.out, Data: y[k*resampledGroup:]},
				vec.Matrix{Rows: periods, Cols: g.taps.Rows, Stride: r.in, Data: x[g.offset:]}, g.taps, nil)
		}
		copy(x, x[periods*r.in:r.count])
	}
	r.count -= periods * r.in
}

func (r *Resampler) hold(src Tile) {
	if old := r.held; old.Len() < r.count+src.Len() {
		r.held = Tile{}
		r.held.Resize(src.Channels(), r.reach+max(src.Len(), r.count))
		for row := range old.Rows {
			copy(r.held.Row(row), old.Row(row)[:r.count])
		}
	}
	for row := range src.Rows {
		copy(r.held.Row(row)[r.count:], src.Row(row))
	}
	r.count += src.Len()
}

// Ratio returns the outputs that it really gives for each input.
func (r *Resampler) Ratio() float64 { return float64(r.out) / float64(r.in) }
