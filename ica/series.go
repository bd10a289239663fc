package ica

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// grain is the number of frames under one covariance, and so the precision of a cut.
const grain = 128

// series is the antennas' covariance over each grain of a stretch.
type series struct {
	from        int64
	channels    int
	covariances cmat.Matrix // a row a grain
	y           dsp.Tile
	pair        Pair
}

func (s series) len() int { return s.covariances.Rows }

// frame returns where grain k begins.
func (s series) frame(k int) int64 { return s.from + int64(k)*grain }

func (s series) slice(from, to int) series {
	return series{from: s.frame(from), channels: s.channels, covariances: s.covariances.Slice(from, to)}
}

// mean returns the covariance over the grains from up to to.
func (s series) mean(from, to int) cmat.Matrix {
	m := cmat.New(s.channels, s.channels)
	for k := from; k < to; k++ {
		floats.Add(cmat.Parts(m.Data), cmat.Parts(s.covariances.Row(k)))
	}
	floats.Scale(1/float64(max(to-from, 1)), cmat.Parts(m.Data))
	return m
}

// weigh returns tr(M·C) for each grain's covariance C, with M Hermitian.
func (s series) weigh(M cmat.Matrix) []float64 {
	traces := make([]float64, s.len())
	for k := range traces {
		traces[k] = floats.Dot(cmat.Parts(M.Data), cmat.Parts(s.covariances.Row(k)))
	}
	return traces
}

// at views the covariance over grain k.
func (s series) at(k int) cmat.Matrix {
	return cmat.Matrix{Rows: s.channels, Cols: s.channels, Data: s.covariances.Row(k)}
}

// cover moves the series on to the whole grains of span, measuring only those that it lacks.
func (s *series) cover(span stretch, q int, r *reader) {
	const batch = notchLength / grain // grains converted at a time
	old := *s
	s.from, s.channels = span.from, q
	s.covariances = cmat.Matrix{Rows: span.len() / grain, Cols: q * q, Data: old.covariances.Data}
	s.covariances.Data = slices.Grow(s.covariances.Data[:0], s.len()*q*q)[:s.len()*q*q]
	have := 0
	if skip := int(span.from-old.from) / grain; skip >= 0 && skip < old.len() && old.frame(skip) == span.from {
		have = copy(s.covariances.Data, old.covariances.Slice(skip, old.len()).Data) / (q * q)
	}
	for ; have < s.len(); have += batch {
		c := stretch{s.frame(have), s.frame(min(have+batch, s.len()))}.whole()
		y := r.read(&s.y, c)
		if r.turn.notched {
			r.turn.apply(y, c)
		}
		s.pair.halve(y.Len()/grain, 1, q*q*y.Len(), func(_, from, to int) {
			for k := from; k < to; k++ {
				covarianceIn(s.at(have+k), y.Slice(k*grain, (k+1)*grain))
			}
		})
	}
}
