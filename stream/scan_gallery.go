package stream

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
)

const (
	maxPortraits   = 16      // stations in the Excerpt of a Scan
	portraitFrames = 1 << 12 // of each, at most
)

// portrait is a station's frames since the last Excerpt.
type portrait struct {
	station ica.Station // on the output that carries it
	channel *Channel
	end     int64 // of its latest part
	samples []complex64
	shown   bool // the samples are in an Excerpt, and stand only until there are more
}

// gallery makes the Excerpts of a Scan. It gathers between them, so that a short burst is not missed.
type gallery struct {
	monitor   *monitor
	portraits []portrait
	antennas  atomic.Pointer[dsp.Block] // a copy, from the scanning goroutine
}

// glimpse copies from a block of the source, if a watcher is waiting.
func (g *gallery) glimpse(b *dsp.Block) {
	if g.antennas.Load() == nil && b.Len() > 0 && g.monitor.isWanted() {
		n := min(b.Len(), excerptFrames)
		kept := emptyLike(b, n)
		kept.Data = append(kept.Data, b.Frames(0, n)...)
		g.antennas.Store(kept)
	}
}

func (g *gallery) add(p *Part) {
	for _, station := range p.Stations {
		i := slices.IndexFunc(g.portraits, func(o portrait) bool { return o.station.ID == station.ID })
		if i < 0 {
			if i = len(g.portraits); i == maxPortraits {
				continue
			}
			g.portraits = append(g.portraits, portrait{channel: p.Channel})
		}
		o := &g.portraits[i]
		if o.shown {
			o.samples, o.shown = nil, false
		}
		frames, lanes := p.Lanes.Samples(), p.Lanes.Layout.Channels
		for at := station.Lane; at < len(frames) && len(o.samples) < portraitFrames; at += lanes {
			o.samples = append(o.samples, frames[at])
		}
		o.station, o.end = station, p.End
		o.station.Lane = p.Lane(station)
	}
}

// show makes an Excerpt if one is wanted, when the sinks have all before the given frame.
func (g *gallery) show(now int64) {
	if antennas := g.antennas.Load(); antennas != nil {
		slices.SortFunc(g.portraits, func(a, b portrait) int { return cmp.Compare(a.station.ID, b.station.ID) })
		e := &Excerpt{Start: antennas.Start}
		for i, o := range g.portraits {
			e.Stations, e.Lanes, e.Channels = append(e.Stations, o.station), append(e.Lanes, o.samples), append(e.Channels, o.channel)
			g.portraits[i].shown = true
		}
		g.monitor.publish(sync.OnceValue(func() *Excerpt {
			e.Antennas = rows(antennas)
			return e
		}))
		g.antennas.Store(nil)
	}
	// With nobody watching, a station that has gone is kept for a second.
	stale := now - int64(g.monitor.state.Source.Rate)
	g.portraits = slices.DeleteFunc(g.portraits, func(o portrait) bool { return o.end < stale || o.shown && o.end < now })
}
