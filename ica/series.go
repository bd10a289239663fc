package ica

import (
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
	pair        Pair
}

func (s series) len() int { return s.covariances.Rows }

// frame returns where grain k begins.
func (s series) frame(k int) int64 { return s.from + int64(k)*grain }

// grainAt returns the grain that begins at a frame.
func (s series) grainAt(frame int64) int { return int(frame-s.from) / grain }

func (s series) slice(from, to int) series {
	return series{from: s.frame(from), channels: s.channels, covariances: s.covariances.Slice(from, to), pair: s.pair}
}

// mean returns the covariance over the grains from up to to.
func (s series) mean(from, to int) cmat.Matrix {
	return s.meanIn(cmat.New(s.channels, s.channels), from, to)
}

// meanIn is mean, in a matrix of zeros.
func (s series) meanIn(m cmat.Matrix, from, to int) cmat.Matrix {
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

// surveyor measures a series, in halves.
type surveyor struct {
	series
	halves [2]struct {
		reader
		y dsp.Tile
	}
}

// cover moves the series on to the whole grains of span, measuring only those that it lacks.
func (s *surveyor) cover(span stretch, q int, t turn) {
	const batch = notchLength / grain // grains converted at a time
	old, size := s.series, span.len()/grain*q*q
	s.from, s.channels = span.from, q
	s.covariances = cmat.Matrix{Rows: span.len() / grain, Cols: q * q, Data: old.covariances.Data}
	if cap(s.covariances.Data) < size {
		s.covariances.Data = make([]complex128, size, size+hindsight/grain*q*q)
	}
	s.covariances.Data = s.covariances.Data[:size]
	have := 0
	if skip := old.grainAt(span.from); skip >= 0 && skip < old.len() && old.frame(skip) == span.from {
		have = copy(s.covariances.Data, old.covariances.Slice(skip, old.len()).Data) / (q * q)
	}
	s.pair.halve(s.len()-have, batch, (q+gatherCost)*q*grain*(s.len()-have), func(part, from, to int) {
		half := &s.halves[part]
		for first := have + from; first < have+to; first += batch {
			c := stretch{s.frame(first), s.frame(min(first+batch, s.len()))}.whole()
			y := half.read(&half.y, c)
			if t.notched {
				half.tune(t, y, c)
			}
			for k := range y.Len() / grain {
				covarianceIn(s.at(first+k), y.Slice(k*grain, (k+1)*grain))
			}
		}
	})
}
