package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// A change of channel shows in the covariance. The test for it whitens the covariances of successive groups of frames
// by their mean, and looks for an interval of groups over which some entry stands out from its own jitter. Colour and
// keying raise the jitter along with the swings, so they set their own scale.

// changed is the t² at which an interval is a change: about one chance in 10⁸ for each of thousands of tests.
const changed = 50

// departures has a row for each group: the upper triangle of its whitened covariance less the identity, and last the
// trace of that. It keeps its memory from one use to the next.
type departures struct {
	cmat.Matrix
	sums             cmat.Matrix // of the rows so far, each entry in its own deviations
	scales           []float64
	halves, whitened cmat.Matrix
}

// reshape makes m a matrix of zeros, reusing its memory.
func reshape(m *cmat.Matrix, rows, cols int) cmat.Matrix {
	*m = cmat.Matrix{Rows: rows, Cols: cols, Data: resize(m.Data, rows*cols)}
	clear(m.Data)
	return *m
}

// reset makes room for the given groups, in a white space of the given rank.
func (d *departures) reset(groups, rank int) { reshape(&d.Matrix, groups, rank*(rank+1)/2+1) }

// measure takes a covariance for each group, under the whitening V.
func (d *departures) measure(groups series, V cmat.Matrix) {
	q, rank := groups.channels, V.Rows
	d.reset(groups.len(), rank)
	reshape(&d.halves, d.Rows*q, rank).AddMul(cmat.Matrix{Rows: d.Rows * q, Cols: q, Data: groups.covariances.Data}, V.H())
	whitened := reshape(&d.whitened, d.Rows*rank, rank)
	for g := range d.Rows {
		whitened.Slice(g*rank, (g+1)*rank).AddMul(V, d.halves.Slice(g*q, (g+1)*q))
	}
	for g := range d.Rows {
		d.set(g, whitened.Slice(g*rank, (g+1)*rank))
	}
}

func (d *departures) set(group int, whitened cmat.Matrix) {
	row, e := d.Row(group), 0
	var trace complex128
	for i := range whitened.Rows {
		upper := whitened.Row(i)[i:]
		for j, v := range upper {
			row[e+j] = v
		}
		row[e]--
		trace, e = trace+row[e], e+len(upper)
	}
	row[e] = trace
}

// jitter returns each entry's variance, from its first differences, which a step or a drift hardly raises. Many groups
// are judged by their calmer half. A constant envelope has next to no jitter, which would make any ripple a change, so
// the least is half that of noise over the given frames a group.
func (d *departures) jitter(frames int) []float64 {
	over := func(from, to int) []float64 {
		variances := make([]float64, d.Cols)
		for g := from + 1; g < to; g++ {
			before := d.Row(g - 1)[:len(variances)]
			for e, v := range d.Row(g)[:len(variances)] {
				variances[e] += cmat.Power(v - before[e])
			}
		}
		for e, sum := range variances {
			variances[e] = max(sum/float64(2*(to-from-1)), 0.5/float64(frames))
		}
		return variances
	}
	if d.Rows < 32 {
		return over(0, d.Rows)
	}
	variances := over(0, d.Rows/2)
	for e, late := range over(d.Rows/2, d.Rows) {
		variances[e] = min(variances[e], late)
	}
	return variances
}

// excursion is how far the entries summed over the groups from up to to lie from zero, in variances of one group.
type excursion struct {
	from, to     int
	total, trace float64 // of all entries together, and of the trace
}

// accumulate prepares for excursions, given each entry's variance.
func (d *departures) accumulate(variances []float64) {
	width := 2 * d.Cols
	sums, scales := cmat.Parts(reshape(&d.sums, d.Rows+1, d.Cols).Data), resize(d.scales, width)
	for e, v := range variances {
		scales[2*e], scales[2*e+1] = 1/math.Sqrt(v), 1/math.Sqrt(v)
	}
	d.scales = scales
	for g := range d.Rows {
		before, after := sums[g*width:][:width], sums[(g+1)*width:][:width]
		for e, v := range cmat.Parts(d.Row(g))[:width] {
			after[e] = before[e] + scales[e]*v
		}
	}
}

// excursions yields those of every interval that begins at the first group or ends at the last, and of overlapping
// intervals of 1, 2, 4... groups in between.
func (d *departures) excursions(yield func(excursion) bool) {
	sums, width := cmat.Parts(d.sums.Data), 2*d.Cols
	over := func(from, to int) excursion {
		before, after := sums[from*width:][:width], sums[to*width:][:width]
		return excursion{from, to, vec.SquaredDistance(before, after), square(after[width-2] - before[width-2])}
	}
	for to := 1; to <= d.Rows; to++ {
		if !yield(over(0, to)) {
			return
		}
	}
	for size := 1; size < d.Rows; size *= 2 {
		for to := d.Rows; to > size; to -= max(size/2, 1) {
			if !yield(over(to-size, to)) {
				return
			}
		}
	}
}

// passes reports whether any one entry of the last excursions lies beyond a level over x.
func (d *departures) passes(x excursion, level float64) bool {
	if x.total <= level {
		return false
	}
	before := d.sums.Row(x.from)
	for e, after := range d.sums.Row(x.to) {
		if cmat.Power(after-before[e]) > level {
			return true
		}
	}
	return false
}
