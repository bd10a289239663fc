package align

import (
	"math"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// clock says where a follower stands at each frame t of the reference.
type clock struct {
	at        int64   // the frame for which lag and phase hold
	lag       float64 // frames by which the follower's count is ahead
	drift     float64 // of the lag, a frame
	phase     float64 // cycles by which its carrier is ahead
	frequency float64 // cycles a frame
}

func (c clock) lagAt(t int64) float64 { return c.lag + c.drift*float64(t-c.at) }

// frame returns the follower's frame at or just before the reference's frame t.
func (c clock) frame(t int64) int64 { return t + int64(math.Floor(c.lagAt(t))) }

// beginning returns the reference's frame at which the follower began, by the lag at frame t.
func (c clock) beginning(t int64) int64 { return t - c.frame(t) }

// from returns the same clock, stated at frame t.
func (c clock) from(t int64) clock {
	c.at, c.lag, c.phase = t, c.lagAt(t), math.Remainder(c.phase+c.frequency*float64(t-c.at), 1)
	return c
}

const (
	taps  = 32  // of the interpolator, which is good to −55 dB over 85% of the band
	chunk = 512 // frames over which its taps move in a straight line
)

// kernel returns the interpolator's response at x frames from its centre: a sinc under a cosine window.
func kernel(x float64) float32 {
	_, fraction := math.Modf((x + taps) * kernelSteps)
	i := int((x + taps) * kernelSteps)
	table := kernelTable()
	return table[i] + float32(fraction)*(table[i+1]-table[i])
}

const kernelSteps = 128 // a frame

var kernelTable = sync.OnceValue(func() []float32 {
	table := make([]float32, 2*taps*kernelSteps+2)
	for i := range table {
		if x := float64(i)/kernelSteps - taps; x == 0 {
			table[i] = 1
		} else if math.Abs(x) < taps/2 {
			angle := 2 * math.Pi * x / taps
			table[i] = float32(math.Sin(math.Pi*x) / (math.Pi * x) * (0.46 + 0.5*math.Cos(angle) + 0.04*math.Cos(2*angle)))
		}
	}
	return table
})

var counting = sync.OnceValue(func() (index [chunk]float32) {
	for i := range index {
		index[i] = float32(i)
	}
	return index
})

// resampler reads a follower on the reference's clock.
type resampler struct {
	input    dsp.Tile
	filters  [2 * taps]float32
	filtered [2 * chunk]float32
	index    [chunk]float32
}

// read fills dst with what the follower heard during the reference's frames from t on.
func (r *resampler) read(dst dsp.Tile, h *dsp.History, c clock, t int64) {
	if c.drift == 0 && c.frequency == 0 && c.phase == 0 && c.lag == math.Floor(c.lag) {
		h.Read(dst, c.frame(t))
		return
	}
	r.index = counting()
	for done := 0; done < dst.Len(); done += chunk {
		part, now := dst.Slice(done, min(done+chunk, dst.Len())), c.from(t+int64(done))
		r.interpolate(part, h, now)
		(&dsp.Shifter{Frequency: -now.frequency, Phase: -now.phase}).Shift(part)
	}
}

func (r *resampler) interpolate(dst dsp.Tile, h *dsp.History, c clock) {
	n, fraction := dst.Len(), c.lag-math.Floor(c.lag)
	r.input.Resize(dst.Channels(), n+taps-1)
	h.Read(r.input, c.frame(c.at)-taps/2+1)

	// The second filter is how the first changes over a chunk.
	filters := 1
	if c.drift != 0 {
		filters = 2
	}
	for i := range taps {
		x := float64(i-taps/2+1) - fraction
		r.filters[i] = kernel(x)
		r.filters[taps+i] = kernel(x-c.drift*chunk) - r.filters[i]
	}
	out := vec.Dense(r.filtered[:], filters, n)
	for i := range dst.Rows {
		shifts := vec.Matrix{Rows: taps, Cols: n, Stride: 1, Data: r.input.Row(i)}
		vec.Mul(out, vec.Dense(r.filters[:], filters, taps), shifts, nil)
		copy(dst.Row(i), out.Row(0))
		if filters == 2 {
			vec.AddRamp(dst.Row(i), out.Row(1), r.index[:], 0, 1.0/chunk)
		}
	}
}
