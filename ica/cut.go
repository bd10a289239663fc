package ica

import (
	"math"
	"slices"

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
	edges := s.joinSwings(append(s.bisect([]int{0}, 0, s.len()), s.len()))
	cuts := make([]cut, len(edges)-2)
	for k := range cuts {
		cuts[k] = s.slice(edges[k], edges[k+2]).classify(edges[k+1] - edges[k])
	}
	return cuts
}

// bisect appends the grains between from and to at which s changes, by binary segmentation.
func (s series) bisect(edges []int, from, to int) []int {
	if to-from < 2*shortestPiece {
		return edges
	}
	// The grain beside a cut may hold some of both sides, which is not another change.
	k, found := s.slice(from+1, to-1).change()
	if !found {
		return edges
	}
	k = min(max(from+1+k, from+shortestPiece), to-shortestPiece)
	return s.bisect(append(s.bisect(edges, from, k), k), k, to)
}

// change returns the grain at which s changes most clearly, if it does.
func (s series) change() (at int, found bool) {
	V := whitening(s.mean(0, s.len()))
	groups := s.len() / ((s.len() + mostGroups - 1) / mostGroups)
	edge := func(group int) int { return group * s.len() / groups }
	d := newDepartures(groups, V.Rows)
	for g := range groups {
		d.set(g, V.Sandwich(s.mean(edge(g), edge(g+1))))
	}

	var best excursion
	var worst, trace float64
	for x := range d.excursions(d.jitter(edge(1) * grain)) {
		if size := x.to - x.from; size < groups {
			scale := float64(groups) / float64(size*(groups-size))
			worst, trace = max(worst, scale*x.worst), max(trace, scale*x.trace)
			if x.total *= scale; x.total > best.total {
				best = x
			}
		}
	}
	// Two carriers beat: briefly, and with the whitened power steady.
	beat := groups >= mostGroups/2 && abs(2*(best.to-best.from)-groups) > groups/2 && trace < changed
	if worst < changed || beat {
		return s.len() / 2, wanders(s.weigh(V.H().Mul(V)), edge(1))
	}
	// Of the interval's two ends, cut at the one nearer the middle.
	g, first, last := best.from, 0, best.to
	if abs(2*best.to-groups) < abs(2*best.from-groups) {
		g, first, last = best.to, best.from, groups
	}
	before, after := s.mean(edge(first), edge(g)), s.mean(edge(g), edge(last))
	return edge(g-1) + s.slice(edge(g-1), edge(g+1)).crossing(before, after), true
}

// wanders reports whether the whitened powers of grains swing smoothly at some scale under the given one. Groups that
// long take fast fading for jitter. Keying swings too, but by a few large steps among many small ones.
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
func (s series) classify(k int) cut {
	const chance = 36 // three standard errors, squared, of an entry over frames of which four count as one
	before, after := s.mean(0, k), s.mean(k, s.len())
	V := whitening(before.Plus(1, after).Times(0.5))
	step := V.Sandwich(after.Plus(-1, before))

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

// joinSwings drops the edges round pieces that are too short for how much the power swings about them: one or two
// pulses of a keyed station are not independent samples. Such a piece joins its louder neighbour.
func (s series) joinSwings(edges []int) []int {
	const (
		grainsPerSwing = 100 // that a piece needs, for each unit of squared relative change from grain to grain
		longEnough     = 64
		around         = 32
	)
	if len(edges) == 2 {
		return edges
	}
	weights := s.mean(0, s.len())
	for i := range weights.Rows {
		power := real(weights.At(i, i))
		clear(weights.Row(i))
		weights.Set(i, i, complex(1/(power+silence), 0))
	}
	powers := s.weigh(weights)
	level := func(from, to int) (mean float64) {
		for _, p := range powers[from:to] {
			mean += p / float64(to-from)
		}
		return mean + math.SmallestNonzeroFloat32
	}
	lack := func(k int) float64 {
		from, to, swing := max(edges[k]-around, 0), min(edges[k+1]+around, len(powers)), 0.0
		for i := from + 1; i < to; i++ {
			swing += square(powers[i]-powers[i-1]) / float64(to-from-1)
		}
		return min(grainsPerSwing*swing/square(level(from, to)), longEnough) / float64(edges[k+1]-edges[k])
	}

	lacks := make([]float64, len(edges)-2) // the last piece may yet grow
	for k := range lacks {
		lacks[k] = lack(k)
	}
	for len(lacks) > 0 && slices.Max(lacks) > 1 {
		k := slices.Index(lacks, slices.Max(lacks))
		if k > 0 && level(edges[k-1], edges[k]) > level(edges[k+1], edges[k+2]) {
			k--
		}
		edges, lacks = slices.Delete(edges, k+1, k+2), slices.Delete(lacks, k, k+1)
		if k < len(lacks) {
			lacks[k] = lack(k)
		}
	}
	return edges
}

func abs(n int) int { return max(n, -n) }

func square(x float64) float64 { return x * x }
