package web

import (
	"cmp"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

const (
	maxPortraits = 16
	shortestRead = 2048 // samples
	lingering    = 0.2  // seconds of the stream for which a station that has paused is still shown

	// Studying a station costs far more than drawing it.
	studyEvery      = 3 // frames, at most
	studiesPerFrame = 2
)

// gallery holds the latest samples of each station of one take.
type gallery struct {
	take int

	mu        sync.Mutex
	portraits []*portrait

	// For whoever makes the frames:
	analyzer    symbol.Analyzer
	periodogram dsp.Periodogram
}

// portrait is one station.
type portrait struct {
	sitter  // guarded by the gallery's lock, as are the next three
	samples []complex64
	end     int64 // of the samples
	unread  int

	// For whoever makes the frames:
	study
	studied int               // the frame at which it was
	rival   symbol.Modulation // what the last study found instead, if it differed
}

// sitter is a station as last heard.
type sitter struct {
	ica.Station
	channel *stream.Channel
	until   int64 // in the take's frames
}

// study is what has been made of a snapshot of a station.
type study struct {
	symbol.Reading
	raw      []complex64
	spectrum []byte
	span     float64 // of the spectrum, in cycles a sample
}

// hear adds a station's samples, unless a whole snapshot, or a whole burst, is waiting to be read.
func (g *gallery) hear(v *stream.Voice) {
	g.mu.Lock()
	defer g.mu.Unlock()
	i, known := slices.BinarySearchFunc(g.portraits, v.ID, func(p *portrait, id int) int { return cmp.Compare(p.ID, id) })
	if !known && len(g.portraits) == maxPortraits {
		return
	} else if !known {
		g.portraits = slices.Insert(g.portraits, i, new(portrait))
	}
	p, follows := g.portraits[i], v.Start == g.portraits[i].end
	p.sitter = sitter{v.Station, v.Channel, v.End * int64(v.Channel.Decimation)}
	switch {
	case p.unread >= symbol.Ample || !follows && p.unread >= shortestRead:
		return
	case !follows:
		p.samples, p.unread = p.samples[:0], 0
	case len(p.samples) > 2*symbol.Ample:
		p.samples = slices.Delete(p.samples, 0, symbol.Ample)
	}
	p.samples, p.end, p.unread = v.Append(p.samples), v.End, p.unread+int(v.End-v.Start)
}

// likeness is a station as a frame shows it.
type likeness struct {
	sitter
	study
}

// show studies the stations that have waited longest, and returns all that are on at a frame of the take. A burst is shown
// at least once.
func (g *gallery) show(frame int, now int64, rate float64) (all []likeness) {
	for range studiesPerFrame {
		if p, snapshot := g.due(frame); p != nil {
			p.learn(g.study(snapshot))
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.portraits {
		if p.raw != nil {
			all = append(all, likeness{p.sitter, p.study})
		}
	}
	g.portraits = slices.DeleteFunc(g.portraits, func(p *portrait) bool {
		return float64(now-p.until) > lingering*rate && (p.raw != nil || p.unread == 0)
	})
	return all
}

// due returns the station that is to be studied next, if any, and a copy of its samples.
func (g *gallery) due(frame int) (next *portrait, snapshot []complex64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.portraits {
		ready := p.raw == nil || frame-p.studied >= studyEvery && len(p.samples) >= shortestRead
		if p.unread > 0 && ready && (next == nil || p.studied < next.studied) {
			next = p
		}
	}
	if next == nil {
		return nil, nil
	}
	next.studied, next.unread = frame, 0
	return next, slices.Clone(next.samples[max(len(next.samples)-symbol.Ample, 0):])
}

// study reads a snapshot, and takes its spectrum round the station.
func (g *gallery) study(snapshot []complex64) study {
	const bins, breadth = 2048, 2.5
	s := study{Reading: g.analyzer.Read(snapshot), raw: snapshot}
	s.span = min(max(breadth*cmp.Or(s.Bandwidth, 1), float64(stationBins)/bins), 1)
	levels, near := g.periodogram.Powers(snapshot, bins), make([]float32, stationBins)
	first, count := int((s.Offset-s.span/2+1.5)*bins), int(s.span*bins)
	for k := range near {
		from, to := k*count/stationBins, (k+1)*count/stationBins
		for bin := from; bin < to; bin++ {
			near[k] += levels[(first+bin)%bins] / float32(to-from)
		}
	}
	s.spectrum, _ = appendSpectrum(nil, near)
	return s
}

// learn takes a study. One that names another modulation counts only the second time, so that a card does not flicker.
func (p *portrait) learn(s study) {
	if doubted := p.raw != nil && p.Modulation != symbol.Unknown && s.Modulation != p.Modulation && s.Modulation != p.rival; doubted {
		p.rival, p.raw = s.Modulation, s.raw
		return
	}
	p.study, p.rival = s, ""
}
