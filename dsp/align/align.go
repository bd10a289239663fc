// Package align makes receivers that were started apart, or run on crystals of their own, into one coherent array,
// from the signals that they receive alone.
package align

import (
	"cmp"
	"math"

	"github.com/unmix-sdr/unmix/dsp"
)

// Options describe the receivers.
type Options struct {
	Layouts   []dsp.Layout // one for each receiver, whose own channels are coherent already
	Rate      float64      // frames a second
	Frequency float64      // Hz at the centre; 0 if unknown
	Block     int          // most frames in a block of output; 0 for a default
	Live      bool         // give output at once, unaligned while searching, rather than wait for a lock
}

// Aligner joins the receivers' streams into one of CF32 frames, on the first receiver's clock and frame count.
// One goroutine uses it at a time.
//
// Until every receiver has begun, all but the first give zeros, so that the array changes once. Where one has a gap, so
// has the output, and it ends when any receiver's frames do.
type Aligner struct {
	options   Options
	layout    dsp.Layout
	reference dsp.History
	followers []*follower
	at        int64 // the next frame of output
	nextCheck int64

	searcher    searcher
	meter       meter
	measurement measurement
	resampler   resampler
	tile        dsp.Tile
	pool        dsp.Pool
}

// New returns an Aligner for at least two receivers.
func New(o Options) *Aligner {
	const defaultBlock, livePatience = 8192, 0.25 // frames; seconds
	o.Block = cmp.Or(o.Block, defaultBlock)
	a := &Aligner{options: o, reference: dsp.History{Layout: o.Layouts[0]}, nextCheck: 2 * hop(o.Rate)}
	a.layout.Channels = o.Layouts[0].Channels
	window := 8 * firstWindow // a recording can afford to begin with a good estimate
	if o.Live {
		window = 2 * firstWindow
	}
	for _, layout := range o.Layouts[1:] {
		f := &follower{History: dsp.History{Layout: layout}}
		a.beginSearch(f, 0, window, livePatience)
		a.followers, a.layout.Channels = append(a.followers, f), a.layout.Channels+layout.Channels
	}
	return a
}

func (a *Aligner) history(receiver int) *dsp.History {
	if receiver == 0 {
		return &a.reference
	}
	return &a.followers[receiver-1].History
}

// Write takes a receiver's next block, and with it the caller's hold. A jump in Start is a gap that the receiver knows of.
func (a *Aligner) Write(receiver int, b *dsp.Block) { a.history(receiver).Add(b) }

// End says that a receiver has no more blocks.
func (a *Aligner) End(receiver int) { a.history(receiver).Ended = true }

// Next returns the next block of output, which the caller releases. If there is none yet, it returns the receiver that
// must be written to or ended first, or −1 at the end of the stream.
func (a *Aligner) Next() (b *dsp.Block, starved int) {
	for k, f := range a.followers {
		if h := a.pursue(f); h == &a.reference {
			return nil, 0
		} else if h != nil {
			return nil, k + 1
		}
	}
	end, starved := a.nextStretch()
	if end <= a.at {
		return nil, starved
	}
	b = a.emit(int(end - a.at))

	if a.at = end; a.at >= a.nextCheck {
		a.nextCheck = a.at + hop(a.options.Rate)
		for _, f := range a.followers {
			if f.everLocked && a.at-f.checked >= f.length {
				a.check(f)
			}
		}
	}
	a.forget()
	return b, 0
}

// nextStretch moves on past any gap, and returns where the frames that can go out end. If there are none, it says which
// receiver is wanted, or −1.
func (a *Aligner) nextStretch() (end int64, starved int) {
	from, end := a.reference.Unbroken(a.at, a.at+int64(a.options.Block))
	if end <= max(from, a.at) {
		if a.reference.Ended {
			return 0, -1
		}
		return 0, 0
	}
	a.at, end = from, min(end, from+int64(a.options.Block), max(a.nextCheck, from+1))
	for k, f := range a.followers {
		first, last := f.applied.frame(a.at), f.applied.frame(end)
		if !f.Has(last + taps) {
			return 0, k + 1
		}
		if f.Ended {
			end = min(end, a.at+f.End-first)
		}
		switch from, to := f.Unbroken(first, last); {
		case from > first && first >= f.Oldest && from < f.End:
			a.at += from - first
			return a.nextStretch()
		case to < last && to < f.End && from == first:
			end = min(end, a.at+to-first)
		}
	}
	return end, -1
}

func (a *Aligner) emit(n int) *dsp.Block {
	b := a.pool.Get(a.layout, a.at, n)
	var begun int64 // the frame by which every receiver has begun
	for _, f := range a.followers {
		begun = max(begun, f.applied.beginning(a.at))
	}
	for done := 0; done < n; done += chunk {
		t, channel := a.at+int64(done), a.reference.Layout.Channels
		a.tile.Resize(a.layout.Channels, min(chunk, n-done))
		a.reference.Read(a.tile.Select(0, channel), t)
		for _, f := range a.followers {
			a.resampler.read(a.tile.Select(channel, channel+f.Layout.Channels), &f.History, f.applied, t)
			channel += f.Layout.Channels
		}
		if t < begun {
			a.tile.Select(a.reference.Layout.Channels, channel).Slice(0, int(min(begun-t, int64(a.tile.Len())))).Clear()
		}
		a.tile.Store(b.Samples()[done*a.layout.Channels:])
	}
	return b
}

// forget releases the blocks that neither a measurement nor a search will need.
func (a *Aligner) forget() {
	oldest := a.at
	for _, f := range a.followers {
		needed := a.at - 2*max(f.length, snippet) - taps // the next measurement may be twice as long
		if f.search.active {
			needed = min(needed, f.search.from)
		}
		f.Forget(f.applied.frame(needed) - taps)
		oldest = min(oldest, needed)
	}
	a.reference.Forget(oldest)
}

// Status returns how the receivers stand.
func (a *Aligner) Status() Status {
	s := Status{State: Locked, Receivers: []Offset{{State: Locked}}}
	for _, f := range a.followers {
		o := f.offset
		o.Lag, o.Carrier = f.applied.lagAt(a.at), f.applied.frequency*a.options.Rate
		if f.applied.drift != 0 {
			o.PPM = 1e6 * f.tracker.drift
		}
		if s.Receivers = append(s.Receivers, o); o.State != Locked && s.State != Unrelated {
			s.State = o.State
		}
	}
	return s
}

// Close releases the blocks that the Aligner holds.
func (a *Aligner) Close() {
	for receiver := range a.options.Layouts {
		a.history(receiver).Forget(math.MaxInt64)
	}
}
