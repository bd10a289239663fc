package ica

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// joint is where two pieces meet: their covariances, and the step between them under the V that whitens both.
type joint struct{ before, after, V, step cmat.Matrix }

// joints measures those of a series, each once.
type joints struct {
	series
	known map[[3]int]joint // by the edges of both pieces
}

// between returns the joint at edge k.
func (s joints) between(edges []int, k int) joint {
	key := [3]int(edges[k-1:])
	j, ok := s.known[key]
	if !ok {
		j.before, j.after = s.mean(key[0], key[1]), s.mean(key[1], key[2])
		j.V = whitening(j.before.Plus(1, j.after).Times(0.5))
		j.step = j.V.Sandwich(j.after.Plus(-1, j.before))
		s.known[key] = j
	}
	return j
}

// sharpen moves the edges at large changes to where the pieces on either side likeliest meet, which bisection could not
// know. A piece that this all but empties goes.
func (s joints) sharpen(edges []int) []int {
	const large = 1 // squared, of a whitened step
	for k := 1; k+1 < len(edges); k++ {
		pair, j := s.slice(edges[k-1], edges[k+1]), s.between(edges, k)
		if cmat.Energy(j.step.Data) < large {
			continue
		}
		at := pair.crossing(j.before, j.after)
		if short := shortestPiece / 2; at < short && k > 1 || pair.len()-at < short && k+2 < len(edges) {
			edges, k = slices.Delete(edges, k, k+1), k-1
		} else {
			edges[k] = edges[k-1] + min(max(at, short), pair.len()-short)
		}
	}
	return edges
}

// joinAlike drops the edges between pieces that differ no more than by chance. Bisection leaves one where it first cut
// among many changes.
func (s joints) joinAlike(edges []int) []int {
	for k := 1; k+1 < len(edges); {
		before, after, j := edges[k]-edges[k-1], edges[k+1]-edges[k], s.between(edges, k)
		if chance := float64(2*len(j.step.Data)+16) * (1/float64(before) + 1/float64(after)) / grain; cmat.Energy(j.step.Data) < chance {
			edges = slices.Delete(edges, k, k+1)
		} else {
			k++
		}
	}
	return edges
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
			if abs(i-edges[k]) > 1 && abs(i-edges[k+1]) > 1 { // its own two edges make a burst, not keying
				swing += square(powers[i]-powers[i-1]) / float64(to-from-1)
			}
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
