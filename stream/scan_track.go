package stream

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/ica"
)

const (
	longestBatch = 1 << 12 // a channel's frames that are worked at a time, since one spectrum holds few
	maxAliases   = 256     // stations of one channel whose IDs are remembered
)

// track follows one channel. It keeps its learner while the channel is closed, so a station that comes back from the
// same direction is known again.
type track struct {
	*Channel
	found *channelize.Channel
	band  *band

	open     bool
	decided  int64      // the frame of the input up to which it has given parts
	batch    *dsp.Block // being gathered; nil if empty
	batchLen int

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
		found:    found,
		band:     b,
		batchLen: min(max(lookAhead/shares, 1), longestBatch),
		numbers:  slices.Repeat([]int{-1}, lanes),
		seats:    make([]int, lanes),
	}
	if lookAhead -= t.batchLen; antennas > 1 {
		t.hurried = lookAhead < ica.MinLookAhead
		t.learner, _ = ica.NewLearner(ica.Options{ // NewScan has checked them
			Channels: antennas, Lanes: lanes, Method: b.method, Scratch: &b.scratch,
			LookAhead: min(max(lookAhead, ica.MinLookAhead), ica.DefaultLookAhead),
		})
	}
	return t
}

// take adds a piece, and queues the parts that it decides.
func (t *track) take(piece channelize.Piece) {
	if b := piece.Block; b != nil {
		if !t.open {
			t.open, t.decided, t.heard = true, t.input(b.Start), meter{}
		}
		t.gather(b)
		b.Release()
	}
	if piece.Last || t.hurried && t.band.latest.end-t.decided >= int64(t.band.timing.lookAhead) {
		t.flush()
	}
	t.open = t.open && !piece.Last
}

// input returns the frame of the input that one of the channel's is.
func (t *track) input(frame int64) int64 { return frame * int64(t.Decimation) }

func (t *track) gather(b *dsp.Block) {
	if t.batch != nil && t.batch.End() != b.Start {
		t.separate()
	}
	for at := 0; at < b.Len(); {
		if t.batch == nil {
			t.batch = t.band.pool.Get(b.Layout, b.Start+int64(at), t.batchLen)
			t.batch.Data = t.batch.Data[:0]
		}
		n := min(b.Len()-at, t.batchLen-t.batch.Len())
		t.batch.Data = append(t.batch.Data, b.Frames(at, at+n)...)
		if at += n; t.batch.Len() == t.batchLen {
			t.separate()
		}
	}
}

// flush decides all the frames so far.
func (t *track) flush() {
	if t.batch != nil {
		t.separate()
	}
	if t.learner != nil {
		t.learner.Flush()
		t.apply()
	}
}

// separate hands the batch on. One antenna leaves nothing to learn: the channel is itself the station.
func (t *track) separate() {
	b := t.batch
	t.batch = nil
	if t.learner != nil {
		t.learner.Learn(b)
		t.apply()
		return
	}
	t.weights.Spans = t.heard.spans(t.weights.Spans[:0], b, t.band.latest.floor*t.found.Width)
	t.queue(b, t.weights.Spans)
}

func (t *track) apply() {
	for b := t.learner.Next(&t.weights); b != nil; b = t.learner.Next(&t.weights) {
		lanes := t.band.pool.Get(dsp.Layout{Format: dsp.CF32, Channels: len(t.numbers)}, b.Start, b.Len())
		t.weights.Apply(lanes, b)
		b.Release()
		t.queue(lanes, t.weights.Spans)
	}
}

// queue makes a part of each span, and takes the caller's hold on the lanes.
func (t *track) queue(lanes *dsp.Block, spans []ica.Span) {
	for _, span := range spans {
		t.decided = min(t.input(span.End), t.band.latest.end)
		t.band.queue(queued{track: t, lanes: lanes.Retain(), span: span, start: t.input(span.Start), end: t.decided})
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
	if t.batch != nil {
		t.batch.Release()
	}
	if t.learner != nil {
		t.learner.Close()
	}
}
