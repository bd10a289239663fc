package ica

import (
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
		cmat.AddScaled(m.Data, complex(1/float64(to-from), 0), s.covariances.Row(k))
	}
	return m
}

// weigh returns tr(M·C) for each grain's covariance C, with M Hermitian.
func (s series) weigh(M cmat.Matrix) []float64 {
	traces := make([]float64, s.len())
	for k := range traces {
		traces[k] = real(cmat.Dot(M.Data, s.covariances.Row(k)))
	}
	return traces
}

// cover moves the series on to the whole grains of span, measuring only those that it lacks.
func (s *series) cover(span stretch, b *backlog, scratch *dsp.Tile) {
	const batch = 16 // grains converted at a time
	s.channels = b.layout.Channels
	size, data := s.channels*s.channels, s.covariances.Data
	kept := data[:0]
	if skip := int(span.from-s.from) / grain; span.from >= s.from && skip < s.len() {
		kept = data[:copy(data, data[skip*size:])]
	}
	s.from = span.from
	for have, want := len(kept)/size, span.len()/grain; have < want; have += batch {
		y := b.gather(scratch, stretch{s.frame(have), s.frame(min(have+batch, want))}.whole())
		for at := 0; at < y.Len(); at += grain {
			kept = append(kept, covariance(y.Slice(at, at+grain)).Data...)
		}
	}
	s.covariances = cmat.Matrix{Rows: len(kept) / size, Cols: size, Data: kept}
}
