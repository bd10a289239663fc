package ica

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// schedule is the weights that are decided and not yet handed out: straight lines from knot to knot.
type schedule struct {
	ramps []ramp
	end   int64       // the last knot's frame
	rows  cmat.Matrix // its weights and offsets
	base  *affine     // the same, ready to apply
}

// moveTo takes the weights to rows by the given frame, or at once if that has passed.
func (s *schedule) moveTo(frame int64, rows cmat.Matrix, stations []Station) {
	next, change := newAffine(rows), (*affine)(nil)
	if s.base == nil {
		s.base = next
	} else {
		change = newAffine(rows.Plus(-1, s.rows))
	}
	s.add(frame, change, stations)
	s.rows, s.base = rows, next
}

// holdTo keeps the weights as they are up to the given frame.
func (s *schedule) holdTo(frame int64, stations []Station) { s.add(frame, nil, stations) }

func (s *schedule) add(frame int64, change *affine, stations []Station) {
	if frame > s.end {
		s.ramps = append(s.ramps, ramp{stretch{s.end, frame}, s.base, change, stations, dsp.Absurd})
		s.end = frame
	}
}

// take sets w to the weights of a block, which is the oldest that has not had them.
func (s *schedule) take(w *Weights, b held) {
	w.block, w.ramps, w.Spans = b.stretch, w.ramps[:0], w.Spans[:0]
	spent := 0
	for _, r := range s.ramps {
		if r.from >= b.to {
			break
		}
		if r.to <= b.to {
			spent++
		}
		w.ramps = append(w.ramps, r)
		w.Spans = append(w.Spans, Span{
			Start:    b.Start + max(r.from, b.from) - b.from,
			End:      b.Start + min(r.to, b.to) - b.from,
			Stations: r.stations,
		})
	}
	s.ramps = slices.Delete(s.ramps, 0, spent)
}
