package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Under fading a piece must be short to be fitted at all, and so its weights are noisy. But the channel moves smoothly
// over many pieces. A parabola through the neighbours' weights has the memory that the fading allows, and
// cross-validation finds how long that is, lane by lane.

// reaches are the numbers of neighbours on either side that a parabola may span.
var reaches = [...]int{2, 3, 4, 6, 9, 14}

// smooth returns the rows of each of a series of settings that have drifted from one to the next.
func smooth(settings []setting) []cmat.Matrix {
	const fewest = 6
	lanes, width := settings[0].rows.Rows, settings[0].rows.Cols
	all, best := cmat.New(len(settings), lanes*width), make([]cmat.Matrix, len(settings)) // a row of all for each setting
	for k, s := range settings {
		best[k] = s.rows
		copy(all.Row(k), s.rows.Data)
	}
	if len(settings) < fewest {
		return best
	}
	for k := range best {
		best[k] = best[k].Clone()
	}
	least, errors, miss := make([]float64, lanes), make([]float64, lanes), make([]complex128, width-1)
	fitted, weights := cmat.New(all.Rows, all.Cols), make([]complex128, len(settings))
	for i, reach := range reaches {
		clear(errors)
		clear(fitted.Data)
		for k, s := range settings {
			from, to := parabola(weights, settings, k, reach)
			fitted.Slice(k, k+1).AddMul(cmat.Matrix{Rows: 1, Cols: to - from, Data: weights[from:to]}, all.Slice(from, to))
			for lane := range lanes {
				for j := range miss {
					miss[j] = fitted.At(k, lane*width+j) - s.rows.At(lane, j)
				}
				// What the neighbours alone would have missed by. A root keeps one bad piece from deciding.
				errors[lane] += math.Sqrt(powerUnder(miss, s.R)) / max(1-real(weights[k]), 0.01)
			}
		}
		for lane, e := range errors {
			if i == 0 || e < least[lane] {
				least[lane] = e
				for k := range best {
					copy(best[k].Row(lane), fitted.Row(k)[lane*width:])
				}
			}
		}
	}
	return best
}

// parabola sets the weights, from up to to, that give the least-squares parabola through the settings round k, at k.
func parabola(weights []complex128, settings []setting, k, reach int) (from, to int) {
	// At either end it takes more from the other side.
	from = max(min(k-reach, len(settings)-reach-3), 0)
	to = min(max(k+reach+1, reach+3), len(settings))
	middle := settings[k].fresh.centre()
	scale := 1 / max(middle-float64(settings[from].fresh.from), float64(settings[to-1].fresh.to)-middle)
	kernel := func(j int) (weight, t float64) {
		t = (settings[j].fresh.centre() - middle) * scale
		return float64(settings[j].fresh.len()) * (1 - t*t), t
	}
	var m0, m1, m2, m3, m4 float64 // moments of t
	for j := from; j < to; j++ {
		w, t := kernel(j)
		m0, m1, m2, m3, m4 = m0+w, m1+w*t, m2+w*t*t, m3+w*t*t*t, m4+w*t*t*t*t
	}
	// The first row of the normal equations' inverse.
	c0, c1, c2 := m2*m4-m3*m3, m2*m3-m1*m4, m1*m3-m2*m2
	inverse := 1 / (c0*m0 + c1*m1 + c2*m2)
	for j := from; j < to; j++ {
		w, t := kernel(j)
		weights[j] = complex(w*(c0+c1*t+c2*t*t)*inverse, 0)
	}
	return from, to
}
