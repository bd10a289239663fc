package stream

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/ica"
)

// reach is the frames of the input that one sweep covers, and what the scanner knew by then.
type reach struct {
	start, end int64
	floor      float64    // the noise's power in a frame
	background *dsp.Block // held until written; nil if no sink takes full-band lanes
	flaws      channelize.Flaws
	passed     int
}

// queued is a part that waits for its turn.
type queued struct {
	track      *track
	lanes      *dsp.Block // held; it may go beyond the span
	span       ica.Span   // in the channel's frames, with the channel's own IDs
	start, end int64      // in the input's frames
}

// band follows all the channels of a Scan. Each decides its frames in its own time, so their parts wait until none can
// come that begins earlier. Stations and lanes are thus numbered, and seated, in order of time.
type band struct {
	*Scan
	sinks   []PartSink
	mixer   *mixer      // nil if no sink takes full-band lanes
	scratch ica.Scratch // of all the learners

	tracks  map[*channelize.Channel]*track
	open    []*track
	busy    []*track          // that the latest sweep has a piece for
	idle    []*track          // the longest closed first
	sweep   *channelize.Sweep // valid while its pieces are being separated
	latest  reach             // of that sweep
	reaches []reach           // that the sinks have yet to get
	waiting []queued          // in order of start

	stations, numbered int // IDs and lane numbers used

	part Part // lent to the sinks
	view dsp.Block
}

func newBand(s *Scan, sinks []Sink) *band {
	b := &band{Scan: s, tracks: map[*channelize.Channel]*track{}}
	var wide []Sink
	for _, sink := range sinks {
		if narrow, ok := sink.(PartSink); ok {
			b.sinks = append(b.sinks, narrow)
		} else {
			wide = append(wide, sink)
		}
	}
	if wide != nil {
		b.mixer = newMixer(s.scanner.Size(), s.lanes, wide)
	}
	return b
}

// take gives each piece of a sweep to its channel's track, and returns those tracks.
func (b *band) take(s *channelize.Sweep) []*track {
	b.sweep, b.latest, b.busy = s, reach{s.Start, s.End, s.Floor, nil, s.Flaws, s.Passed}, b.busy[:0]
	if b.mixer != nil {
		b.latest.background = s.Background(&b.mixer.backgrounds)
	}
	b.reaches = append(b.reaches, b.latest)
	for _, piece := range s.Pieces {
		t := b.tracks[piece.Channel]
		if t == nil {
			t = newTrack(b, piece.Channel)
			b.tracks[piece.Channel] = t
		}
		if !t.open {
			b.idle, b.open = without(b.idle, t), append(b.open, t)
		}
		if t.take(piece); !t.open {
			b.open, b.idle = without(b.open, t), append(b.idle, t)
		}
		b.busy = append(b.busy, t)
	}
	return b.busy
}

func without(tracks []*track, t *track) []*track {
	return slices.DeleteFunc(tracks, func(other *track) bool { return other == t })
}

// collect queues the parts that tracks have decided.
func (b *band) collect(tracks []*track) {
	for _, t := range tracks {
		for _, q := range t.parts {
			at := sort.Search(len(b.waiting), func(i int) bool { return b.waiting[i].start > q.start })
			b.waiting = slices.Insert(b.waiting, at, q)
		}
		t.parts = t.parts[:0]
	}
}

// deliver gives the sinks all that every open channel has decided.
func (b *band) deliver() error {
	b.collect(b.busy)
	complete := b.latest.end
	for _, t := range b.open {
		complete = min(complete, t.decided)
	}
	return b.deliverBefore(complete)
}

// finish gives the sinks the rest.
func (b *band) finish() error {
	for _, t := range b.open {
		t.flush()
	}
	if b.collect(b.open); b.isOverdue() {
		return context.Canceled
	}
	return b.deliverBefore(math.MaxInt64 / 2)
}

func (b *band) deliverBefore(complete int64) error {
	n := sort.Search(len(b.waiting), func(i int) bool { return b.waiting[i].start >= complete })
	for _, q := range b.waiting[:n] {
		if err := b.write(q); err != nil {
			return err
		}
	}
	b.drop(n)

	for n = 0; n < len(b.reaches) && b.reaches[n].end <= complete; n++ {
		if b.mixer != nil {
			if done, err := b.mixer.write(b.reaches[n], complete); err != nil {
				return err
			} else if !done {
				break
			}
			b.reaches[n].background.Release()
		}
		b.monitor.scanned(b.reaches[n])
	}
	b.reaches = slices.Delete(b.reaches, 0, n)
	return b.forget(complete)
}

// write gives the sinks one part.
func (b *band) write(q queued) error {
	t, p := q.track, &b.part
	b.view.Start, b.view.Layout = q.span.Start, q.lanes.Layout
	b.view.Data = q.lanes.Frames(int(q.span.Start-q.lanes.Start), int(q.span.End-q.lanes.Start))
	p.Channel, p.Start, p.End, p.Lanes, p.Numbers = t.Channel, q.start, q.end, &b.view, t.numbers

	b.number(&t.numbers[0])
	p.Stations = append(p.Stations[:0], q.span.Stations...)
	for i, station := range p.Stations {
		p.Stations[i].ID = t.identify(station.ID, &b.stations)
		b.number(&t.numbers[station.Lane])
	}
	if b.mixer != nil {
		b.mixer.add(t, p)
	}
	for _, sink := range b.sinks {
		if err := sink.WritePart(p); err != nil {
			return err
		}
	}
	return nil
}

func (b *band) number(lane *int) {
	if *lane < 0 {
		*lane = b.numbered
		b.numbered++
	}
}

// forget lets go of the channels that have been closed longest, once their parts have all been written.
func (b *band) forget(complete int64) error {
	for len(b.idle) > b.mostIdle && b.idle[0].decided <= complete {
		t := b.idle[0]
		b.idle = slices.Delete(b.idle, 0, 1)
		delete(b.tracks, t.found)
		t.release()
		for _, sink := range b.sinks {
			if err := sink.Forget(t.Channel); err != nil {
				return err
			}
		}
	}
	return nil
}

// drop releases the first n parts that are waiting.
func (b *band) drop(n int) {
	for _, q := range b.waiting[:n] {
		q.lanes.Release()
	}
	b.waiting = slices.Delete(b.waiting, 0, n)
}

func (b *band) release() {
	b.drop(len(b.waiting))
	for _, t := range b.tracks {
		t.release()
	}
}
