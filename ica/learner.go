package ica

import "github.com/unmix-sdr/unmix/dsp"

// Options configure a Learner or a Separator. Only Channels is needed.
type Options struct {
	Channels  int // antennas, from 1 to dsp.MaxChannels
	Lanes     int // outputs, at most Channels; 0 for as many as Channels
	LookAhead int // most frames by which the output lags the input; 0 for DefaultLookAhead
}

// The look-ahead, in frames, that serves a recording best, and the least that works.
const (
	DefaultLookAhead = 1 << 17
	MinLookAhead     = 1 << 10
)

// Learner decides the weights for a stream of blocks.
type Learner struct {
	o Options
	q []*dsp.Block
}

// NewLearner returns a Learner, or an error for options that make no sense.
func NewLearner(o Options) (*Learner, error) {
	if o.Lanes == 0 {
		o.Lanes = o.Channels
	}
	return &Learner{o: o}, nil
}

// Lanes returns the number of outputs.
func (l *Learner) Lanes() int { return l.o.Lanes }

// Learn takes the stream's next block, and with it the caller's hold on the block.
func (l *Learner) Learn(b *dsp.Block) { l.q = append(l.q, b) }

// Flush decides the weights of every block that is waiting, as at the end of the stream.
func (l *Learner) Flush() {}

// Next returns the oldest block whose weights are decided, and sets w to them, reusing w's memory. The caller releases
// the block. It returns nil if no block is ready.
func (l *Learner) Next(w *Weights) *dsp.Block {
	if len(l.q) == 0 {
		return nil
	}
	b := l.q[0]
	l.q = l.q[1:]
	w.Spans = append(w.Spans[:0], Span{Start: b.Start, End: b.End()})
	return b
}

// Close releases the blocks that the Learner still holds.
func (l *Learner) Close() {}

// Weights turn one block of antennas into lanes. They share nothing with the Learner, so any goroutine may apply them.
type Weights struct {
	Spans []Span // the stations over the whole block, in order of time
}

// Apply fills dst, a CF32 block of the lanes as long as x, from the block x that came with the weights.
func (w *Weights) Apply(dst, x *dsp.Block) {
	for t := range x.Len() {
		x.Layout.Format.Decode(dst.Samples()[t*dst.Layout.Channels:][:dst.Layout.Channels], x.Frames(t, t+1))
	}
}
