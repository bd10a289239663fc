package web

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/stream"
)

// Controls are what a Scope can work beside its receiver. Each may be nil.
type Controls struct {
	Gains    []float64 // dB, as the radio was opened with
	Show     *sim.Show
	Recorder interface {
		Recording() bool
		Record(on bool) error
	}
}

// Scope watches and controls a receiver. The stream only copies samples for it, and none while nobody watches or listens.
type Scope struct {
	receiver *stream.Receiver
	controls Controls
	changing sync.Mutex // one change at a time
	gains    atomic.Pointer[[]float64]

	watchedAt atomic.Pointer[time.Time]
	gallery   atomic.Pointer[gallery] // of the current take
	glimpse   glimpse
	audience  audience
	diagnosed diagnosed

	// For whoever makes the frames:
	load   load
	band   dsp.Periodogram
	frames int
}

// NewScope taps a receiver that has yet to run.
func NewScope(receiver *stream.Receiver, controls Controls) *Scope {
	s := &Scope{receiver: receiver, controls: controls}
	s.gains.Store(&controls.Gains)
	s.watchedAt.Store(new(time.Time))
	s.gallery.Store(new(gallery))
	receiver.Tap = func(input hw.Info, b *dsp.Block) {
		s.glimpse.offer(b)
		s.audience.hearAntennas(input, b)
	}
	return s
}

// Sink returns what the scope needs of a take.
func (s *Scope) Sink(take stream.Runner) stream.Sink {
	const attention = time.Second // for which a frame shows that someone is watching
	g := &gallery{take: s.gallery.Load().take + 1}
	s.gallery.Store(g)
	return stream.ByStation(take.Info(), func(v *stream.Voice) {
		if time.Since(*s.watchedAt.Load()) < attention {
			g.hear(v)
		}
		s.audience.hearStation(v)
	})
}

// glimpseFrames is the length of a look at the input.
const glimpseFrames = 1 << 13

// glimpse gathers some consecutive frames of the input whenever the last have been taken.
type glimpse struct {
	mu        sync.Mutex
	wanted    bool
	gathering *dsp.Block
	latest    *dsp.Block
}

func (g *glimpse) offer(b *dsp.Block) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.wanted {
		return
	}
	if g.gathering == nil || g.gathering.End() != b.Start {
		g.gathering = &dsp.Block{Start: b.Start, Layout: b.Layout, Data: make([]byte, 0, glimpseFrames*b.Layout.FrameSize())}
	}
	g.gathering.Data = append(g.gathering.Data, b.Frames(0, min(b.Len(), glimpseFrames-g.gathering.Len()))...)
	if g.gathering.Len() == glimpseFrames {
		g.latest, g.gathering, g.wanted = g.gathering, nil, false
	}
}

// take returns the latest frames, or nil before there are any, and asks for more.
func (g *glimpse) take() *dsp.Block {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.wanted = true
	return g.latest
}
