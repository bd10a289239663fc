package ica

import (
	"cmp"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// match is a station of a new fit, and a lane that may have carried it.
type match struct {
	station, lane int
	score         float64
	same          bool // the lane's station is near enough to be this one
}

// recognize returns, for each of the carried stations, the lane that has or just had the most similar one, or −1, and
// whether it is near enough to be the same. The best matches go first.
func (l *lanes) recognize(heard hearing, carried []int) (placed []int, same []bool) {
	matches := l.matches(heard, carried)
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	placed, same = slices.Repeat([]int{-1}, len(carried)), make([]bool, len(carried))
	for _, m := range matches {
		if placed[m.station] < 0 && !slices.Contains(placed, m.lane) {
			placed[m.station], same[m.station] = m.lane, m.same
		}
	}
	return placed, same
}

func (l *lanes) matches(heard hearing, carried []int) []match {
	recent := indices(len(l.all), func(i int) bool {
		a := &l.all[i]
		return a.who != nil && a.who.lane == i && (a.on || heard.piece.from-a.heard <= mostToFit)
	})
	// What each lane may have now, under the present scales and under its own.
	known, own := cmat.New(len(l.all), heard.R.Rows), cmat.New(len(l.all), heard.R.Rows)
	for _, i := range recent {
		expected := l.all[i].who.expected(heard.piece)
		balanceIn(known.Row(i), expected, heard.scales)
		balanceIn(own.Row(i), expected, l.all[i].who.scales)
	}

	matches := make([]match, 0, len(carried)*len(recent))
	for k, row := range carried {
		h := balance(heard.steering.Row(row), heard.scales)
		V := heard.discerning(cmat.Energy(h))
		whiteH, whiteKnown := V.MulVec(h), known.Mul(V.T())
		for _, i := range recent {
			a := &l.all[i]
			plain, apart := cmat.Likeness(h, known.Row(i)), cmat.Likeness(whiteH, whiteKnown.Row(i))
			if a.on { // under its own scales, a station is alike across a step in one receiver's gain
				plain = max(plain, cmat.Likeness(h, own.Row(i)))
			}
			if a.who.hasBeen(h, heard.scales) {
				plain, apart = 1, max(apart, 0.95) // as after a receiver's slip is mended
			}
			score := plain + apart
			if near := max(plain, apart) > 0.5; a.on && near {
				matches = append(matches, match{k, i, score + 0.5, true})
			} else if a.on || near { // a lane whose station has just gone is better than opening another
				matches = append(matches, match{k, i, score, plain > 0.95})
			}
		}
	}
	return matches
}

// discerning returns a whitening of the balanced antennas, which tells a station of the given power from others of like
// direction. Its loading forgives a tenth of drift into the noise.
func (h hearing) discerning(power float64) cmat.Matrix {
	coherence := cmat.New(h.R.Rows, h.R.Cols)
	for i, scale := range h.scales {
		row := balanceIn(coherence.Row(i), h.R.Row(i), h.scales)
		cmat.Scale(row, complex(scale, 0))
		row[i] += complex(0.1*power, 0)
	}
	return cmat.InverseRoot(coherence, rankFloor)
}
