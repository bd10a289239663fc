package ica

import (
	"cmp"
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// setting is the weights for a piece of the stream.
type setting struct {
	fresh    stretch     // the piece, less what has had weights before
	length   int         // of the whole piece
	hold     stretch     // the weights are reached at its start, and leave at its end
	rows     cmat.Matrix // for each lane its weights, then its offset; empty if they stay as they were
	R        cmat.Matrix // the antennas' covariance
	loudest  float64     // the most power on an antenna, its mean included
	stations []Station
	drifted  bool // from the setting before: it is a fit of its own, with no jump between
}

// follows reports whether s carries the same stations as the setting before, and has only drifted from it.
func (s setting) follows(before setting) bool {
	return s.drifted && slices.EqualFunc(s.stations, before.stations, func(a, b Station) bool { return a.ID == b.ID && a.Lane == b.Lane })
}

// towards returns the most frames over which the weights may move on to the next setting. The covariance can take a
// station's quiet lead-in or tail for a drift, but the fits show it. And a piece much longer than its neighbour has stood
// still.
func (s setting) towards(next setting) stretch {
	at, brief := next.fresh.from, max(s.length, next.length) < shortestPace // as when a deep fade hides a station
	if !next.follows(s) && !brief {
		return cut{at: at, louder: cmp.Compare(next.loudness(), s.loudness())}.ramp()
	}
	return stretch{at - 3*int64(next.length), at + 3*int64(s.length)}
}

// loudness returns the sum of the stations' powers.
func (s setting) loudness() (sum float64) {
	for _, station := range s.stations {
		sum += math.Pow(10, station.Level/10)
	}
	return sum
}

// absurd returns the input from which a value is damage: 100 dB over the loudest antenna.
func (s setting) absurd() float64 {
	if s.loudest < silence {
		return dsp.Absurd
	}
	return min(1e5*math.Sqrt(s.loudest), dsp.Absurd)
}

// schedule is the weights that are decided and not yet handed out: straight lines from knot to knot.
type schedule struct {
	ofWords bool // the frames are CI16, and this processor is quicker at that than at floats
	ramps   []ramp
	end     int64 // the last knot's frame

	last   setting
	recent []setting   // as fitted, for smoothing those to come
	rows   cmat.Matrix // at the last knot
	base   *affine     // the same, ready to apply
	absurd float64
}

// extend adds the settings of consecutive pieces.
func (s *schedule) extend(settings []setting) {
	for len(settings) > 0 {
		if settings[0].rows.Rows == 0 {
			s.add(settings[0], cmat.Matrix{})
			s.recent, settings = s.recent[:0], settings[1:]
			continue
		}
		if len(s.recent) == 0 || !settings[0].follows(s.recent[len(s.recent)-1]) {
			s.recent = s.recent[:0]
		}
		n := 1
		for n < len(settings) && settings[n].follows(settings[n-1]) {
			n++
		}
		past := len(s.recent)
		s.recent = append(s.recent, settings[:n]...)
		for k, rows := range smooth(s.recent)[past:] {
			s.add(settings[k], rows)
		}
		s.recent = slices.Delete(s.recent, 0, max(len(s.recent)-reaches[len(reaches)-1], 0))
		settings = settings[n:]
	}
}

func (s *schedule) add(next setting, rows cmat.Matrix) {
	if s.base != nil && rows.Rows > 0 {
		next.hold.from = s.linger(next)
	}
	if s.last = next; rows.Rows > 0 {
		base, change := newAffine(rows), (*affine)(nil)
		if s.ofWords && len(s.recent) == 1 { // under a drift the weights never stand still
			base.roundToWords(next, rows)
		}
		if s.base == nil {
			s.base = base
		} else {
			change = newAffine(rows.Plus(-1, s.rows))
		}
		s.absurd = max(s.absurd, next.absurd())
		s.rampTo(next.hold.from, change, next.stations)
		s.rows, s.base, s.absurd = rows, base, next.absurd()
	}
	s.rampTo(next.hold.to, nil, next.stations)
}

// linger keeps the weights until they should leave for the next setting, and returns where they should reach it.
func (s *schedule) linger(next setting) int64 {
	over := s.last.towards(next)
	s.rampTo(min(over.from, next.hold.from-grain/2), nil, s.last.stations)
	if next.drifted {
		next.hold.from = min(over.to, next.hold.from)
	}
	return max(next.hold.from, s.end+grain/4)
}

func (s *schedule) rampTo(frame int64, change *affine, stations []Station) {
	if frame > s.end {
		s.ramps = append(s.ramps, ramp{stretch: stretch{s.end, frame}, base: s.base, change: change, stations: stations, absurd: s.absurd})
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
