package ica

import "math"

// Long groups take fast fading, and many short bursts, for jitter. Both show in the whitened power from grain to grain.

// finerChange returns a grain at which the powers change on a scale under that of a group, if they do.
func finerChange(powers []float64, group int) (at int, found bool) {
	if at, found = edgeIn(powers); found {
		return at, true
	}
	return len(powers) / 2, wanders(powers, group)
}

// edgeIn returns the edge nearest the middle of the powers: a large step, whole within two grains, with a level stretch
// as long as the shortest piece on either side. The pulses of a keyed station are shorter than that.
func edgeIn(powers []float64) (at int, found bool) {
	const side, large, distinct = shortestPiece, 0.25, 200 // grains; share of the higher level; t²
	level := func(from int) (mean, jitter float64) {
		for k := from; k < from+side; k++ {
			if mean += powers[k] / side; k > from {
				jitter += square(powers[k]-powers[k-1]) / (2 * (side - 1))
			}
		}
		return mean, jitter
	}
	for k := side; k+side < len(powers); k++ { // grain k may hold some of both sides
		across := powers[k+1] - powers[k-1]
		if math.Abs(across) < large*max(powers[k+1], powers[k-1]) || found && abs(2*k-len(powers)) > abs(2*at-len(powers)) {
			continue
		}
		before, early := level(k - side)
		after, late := level(k + 1)
		if step := after - before; square(step) > distinct*(early+late)/side && across/step > 0.7 {
			at, found = k, true
			if step < 0 { // the louder side takes it
				at++
			}
		}
	}
	return at, found
}

// wanders reports whether the whitened powers of grains swing smoothly at some scale under the given one. Keying
// swings too, but by a few large steps among many small ones.
func wanders(powers []float64, group int) bool {
	const smooth, evenSteps = 5, 2.2 // the variance over the jitter; and the steps' mean square over their squared mean
	for size := 1; size < group; size *= 2 {
		var sum, squares, steps, stepSquares float64
		for k, p := range powers {
			sum, squares = sum+p, squares+p*p
			if k > 0 {
				steps, stepSquares = steps+math.Abs(p-powers[k-1]), stepSquares+square(p-powers[k-1])
			}
		}
		n := float64(len(powers))
		if variance := squares - sum*sum/n; variance > smooth*stepSquares/2 && variance > 1e-3*n && n*stepSquares < evenSteps*steps*steps {
			return true
		}
		for k := range len(powers) / 2 {
			powers[k] = (powers[2*k] + powers[2*k+1]) / 2
		}
		powers = powers[:len(powers)/2]
	}
	return false
}
