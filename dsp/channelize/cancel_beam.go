package channelize

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const fadeSpectra = 4 // over which the output passes from one set of weights to the next

// beam adds up the antennas, with a weight for each in every bin.
type beam struct {
	fft          *dsp.FFT
	weights, old dsp.Tile
	fading       int // spectra until the old weights are gone

	spline, sum vec.Matrix // from five cells' weights to a cell's bins; from the antennas to their sum
	neighbours  vec.Matrix // for each cell, the weights of the five round it
	terms       dsp.Tile
	out, oldOut dsp.Tile
	pool        dsp.Pool
}

// newBeam returns a beam that passes the first antenna.
func newBeam(antennas, size int) *beam {
	const taps = 5
	cells := size / gridBins
	b := &beam{
		fft:        dsp.NewFFT(size),
		spline:     vec.Dense(make([]float32, taps*gridBins), taps, gridBins),
		sum:        vec.Dense(make([]float32, 4*antennas), 2, 2*antennas),
		neighbours: vec.Dense(make([]float32, cells*taps), cells, taps),
	}
	for _, t := range []*dsp.Tile{&b.weights, &b.old, &b.terms} {
		t.Resize(antennas, size)
	}
	b.out.Resize(1, size)
	b.oldOut.Resize(1, size)
	for row := range 2 * antennas {
		b.sum.Row(row % 2)[row] = 1
	}
	for tap := range taps {
		for bin := range gridBins {
			distance := (float64(bin)+0.5)/gridBins - 0.5 - float64(tap-taps/2)
			b.spline.Row(tap)[bin] = float32(cubicSpline(distance) / float64(size))
		}
	}
	vec.Affine(b.weights.Row(0), b.weights.Row(0), 0, 1/float32(size))
	return b
}

// cubicSpline is the B-spline whose knots are 1 apart.
func cubicSpline(x float64) float64 {
	outer, inner := max(2-max(x, -x), 0), max(1-max(x, -x), 0)
	return (outer*outer*outer - 4*inner*inner*inner) / 6
}

// steer takes new weights, a row for each cell from the lowest frequency up. A spline round the whole circle of
// frequencies spreads them over the bins, which keeps even a jump's response within a spectrum's margins.
func (b *beam) steer(weights [][]complex128, fade bool) {
	b.weights, b.old = b.old, b.weights
	if fade {
		b.fading = fadeSpectra
	}
	cells, taps := b.neighbours.Rows, b.neighbours.Cols
	for row := range b.weights.Rows {
		for cell, w := range weights {
			part := real(w[row/2])
			if row%2 == 1 {
				part = imag(w[row/2])
			}
			for tap := range taps {
				b.neighbours.Data[(cell+cells/2+taps/2-tap)&(cells-1)*taps+tap] = float32(part)
			}
		}
		vec.Mul(vec.Dense(b.weights.Row(row), cells, gridBins), b.neighbours, b.spline, nil)
	}
}

// form returns the output's frames in a spectrum.
func (b *beam) form(s *spectrum) *dsp.Block {
	frames := b.apply(b.out, b.weights, s)
	if b.fading > 0 {
		old := b.apply(b.oldOut, b.old, s)
		step := 1 / float32(fadeSpectra*frames.Len())
		for row := range frames.Rows {
			to, from := frames.Row(row), old.Row(row)
			for i := range to {
				to[i] += (from[i] - to[i]) * (float32(b.fading*len(to)-i) * step)
			}
		}
		b.fading--
	}
	block := b.pool.Get(dsp.Layout{Format: dsp.CF32, Channels: 1}, s.Start, frames.Len())
	frames.Store(block.Samples())
	return block
}

// apply returns a spectrum's frames under the given weights, as a view of dst.
func (b *beam) apply(dst, weights dsp.Tile, s *spectrum) dsp.Tile {
	copy(b.terms.Data, s.Data)
	for antenna := range s.Channels() {
		re, im := b.terms.IQ(antenna)
		wRe, wIm := weights.IQ(antenna)
		vec.Rotate(re, im, wRe, wIm)
	}
	vec.Mul(dst.Matrix, b.sum, b.terms.Matrix, nil)
	b.fft.Inverse(dst, dst)
	return dst.Slice(int(s.Start-s.Origin), int(s.End-s.Origin))
}
