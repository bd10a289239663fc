package ica

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Learner is the sequential half of the separator: it decides the weights for a stream of blocks, learning on each
// before they are applied to it. Applying them, the one cost that every frame must pay, is left to any goroutine.
//
// It cuts the stream where the channel changes. Each piece either extends the current run, at little cost, or begins a
// new one with a full fit. What it decides depends on the samples alone, not on how they are cut into blocks.
type Learner struct {
	options Options
	backlog backlog
	waiting []held // for their weights
	frozen  bool

	*walker
	scout    *walker
	series   surveyor
	watch    watch
	lanes    lanes
	stations []Station
	settings []setting // for the estimates
	schedule schedule
}

// NewLearner returns a Learner, or an error for options that make no sense.
func NewLearner(o Options) (*Learner, error) {
	o, err := o.complete()
	if err != nil {
		return nil, err
	}
	l := &Learner{options: o, lanes: newLanes(o.Lanes, o.Channels)}
	l.walker, l.scout = newWalker(&l.options, &l.backlog), newWalker(&l.options, &l.backlog)
	l.series.pair = o.Pair
	for part := range l.series.halves {
		l.series.halves[part].frames = &gatherer{backlog: &l.backlog}
	}
	return l, nil
}

// Lanes returns the number of outputs.
func (l *Learner) Lanes() int { return l.options.Lanes }

// Freeze holds the weights as they are, once there are any, or lets them learn again.
func (l *Learner) Freeze(frozen bool) { l.frozen = frozen }

// Learn takes the stream's next block, and with it the caller's hold on the block. A gap before it needs no care, since
// all channels lose the same frames.
func (l *Learner) Learn(b *dsp.Block) {
	if b.Layout.Channels != l.options.Channels {
		panic("ica: a block with the wrong number of channels")
	}
	l.schedule.ofWords = b.Layout.Format == dsp.CI16 && b.Layout.Channels > 1 && vec.FastWords() // one channel must pass exactly
	l.waiting = append(l.waiting, l.backlog.add(b.Retain()))
	for l.backlog.end-l.schedule.end >= int64(l.options.LookAhead) && !l.options.abandoned() {
		l.step(l.schedule.end+int64(l.options.LookAhead), false)
	}
}

// Flush decides the weights of every block that is waiting, as at the end of the stream. The stream may go on after it.
func (l *Learner) Flush() {
	if l.schedule.end < l.backlog.end && !l.options.abandoned() {
		l.step(l.backlog.end, true)
	}
}

// Next returns the oldest block whose weights are decided, and sets w to them, reusing w's memory. The caller releases
// the block. It returns nil if no block is ready.
func (l *Learner) Next(w *Weights) *dsp.Block {
	if len(l.waiting) == 0 || l.waiting[0].to > l.schedule.end {
		return nil
	}
	b := l.waiting[0]
	l.waiting = slices.Delete(l.waiting, 0, 1)
	l.schedule.take(w, b)
	return b.Block
}

// Close releases the blocks that the Learner still holds.
func (l *Learner) Close() {
	for _, b := range l.waiting {
		b.Release()
	}
	l.waiting = nil
	l.backlog.forget(l.backlog.end + 1)
}
