package stream

import (
	"cmp"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/ica"
)

// seat is a full-band lane, taken by one lane of a channel.
type seat struct {
	track        *track
	narrow, wide int
	until        int64 // the end of its latest part
	busy         bool  // which had a station
}

// airing is a station on a full-band lane, over one part.
type airing struct {
	ica.Station
	start, end int64
}

// mixer puts the stations of a Scan back at their true frequency, on full-band lanes.
type mixer struct {
	combiner    *channelize.Combiner
	sinks       []Sink
	backgrounds dsp.Pool

	seats   []seat
	crowd   []int    // on each full-band lane, while one is being chosen
	airings []airing // not yet all written, in order of start
	next    int64    // the frame that the sinks get next
	spans   []ica.Span
	lane    dsp.Block
}

func newMixer(size, lanes int, sinks []Sink) *mixer {
	return &mixer{combiner: channelize.NewCombiner(size, lanes), sinks: sinks, crowd: make([]int, lanes)}
}

// add seats the lanes of a part that have a station, and sets its Seats. A channel in which none is told apart is still
// heard, on its first lane.
func (m *mixer) add(t *track, p *Part) {
	heard := func(lane int) bool {
		return lane == 0 && len(p.Stations) == 0 || slices.ContainsFunc(p.Stations, func(s ica.Station) bool { return s.Lane == lane })
	}
	m.seats = slices.DeleteFunc(m.seats, func(s seat) bool { return s.until < p.Start || s.track == t && !heard(s.narrow) })

	p.Seats = p.Seats[:0]
	for lane := range p.Lanes.Layout.Channels {
		if p.Seats = append(p.Seats, -1); !heard(lane) {
			continue
		}
		i := slices.IndexFunc(m.seats, func(s seat) bool { return s.track == t && s.narrow == lane })
		if i < 0 {
			t.seats[lane] = m.choose(t, t.seats[lane])
			i, m.seats = len(m.seats), append(m.seats, seat{track: t, narrow: lane, wide: t.seats[lane]})
		}
		m.seats[i].until, m.seats[i].busy, p.Seats[lane] = p.End, len(p.Stations) > 0, m.seats[i].wide

		size := p.Lanes.Len() * dsp.CF32.Size()
		m.lane.Start, m.lane.Layout = p.Lanes.Start, dsp.Layout{Format: dsp.CF32, Channels: 1}
		m.lane.Data = slices.Grow(m.lane.Data[:0], size)[:size]
		p.Lanes.Channel(m.lane.Data, lane)
		m.combiner.Add(p.Seats[lane], t.found, &m.lane)
	}
	for _, station := range p.Stations {
		station.Lane = p.Lane(station)
		m.airings = append(m.airings, airing{station, p.Start, p.End})
	}
}

// choose returns the least crowded full-band lane, which is the preferred one if that is among them. Two stations of one
// channel never share, for that would mix them again.
func (m *mixer) choose(t *track, preferred int) int {
	const pause, station, sibling = 1, 1 << 8, 1 << 24 // each counts for more than any number of the one before
	clear(m.crowd)
	for _, s := range m.seats {
		switch {
		case s.track == t:
			m.crowd[s.wide] += sibling
		case s.busy:
			m.crowd[s.wide] += station
		default:
			m.crowd[s.wide] += pause
		}
	}
	if least := slices.Min(m.crowd); m.crowd[preferred] > least {
		return slices.Index(m.crowd, least)
	}
	return preferred
}

// write gives the sinks what it can of a reach, once all before the frame complete has been added, and reports whether
// that was the whole.
func (m *mixer) write(r reach, complete int64) (done bool, err error) {
	for m.next = max(m.next, r.start); m.next < r.end && err == nil; {
		b := m.combiner.Next(m.next, r.end, complete, r.floor, r.background)
		if b == nil {
			return false, nil
		}
		m.cut(b.Start, b.End())
		for _, sink := range m.sinks {
			if err == nil {
				err = sink.Write(b, m.spans)
			}
		}
		m.next = b.End()
		b.Release()
	}
	return err == nil, err
}

// cut sets the spans of the frames from start up to end.
func (m *mixer) cut(start, end int64) {
	m.airings = slices.DeleteFunc(m.airings, func(a airing) bool { return a.end <= start })
	for m.spans = m.spans[:0]; start < end; {
		span := ica.Span{Start: start, End: end}
		for _, a := range m.airings {
			if a.start > start {
				span.End = min(span.End, a.start)
				break
			} else if a.end > start {
				span.End, span.Stations = min(span.End, a.end), append(span.Stations, a.Station)
			}
		}
		slices.SortFunc(span.Stations, func(a, b ica.Station) int { return cmp.Or(a.Lane-b.Lane, a.ID-b.ID) })
		m.spans, start = append(m.spans, span), span.End
	}
}
