package stream

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/ica"
)

// maxAliases is the stations of one channel whose IDs are remembered.
const maxAliases = 256

// track follows one channel. It keeps its learner while the channel is closed, so a station that comes back from the
// same direction is known again.
type track struct {
	*Channel
	found *channelize.Channel
	band  *band

	open    bool
	piece   channelize.Piece // the latest
	cutter  channelize.Cutter
	decided int64    // the frame of the input up to which it has given parts
	parts   []queued // that the band has yet to collect
	pool    dsp.Pool

	learner *ica.Learner // nil with one antenna
	hurried bool         // the latency is shorter than any look-ahead
	weights ica.Weights
	heard   meter // with one antenna

	aliases []alias // the latest last
	numbers []int   // as Part.Numbers
	seats   []int   // for each lane, the full-band lane that it last had
}

// alias is a station's ID in its channel, and in the run.
type alias struct{ local, global int }

func newTrack(b *band, found *channelize.Channel) *track {
	rate, antennas := b.info.Rate, b.info.Layout.Channels
	lookAhead, lanes := b.timing.lookAhead/found.Decimation, min(b.lanes, antennas)
	t := &track{
		Channel: &Channel{
			Frequency: b.info.Frequency + found.Centre*rate, Bandwidth: found.Width * rate,
			Rate: rate / float64(found.Decimation), Decimation: found.Decimation,
		},
		found:   found,
		band:    b,
		numbers: slices.Repeat([]int{-1}, lanes),
		seats:   make([]int, lanes),
	}
	if t.heard.batchLen = min(max(lookAhead/shares, 1), longestBatch); antennas > 1 {
		t.hurried = lookAhead < ica.MinLookAhead
		t.learner, _ = ica.NewLearner(ica.Options{ // NewScan has checked them
			Channels: antennas, Lanes: lanes, Method: b.method, Scratch: &b.scratch, Abandon: b.overdue,
			LookAhead: min(max(lookAhead, ica.MinLookAhead), ica.DefaultLookAhead), Bandwidth: min(found.Width*float64(found.Decimation), 1),
		})
	}
	return t
}

// take holds a piece for separate.
func (t *track) take(piece channelize.Piece) {
	if !t.open {
		t.decided, t.heard = t.band.latest.start, meter{batchLen: t.heard.batchLen}
	}
	t.piece, t.open = piece, !piece.Last
}

// input returns the frame of the input that one of the channel's is.
func (t *track) input(frame int64) int64 { return frame * int64(t.Decimation) }

// separate makes parts of all that the piece decides.
func (t *track) separate() {
	switch b := t.cutter.Cut(t.band.sweep, t.piece); {
	case b == nil:
	case t.learner != nil:
		t.learner.Freeze(t.band.monitor.frozen.Load())
		t.learner.Learn(b)
		t.apply()
	default: // one antenna leaves nothing to learn: the channel is itself the station
		if !t.heard.gather(b) {
			t.flush()
			t.heard.gather(b)
		}
		if t.heard.batch.Len() >= t.heard.batchLen {
			t.flush()
		}
	}
	if !t.open || t.hurried && t.band.latest.end-t.decided >= int64(t.band.timing.lookAhead) {
		t.flush()
	}
}

// flush decides all the frames so far.
func (t *track) flush() {
	if t.learner != nil {
		t.learner.Flush()
		t.apply()
	} else if t.heard.batch != nil {
		t.queue(t.heard.take(t.band.latest.floor * t.found.Width))
	}
}

func (t *track) apply() {
	for b := t.learner.Next(&t.weights); b != nil; b = t.learner.Next(&t.weights) {
		lanes := t.pool.Get(dsp.Layout{Format: dsp.CF32, Channels: len(t.numbers)}, b.Start, b.Len())
		t.weights.Apply(lanes, b)
		b.Release()
		t.queue(lanes, t.weights.Spans)
	}
}

// queue makes a part of each span, and takes the caller's hold on the lanes.
func (t *track) queue(lanes *dsp.Block, spans []ica.Span) {
	for _, span := range spans {
		t.decided = min(t.input(span.End), t.band.latest.end)
		t.parts = append(t.parts, queued{track: t, lanes: lanes.Retain(), span: span, start: t.input(span.Start), end: t.decided})
	}
	lanes.Release()
}

// identify returns the run's ID for a station of this channel, given the last that the run has used.
func (t *track) identify(local int, last *int) int {
	a := alias{local: local}
	if i := slices.IndexFunc(t.aliases, func(b alias) bool { return b.local == local }); i >= 0 {
		a = t.aliases[i]
		t.aliases = slices.Delete(t.aliases, i, i+1)
	} else {
		*last++
		a.global = *last
	}
	t.aliases = append(t.aliases[max(len(t.aliases)+1-maxAliases, 0):], a)
	return a.global
}

func (t *track) release() {
	if t.heard.batch != nil {
		t.heard.batch.Release()
	}
	if t.learner != nil {
		t.learner.Close()
	}
}
