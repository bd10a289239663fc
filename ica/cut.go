package ica

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	shortestPiece = 6  // grains
	mostGroups    = 64 // in one test for change
)

// cut is a frame at which the channel has changed.
type cut struct {
	at     int64
	abrupt bool // a jump, rather than a drift that has grown large enough to see
	louder int  // +1 if a jump brings more power, as when a station comes, and −1 if less
}

// ramp returns the frames over which the weights change at a jump. The louder side's weights serve the other too, so
// they take the grain beside the cut, where the first or last samples of a station may lie.
func (c cut) ramp() stretch {
	middle := c.at - int64(c.louder)*(grain+grain/4)
	return stretch{middle - grain/4, middle + grain/4}
}

// cuts returns where the series changes, in order.
func (s series) cuts() []cut {
	j := joints{s, map[[3]int]joint{}}
	edges := slices.Concat([]int{0}, s.bisect(0, s.len()), []int{s.len()})
	edges = s.joinSwings(j.joinAlike(j.sharpen(edges)))
	cuts := make([]cut, len(edges)-2)
	for k := range cuts {
		cuts[k] = s.slice(edges[k], edges[k+2]).classify(edges[k+1]-edges[k], j.between(edges, k+1))
	}
	return cuts
}

// bisect returns the grains between from and to at which s changes, by binary segmentation.
func (s series) bisect(from, to int) []int {
	const worthSharing = 64 // grains on either side
	if to-from < 2*shortestPiece {
		return nil
	}
	// The grain beside a cut may hold some of both sides, which is not another change.
	k, found := s.slice(from+1, to-1).change()
	if !found {
		return nil
	}
	k = min(max(from+1+k, from+shortestPiece), to-shortestPiece)
	var early, late []int
	if min(k-from, to-k) > worthSharing {
		s.pair.both(func() { early = s.bisect(from, k) }, func() { late = s.bisect(k, to) })
	} else {
		early, late = s.bisect(from, k), s.bisect(k, to)
	}
	return slices.Concat(early, []int{k}, late)
}

// tester is the memory of one test for change.
type tester struct {
	departures
	means cmat.Matrix
}

var testers = sync.Pool{New: func() any { return new(tester) }}

// change returns the grain at which s changes most clearly, if it does.
func (s series) change() (at int, found bool) {
	groups := s.len() / ((s.len() + mostGroups - 1) / mostGroups)
	edge := func(group int) int { return group * s.len() / groups }
	t, _ := testers.Get().(*tester)
	defer testers.Put(t)
	means := s
	if groups < s.len() {
		means.covariances = reshape(&t.means, groups, s.covariances.Cols)
		for g := range groups {
			s.meanIn(means.at(g), edge(g), edge(g+1))
		}
	}
	over := func(from, to int) cmat.Matrix { // groups
		m := cmat.New(s.channels, s.channels)
		for g := from; g < to; g++ {
			floats.AddScaled(cmat.Parts(m.Data), float64(edge(g+1)-edge(g))/float64(edge(to)-edge(from)), cmat.Parts(means.covariances.Row(g)))
		}
		return m
	}
	V := whitening(over(0, groups))
	t.measure(means, V)
	t.accumulate(t.jitter(edge(1) * grain))

	var best excursion
	trace := 0.0
	for x := range t.excursions {
		if size := x.to - x.from; size < groups {
			scale := float64(groups) / float64(size*(groups-size))
			if found = found || t.passes(x, changed/scale); scale*x.trace > trace {
				trace = scale * x.trace
			}
			if x.total *= scale; x.total > best.total {
				best = x
			}
		}
	}
	// Two carriers beat: briefly, and with the whitened power steady.
	beat := groups >= mostGroups/2 && abs(2*(best.to-best.from)-groups) > groups/2 && trace < changed
	if !found || beat {
		return finerChange(s.weigh(V.H().Mul(V)), edge(1))
	}
	// Of the interval's two ends, cut at the one nearer the middle.
	g, first, last := best.from, 0, best.to
	if abs(2*best.to-groups) < abs(2*best.from-groups) {
		g, first, last = best.to, best.from, groups
	}
	if groups == s.len() {
		return g, true
	}
	return edge(g-1) + s.slice(edge(g-1), edge(g+1)).crossing(over(first, g), over(g, last)), true
}

// crossing returns the grain at which s likeliest passes from the covariance before to the covariance after.
func (s series) crossing(before, after cmat.Matrix) int {
	// Whitened by both together, they are diagonal on the same axes, and share each axis's power.
	V := whitening(before.Plus(1, after))
	shares, axes := cmat.Eigen(V.Sandwich(before))
	axes = axes.Mul(V)
	scaled, offset := axes.Clone(), 0.0
	for k, share := range shares {
		share = min(max(share, 1e-6), 1-1e-6)
		cmat.Scale(scaled.Row(k), complex(1/(1-share)-1/share, 0))
		offset += math.Log((1 - share) / share)
	}
	at, sum, most := 0, 0.0, 0.0
	for k, trace := range s.weigh(axes.H().Mul(scaled)) {
		if sum += trace + offset; sum > most { // the log of how much likelier the grains so far are under before
			at, most = k+1, sum
		}
	}
	return at
}

// classify describes the cut at grain k, between the two pieces that make up s.
func (s series) classify(k int, j joint) cut {
	const chance = 36 // three standard errors, squared, of an entry over frames of which four count as one
	V, step := j.V, j.step

	// A jump is whole across the cut itself; of a drift, only a third is.
	early, late := k/3, (s.len()-k)/3
	across := V.Sandwich(s.mean(k, k+late).Plus(-1, s.mean(k-early, k)))
	size := cmat.Energy(step.Data) + silence
	part := real(cmat.Dot(across.Data, step.Data)) / size
	c := cut{at: s.frame(k), abrupt: part > 0.7 && square(part-1.0/3)*size > chance*(1/float64(early)+1/float64(late))/grain}

	rise := 0.0
	for i := range step.Rows {
		rise += real(step.At(i, i))
	}
	if math.Abs(rise) > 0.5 {
		c.louder = int(math.Copysign(1, rise))
	}
	return c
}

func abs(n int) int { return max(n, -n) }

func square(x float64) float64 { return x * x }
