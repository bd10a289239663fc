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
	best := make([]cmat.Matrix, len(settings))
	for k, s := range settings {
		best[k] = s.rows.Clone()
	}
	if len(settings) < fewest {
		return best
	}
	lanes, antennas := settings[0].rows.Rows, settings[0].R.Rows
	least := make([]float64, lanes)
	for i, reach := range reaches {
		fitted, errors := make([]cmat.Matrix, len(settings)), make([]float64, lanes)
		for k, s := range settings {
			var own float64
			fitted[k], own = parabola(settings, k, reach)
			miss := fitted[k].Plus(-1, s.rows)
			for lane := range lanes {
				// What the neighbours alone would have missed by. A root keeps one bad piece from deciding.
				errors[lane] += math.Sqrt(powerUnder(miss.Row(lane)[:antennas], s.R)) / max(1-own, 0.01)
			}
		}
		for lane, e := range errors {
			if i == 0 || e < least[lane] {
				least[lane] = e
				for k := range best {
					copy(best[k].Row(lane), fitted[k].Row(lane))
				}
			}
		}
	}
	return best
}

// parabola returns the least-squares parabola through the rows round setting k, at k, and the weight of k's own in it.
func parabola(settings []setting, k, reach int) (rows cmat.Matrix, own float64) {
	// At either end it takes more from the other side.
	from := max(min(k-reach, len(settings)-reach-3), 0)
	to := min(max(k+reach+1, reach+3), len(settings))
	width := max(settings[k].centre()-float64(settings[from].fresh.from), float64(settings[to-1].fresh.to)-settings[k].centre())
	kernel := func(j int) (weight, t float64) {
		t = (settings[j].centre() - settings[k].centre()) / width
		return float64(settings[j].fresh.len()) * (1 - t*t), t
	}
	var m [5]float64 // moments of t
	for j := from; j < to; j++ {
		weight, t := kernel(j)
		for power := range m {
			m[power] += weight
			weight *= t
		}
	}
	// The first row of the normal equations' inverse.
	c := [3]float64{m[2]*m[4] - m[3]*m[3], m[2]*m[3] - m[1]*m[4], m[1]*m[3] - m[2]*m[2]}
	determinant := c[0]*m[0] + c[1]*m[1] + c[2]*m[2]

	rows = cmat.New(settings[k].rows.Rows, settings[k].rows.Cols)
	for j := from; j < to; j++ {
		weight, t := kernel(j)
		weight *= (c[0] + c[1]*t + c[2]*t*t) / determinant
		cmat.AddScaled(rows.Data, complex(weight, 0), settings[j].rows.Data)
		if j == k {
			own = weight
		}
	}
	return rows, own
}
