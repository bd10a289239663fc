package channelize

import (
	"math"
	"slices"
)

// What makes two peaks one station's.
const (
	closest    = 4e3   // Hz; nearer peaks always are
	audioReach = 10e3  // Hz from a carrier to its furthest sideband
	widestKey  = 250e3 // Hz between the tones of FSK
	faint      = 15    // a station's level to that of its spurs, at least
	filled     = 100   // a tone's level to that between it and the next, at most, when keying is fast
	takesTurns = -0.5  // the correlation of two tones' envelopes
	keepsTime  = 0.6   // and of a spur's with its cause
)

// adopt gives a peak to a stronger station that accounts for it, and reports whether there is one.
func (c *census) adopt(peak station, apart func(a, b float64) bool) bool {
	for i := range c.found {
		s := &c.found[i]
		if apart(s.centre, peak.centre) {
			continue
		}
		if c.isSideband(peak, s) || c.isSidelobe(peak, s) {
			if peak.level > s.level/3 {
				s.absorb(peak)
			} else if peak.level > skirtDepth*s.level {
				s.skirts = s.skirts.join(peak.skirts)
			}
			c.blame(peak, s)
			return true
		}
	}
	const suspects = 3 // the strongest stations
	for i := range min(len(c.found), suspects) {
		s := &c.found[i]
		if peak.level < s.level/faint && !apart(s.centre, peak.centre) &&
			(c.wasBlamed(peak, s) || c.isSplatter(peak, s) || c.isSpur(peak, s)) {
			c.blame(peak, s)
			return true
		}
	}
	return false
}

// absorb makes a peak part of the station's core.
func (s *station) absorb(peak station) {
	s.core, s.skirts = s.core.join(peak.core), s.skirts.join(peak.skirts)
	if peak.level > s.level {
		s.top, s.level = peak.top, peak.level
	}
	s.centre, s.current, s.joined = s.core.centre(), s.current || peak.current, true
}

// blame is the last finding that a cell's power was a stronger station's doing.
type blame struct {
	survey       int
	level, cause float64 // the peak's level, and the station's frequency
}

func (c *census) blame(peak station, s *station) {
	for i := max(peak.top-2, c.cell(peak.core.low)); i < min(peak.top+3, c.cell(peak.core.high)); i++ {
		c.blames[i&(len(c.blames)-1)] = blame{c.onsets.surveys, peak.level, s.centre}
	}
}

// wasBlamed reports whether a peak was lately put down to a station, and has not grown much since.
func (c *census) wasBlamed(peak station, s *station) bool {
	const lately = 8 // surveys
	b := c.blames[peak.top]
	return c.onsets.surveys-b.survey <= lately && peak.level < 4*b.level && b.cause > s.skirts.low && b.cause < s.skirts.high
}

// isSideband reports whether a peak is a station's sideband: within it, or near, weaker, and mirrored on the other side.
func (c *census) isSideband(peak station, s *station) bool {
	distance := math.Abs(peak.centre - s.centre)
	within := max(closest*c.hertz, s.core.width()/2)
	if s.joined {
		within = closest*c.hertz + s.core.width()/2
	}
	if distance < within {
		return true
	}
	return distance < audioReach*c.hertz && peak.level < s.level/3 && c.isMirrored(peak, s)
}

// isMirrored reports whether the level on the other side of a station is much like a peak's.
func (c *census) isMirrored(peak station, s *station) bool {
	mirror := c.cell(2*s.centre - c.frequency(float64(peak.top)+0.5))
	ratio := c.highest(mirror-2, mirror+2) / peak.level
	return ratio > 0.4 && ratio < 4
}

// isSidelobe reports whether a peak is one of the row of lobes that keying puts beside a station. They fall as the
// square of distance, follow closely on each other, and are mirrored or have more beyond them.
func (c *census) isSidelobe(peak station, s *station) bool {
	falloff := s.core.width() / math.Abs(peak.centre-s.centre)
	if peak.level > s.level*min(falloff*falloff, 0.1) {
		return false
	}
	low, high := c.cell(peak.skirts.low), c.cell(peak.skirts.high)
	lobe := c.cell(peak.core.high) - c.cell(peak.core.low)
	inner, outer := c.highest(low-lobe, low), c.highest(high, high+lobe)
	if peak.centre < s.centre {
		inner, outer = outer, inner
	}
	if inner < peak.level/2 {
		return false
	}
	return c.isMirrored(peak, s) || outer > peak.level/4 && outer < 2*peak.level
}

// highest returns the highest level in the cells from one up to another.
func (c *census) highest(from, to int) (level float64) {
	for i := from; i < to; i++ {
		level = max(level, c.at(i))
	}
	return level
}

// joinTones makes one peak of those, given in order of frequency, that a single carrier moves between.
func (c *census) joinTones(apart func(a, b float64) bool) {
	joined := c.peaks[:0]
	for i := 0; i < len(c.peaks); i++ {
		s := c.peaks[i]
		for j := c.nextTone(i, apart); j > i; j = c.nextTone(i, apart) {
			s.absorb(c.peaks[j])
			i = j
		}
		joined = append(joined, s)
	}
	c.peaks = joined
}

// nextTone returns the index of a peak's next higher tone, with only minor peaks between them, or else its own.
func (c *census) nextTone(i int, apart func(a, b float64) bool) int {
	const minor, unequal = 4, 10
	a, highest := c.peaks[i], 0.0
	for j := i + 1; j < len(c.peaks) && minor*highest < a.level; j++ {
		b := c.peaks[j]
		if b.centre-a.centre > widestKey*c.hertz {
			break
		}
		if minor*highest < b.level && max(a.level, b.level) < unequal*min(a.level, b.level) &&
			!apart(a.centre, b.centre) && c.areTones(a, b) {
			return j
		}
		highest = max(highest, b.level)
	}
	return i
}

// areTones reports whether one carrier moves between two peaks, as in FSK and FM. Moving slowly, it is at one whenever
// it is not at the other; moving fast, it fills the space between them for as long as it lasts.
func (c *census) areTones(a, b station) bool {
	quick, overall := c.correlation(a.centre, b.centre, math.Abs(b.centre-a.centre))
	if quick < takesTurns {
		return true
	}
	// The splatter of a stronger station comes and goes together too.
	reach := widestKey * c.hertz / 2
	return overall > keepsTime && c.isFilled(a, b) &&
		c.highest(c.cell(a.centre-reach), c.cell(b.centre+reach)) < faint*max(a.level, b.level)
}

// isFilled reports whether the level stays well up all the way from one peak to another.
func (c *census) isFilled(a, b station) bool {
	least := max(min(a.level, b.level)/filled, prominence*c.floor[a.top])
	return slices.Min(c.level[min(a.top, b.top):max(a.top, b.top)+1]) > least
}

// isSplatter reports whether a peak came up together with much of the band between it and a station, and
// that is still up.
func (c *census) isSplatter(peak station, s *station) bool {
	from, to, raised := min(peak.top, s.top), max(peak.top, s.top), 0
	for i := from; i < to; i++ {
		if c.onsets.together(i, peak.top) && c.level[i] > vacant*c.onsets.cells[i].before {
			raised++
		}
	}
	return 3*raised > to-from
}

// isSpur reports whether a peak is a copy of a station, such as its image or a harmonic.
func (c *census) isSpur(peak station, s *station) bool {
	quick, _ := c.correlation(peak.centre, s.centre, closest*c.hertz)
	return quick > keepsTime
}
