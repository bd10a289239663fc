package ica

import (
	"iter"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// A change of channel shows in the covariance. The test for it whitens the covariances of successive groups of frames
// by their mean, and looks for an interval of groups over which some entry stands out from its own jitter. Colour and
// keying raise the jitter along with the swings, so they set their own scale.

// changed is the t² at which an interval is a change: about one chance in 10⁸ for each of thousands of tests.
const changed = 50

// departures has a row for each group: the upper triangle of its whitened covariance less the identity, and last the
// trace of that.
type departures struct{ cmat.Matrix }

func newDepartures(groups, rank int) departures {
	return departures{cmat.New(groups, rank*(rank+1)/2+1)}
}

// whitenedDepartures returns those of a covariance for each group, under the whitening V.
func whitenedDepartures(groups series, V cmat.Matrix) departures {
	d, q := newDepartures(groups.len(), V.Rows), groups.channels
	halves := cmat.Matrix{Rows: groups.len() * q, Cols: q, Data: groups.covariances.Data}.MulH(V)
	whitened := cmat.New(V.Rows, V.Rows)
	for g := range d.Rows {
		clear(whitened.Data)
		whitened.AddMul(V, halves.Slice(g*q, (g+1)*q))
		d.set(g, whitened)
	}
	return d
}

func (d departures) set(group int, whitened cmat.Matrix) {
	row := d.Row(group)[:0]
	var trace complex128
	for i := range whitened.Rows {
		trace += whitened.At(i, i) - 1
		row = append(append(row, whitened.At(i, i)-1), whitened.Row(i)[i+1:]...)
	}
	d.Set(group, len(row), trace)
}

// jitter returns each entry's variance, from its first differences, which a step or a drift hardly raises. Many groups
// are judged by their calmer half. A constant envelope has next to no jitter, which would make any ripple a change, so
// the least is half that of noise over the given frames a group.
func (d departures) jitter(frames int) []float64 {
	halves := [][2]int{{0, d.Rows}}
	if d.Rows >= 32 {
		halves = [][2]int{{0, d.Rows / 2}, {d.Rows / 2, d.Rows}}
	}
	variances := make([]float64, d.Cols)
	for e := range variances {
		for k, half := range halves {
			sum := 0.0
			for g := half[0] + 1; g < half[1]; g++ {
				sum += cmat.Power(d.At(g, e) - d.At(g-1, e))
			}
			if v := sum / float64(2*(half[1]-half[0]-1)); k == 0 || v < variances[e] {
				variances[e] = v
			}
		}
		variances[e] = max(variances[e], 0.5/float64(frames))
	}
	return variances
}

// excursion is how far the entries summed over the groups from up to to lie from zero, in variances of one group.
type excursion struct {
	from, to            int
	worst, total, trace float64 // of any entry, of all together, and of the trace
}

// excursions yields those of every interval that begins at the first group or ends at the last, and of overlapping
// intervals of 1, 2, 4... groups in between.
func (d departures) excursions(variances []float64) iter.Seq[excursion] {
	sums, weights := cmat.New(d.Rows+1, d.Cols), make([]float64, d.Cols)
	for g := range d.Rows {
		copy(sums.Row(g+1), sums.Row(g))
		cmat.AddScaled(sums.Row(g+1), 1, d.Row(g))
	}
	for e, v := range variances {
		weights[e] = 1 / v
	}
	over := func(from, to int) excursion {
		x, before, after := excursion{from: from, to: to}, sums.Row(from), sums.Row(to)
		for e, weight := range weights {
			x.trace = weight * cmat.Power(after[e]-before[e])
			x.total += x.trace
			if x.trace > x.worst {
				x.worst = x.trace
			}
		}
		return x
	}
	return func(yield func(excursion) bool) {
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
}
