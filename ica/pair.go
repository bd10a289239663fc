package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Pair runs two functions, at once if it has a core to spare, and returns when both have ended. Either may call the
// Pair again. A Learner gives it the halves of its larger tasks, and decides the same with it as without.
type Pair func(first, second func())

// both runs two functions, in turn if there is no Pair.
func (p Pair) both(first, second func()) {
	if p == nil {
		first()
		second()
		return
	}
	p(first, second)
}

// worthHalving is the complex multiply-adds, some 20 µs of them, from which halves save more than their meeting costs.
const worthHalving = 1 << 19

// halve calls work on parts 0 and 1 of n items, which meet at a multiple, or on all as part 0 if their cost is small.
// Where it cuts does not depend on the Pair, so neither does any rounding.
func (p Pair) halve(n, multiple, cost int, work func(part, from, to int)) {
	middle := (n + multiple) / (2 * multiple) * multiple
	if cost < worthHalving || middle == 0 || middle >= n {
		work(0, 0, n)
		return
	}
	p.both(func() { work(0, 0, middle) }, func() { work(1, middle, n) })
}

// vectors is the frames at a multiple of which tiles are halved, so that both halves are whole for any kernel.
const vectors = 64

// mix is the function of that name, in halves.
func (p Pair) mix(dst *dsp.Tile, W cmat.Matrix, x dsp.Tile) dsp.Tile {
	dst.Resize(W.Rows, x.Len())
	z := *dst
	p.halve(x.Len(), vectors, len(W.Data)*x.Len(), func(_, from, to int) { mixInto(z.Slice(from, to), W, x.Slice(from, to)) })
	return z
}

// covariance is the function of that name, in halves.
func (p Pair) covariance(x dsp.Tile) cmat.Matrix {
	var parts [2]cmat.Matrix
	share := 0.0 // of the second
	p.halve(x.Len(), vectors, x.Channels()*x.Channels()*x.Len(), func(part, from, to int) {
		if parts[part] = covariance(x.Slice(from, to)); part == 1 {
			share = float64(to-from) / float64(to)
		}
	})
	if share == 0 {
		return parts[0]
	}
	return parts[0].Times(1-share).Plus(share, parts[1])
}

// scored returns E[φ(z)·xᴴ] for the outputs z = theta·x, where score overwrites output k with φ.
func (p Pair) scored(z *dsp.Tile, theta cmat.Matrix, x dsp.Tile, score func(k int, re, im []float32)) cmat.Matrix {
	z.Resize(theta.Rows, x.Len())
	means := cmat.New(theta.Rows, x.Channels())
	p.halve(theta.Rows, 2, 2*len(theta.Data)*x.Len(), func(_, from, to int) {
		mixInto(z.Select(from, to), theta.Slice(from, to), x)
		for k := from; k < to; k++ {
			re, im := z.IQ(k)
			score(k, re, im)
		}
		correlationIn(means.Slice(from, to), z.Select(from, to), x)
	})
	return means
}
