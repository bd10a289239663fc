package channelize

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	tunedEdge = 0.1 // of a Tuner's width, on either side

	// Narrowest is the least width of a Tuner. Its windows then have 2²⁰ frames.
	Narrowest = edgeBins / tunedEdge / (1 << 20)
)

// Tuner shifts one band of every channel to 0 Hz, filters and decimates it. It is flat over the middle 80% of its width,
// and passes nothing outside it. Its frame m is the input's frame m·Decimation.
type Tuner struct {
	*bank
	filter   *filter
	spectrum spectrum
	pool     dsp.Pool
}

// NewTuner returns a Tuner whose rate is from one to two times its width, which is from Narrowest to 1.
func NewTuner(layout dsp.Layout, centre, width float64) *Tuner {
	const leastSize = 1 << 12 // shorter windows cost more a frame
	edge, decimation := tunedEdge*width, 1<<int(math.Log2(1/width))
	size := max(1<<int(math.Ceil(math.Log2(edgeBins/edge))), leastSize)
	return &Tuner{bank: newBank(layout, size), filter: newFilter(size, decimation, passband{Centre: centre, Width: width, Edge: edge})}
}

// Decimation returns the input's frames to one of the output's.
func (t *Tuner) Decimation() int { return t.filter.decimation }

// Next returns the next CF32 block, which the caller releases, or nil if there is none without more input. It joins
// what it can, since a narrow band has too few frames in one window to be worth handing on.
func (t *Tuner) Next() (joined *dsp.Block) {
	const ample = 1 << 12 // frames
	for (joined == nil || joined.Len() < ample && t.goesOn()) && t.bank.Next(&t.spectrum) {
		joined = t.filter.Extract(joined, &t.pool, t.spectrum)
	}
	return joined
}
