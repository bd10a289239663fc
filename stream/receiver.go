package stream

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/unmix-sdr/unmix/hw"
)

// Settings are all that can be changed while a Receiver runs.
type Settings struct {
	Mode
	Frequency float64 // Hz at the source's centre; 0 if unknown
}

// Receiver separates a source under settings that may change. Each change ends one take and begins the next, with the
// next frame: a new Runner, since neither the stations nor the rate of the lanes need be the same.
type Receiver struct {
	reel *reel

	mu       sync.Mutex
	settings Settings
	current  *take
	next     *take // waits for the current one to end; nil if none does
}

// NewReceiver prepares the first take. The source remains the caller's, to close after Run.
func NewReceiver(source hw.Source, m Mode) (_ *Receiver, err error) {
	r := &Receiver{reel: &reel{Source: source}, settings: Settings{Mode: m, Frequency: source.Info().Frequency}}
	r.current, err = newTake(r.reel, r.settings)
	return r, err
}

// Runner returns that of the current take.
func (r *Receiver) Runner() Runner {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current.runner
}

// Snapshot returns the state of the current take.
func (r *Receiver) Snapshot() *State { return r.Runner().Snapshot() }

// Run hands each take to play, which runs it into its sinks, until the source ends or play fails.
func (r *Receiver) Run(play func(Runner) error) error {
	for t := r.current; ; t = r.advance() {
		if err := cmp.Or(play(t.runner), t.band.Close()); err != nil || !t.stopped {
			return err
		}
	}
}

func (r *Receiver) advance() *take {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current, r.next = r.next, nil
	return r.current
}

// Change edits the settings. If they cannot be had, it says why and changes nothing. Any goroutine may call it.
func (r *Receiver) Change(edit func(*Settings)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.settings
	edit(&s)
	next, err := newTake(r.reel, s)
	if err != nil {
		return err
	}
	if s.Frequency != r.settings.Frequency {
		tuner, ok := r.reel.Source.(hw.Tuner)
		if !ok {
			return fmt.Errorf("%s cannot be tuned from here", next.info.Name)
		} else if err := tuner.Tune(s.Frequency); err != nil {
			return err
		}
	}
	r.settings, r.next = s, next
	r.current.cut.Store(true)
	return nil
}

// Follow centres the lanes on a frequency: by moving the tuned band if that can reach it, and else the radio.
func (r *Receiver) Follow(hz float64) error {
	return r.Change(func(s *Settings) {
		if s.Bandwidth > 0 && math.Abs(hz-s.Frequency)+s.Bandwidth/2 <= r.reel.Info().Rate/2 {
			s.Offset = hz - s.Frequency
		} else {
			s.Frequency = hz - s.Offset
		}
	})
}
