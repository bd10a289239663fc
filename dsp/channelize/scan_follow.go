package channelize

import (
	"math"
	"slices"
)

const (
	holdSeconds = 0.15             // that a channel stays open after its station has gone
	remembered  = 16 * MaxChannels // channels, beyond which the longest unheard is forgotten
	narrowest   = 12e3             // Hz that a channel passes if it has the room, so that a bare carrier may start to speak
	sameCarrier = 1.5e3            // Hz within which a station has come back
	newcomer    = 8                // times the level of a channel's station, from which a peak within it is another's
	headroom    = 1.25             // a channel's flat width to its station's, whose edges are lost in the noise
)

// track is a channel and what is known of its station.
type track struct {
	*Channel
	reach float64  // of the station's core from the centre
	level float64  // the station's, as lately heard
	heard int      // the last survey that found the station
	band  passband // zero unless open
}

func (t *track) isOpen() bool { return t.band.Width > 0 }

// following keeps the channels of the stations that surveys find.
type following struct {
	size        int
	hertz, edge float64 // cycles a frame
	hold        int     // surveys
	surveys     int
	tracks      []*track
	open        []*track
	opened      int // channels so far
	passed      int
}

func newFollowing(size int, hertz float64, hold int) *following {
	return &following{size: size, hertz: hertz, edge: edgeBins / float64(size), hold: hold}
}

// apart reports whether two frequencies are the centres of different open channels.
func (f *following) apart(a, b float64) bool {
	at := func(centre float64) int {
		return slices.IndexFunc(f.open, func(t *track) bool {
			return math.Abs(centre-t.Centre) < max(sameCarrier*f.hertz, t.reach/4)
		})
	}
	i, j := at(a), at(b)
	return i >= 0 && j >= 0 && i != j
}

// isLive reports whether a channel's station is on the air, or has only just paused.
func (f *following) isLive(t *track) bool { return f.surveys-t.heard <= 2 }

// holds reports whether a station's core passes through a channel.
func (f *following) holds(t *track, s station) bool {
	return t.Width == 1 || s.core.reach(t.Centre) <= (t.Width-f.edge)/2
}

// update follows the stations of a survey, the first of them if there are too many.
func (f *following) update(stations []station) {
	f.surveys++
	for _, s := range stations {
		t := f.serving(s)
		if t == nil && s.current {
			t = f.start(s)
		}
		if t == nil {
			continue
		}
		if t.heard = f.surveys; s.current {
			const shrink = 0.95 // a survey
			t.reach, t.level = max(s.core.reach(t.Centre), shrink*t.reach), max(s.level, shrink*t.level)
		}
	}
	for _, t := range f.open {
		if band := f.band(t); math.Abs(band.Width-t.band.Width) > f.edge/4 {
			t.band = band
		}
	}
}

// serving returns the nearest open channel that a station lies within, if any.
func (f *following) serving(s station) (nearest *track) {
	for _, t := range f.open {
		distance := math.Abs(s.centre - t.Centre)
		centred := distance < max(2*sameCarrier*f.hertz, s.core.width()/3)
		within := f.isLive(t) && distance < t.reach && s.level < newcomer*t.level
		if (centred || within) && f.holds(t, s) && (nearest == nil || distance < math.Abs(s.centre-nearest.Centre)) {
			nearest = t
		}
	}
	return nearest
}

// start opens a channel for a station, its old one if it has one. If there is no room, it returns that unopened.
func (f *following) start(s station) *track {
	width := min(max(2*headroom*s.skirts.reach(s.centre), narrowest*f.hertz)+2*f.edge, 1)
	i := slices.IndexFunc(f.tracks, func(t *track) bool {
		near := math.Abs(s.centre-t.Centre) < max(sameCarrier*f.hertz, s.core.width()/3)
		return !t.isOpen() && near && f.holds(t, s) && t.Width < 4*width
	})
	var t *track
	if i >= 0 {
		t = f.tracks[i]
	} else {
		t = f.remember(s.centre, width)
	}
	if len(f.open) == MaxChannels {
		if i < 0 {
			f.passed++
		}
		return t
	}
	if t.ID == 0 {
		f.opened++
		t.ID = f.opened
	}
	t.reach, t.level, t.band = 0, 0, passband{t.Centre, t.Width, f.edge}
	f.open = append(f.open, t)
	return t
}

// remember returns a new channel, as yet without an ID.
func (f *following) remember(centre, width float64) *track {
	if len(f.tracks) == remembered {
		oldest := slices.MinFunc(f.tracks, func(a, b *track) int { return a.heard - b.heard })
		f.tracks = slices.DeleteFunc(f.tracks, func(t *track) bool { return t == oldest })
	}
	decimation := min(1<<int(math.Log2(1/width)), f.size/8)
	t := &track{Channel: &Channel{Centre: centre, Width: width, Decimation: decimation}}
	f.tracks = append(f.tracks, t)
	return t
}

// band returns as much of a channel as its neighbours leave it: the gap between two cores is shared equally.
func (f *following) band(t *track) passband {
	half := t.Width / 2
	for _, other := range f.open {
		distance := math.Abs(other.Centre - t.Centre)
		if f.isLive(other) && distance > max(t.reach, other.reach, 2*sameCarrier*f.hertz) {
			half = min(half, (distance+t.reach-other.reach+f.edge)/2)
		}
	}
	return passband{t.Centre, 2 * max(half, f.edge), f.edge}
}

// pieces appends those of the open channels, and closes the ones that have long been silent, or all.
func (f *following) pieces(dst []Piece, last bool) []Piece {
	for _, t := range f.open {
		piece := Piece{Channel: t.Channel, Last: last || f.surveys-t.heard > f.hold, band: t.band}
		if dst = append(dst, piece); piece.Last {
			t.band = passband{}
		}
	}
	f.open = slices.DeleteFunc(f.open, func(t *track) bool { return !t.isOpen() })
	return dst
}
