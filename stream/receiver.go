package stream

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// Settings are what a Receiver's take is made under.
type Settings struct {
	Mode
	Frequency float64 // Hz at the source's centre; 0 if unknown
	Loop      bool    // of a recording
}

// Receiver separates a source under settings that may change. Each change ends one take and begins the next, with the
// next frame: a new Runner, since neither the stations nor the rate of the lanes need be the same.
//
// Set its fields before Run. Any goroutine may call its methods.
type Receiver struct {
	// Reopen, unless nil, opens the recording again from a time on. The Receiver closes what it returns.
	Reopen func(at time.Duration, loop bool) (hw.Source, error)

	// Admit, unless nil, may refuse a take.
	Admit func(Runner) error

	// Tap, unless nil, is lent each block of the source as it is read, and must be quick.
	Tap func(hw.Info, *dsp.Block)

	mu       sync.Mutex
	settings Settings
	current  *take
	next     *take // waits for the current one to end; nil if none does
}

// NewReceiver prepares the first take. The source remains the caller's, to close after Run. If it is a recording, it was
// opened at the given time, and may loop.
func NewReceiver(source hw.Source, m Mode, at time.Duration, loop bool) (_ *Receiver, err error) {
	r := &Receiver{settings: Settings{m, source.Info().Frequency, loop}}
	r.current, err = newTake(r, &reel{Source: source, began: at}, r.settings)
	return r, err
}

// Runner returns that of the current take.
func (r *Receiver) Runner() Runner { return r.playing().runner }

func (r *Receiver) playing() *take {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

// Status is how a Receiver stands.
type Status struct {
	Settings
	Input    hw.Info
	Position time.Duration // in a recording
	Paused   bool
}

// Status returns the settings as last changed.
func (r *Receiver) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.latest()
	return Status{r.settings, t.info, t.reel.position(), t.paused.Load()}
}

func (r *Receiver) latest() *take { return cmp.Or(r.next, r.current) }

// Run hands each take to play, which runs it into its sinks, until the source ends or play fails.
func (r *Receiver) Run(play func(Runner) error) error {
	for t := r.playing(); ; t = r.advance() {
		if err := cmp.Or(play(t.runner), t.band.Close()); err != nil || !t.stopped {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.latest().reel.close()
			t.reel.close()
			return err
		}
	}
}

func (r *Receiver) advance() *take {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next.reel != r.current.reel {
		r.current.reel.close()
	}
	r.current, r.next = r.next, nil
	return r.current
}

// Change edits the settings, and begins a new take even if they stay the same. If they cannot be had, it says why and
// changes nothing.
func (r *Receiver) Change(edit func(*Settings)) error { return r.change(edit, nil) }

// ChangeAt is Change for a recording, whose new take begins at the given time.
func (r *Receiver) ChangeAt(at time.Duration, edit func(*Settings)) error { return r.change(edit, &at) }

func (r *Receiver) change(edit func(*Settings), at *time.Duration) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, old := r.settings, r.latest().reel
	source := old
	if edit(&s); at != nil || s.Loop != r.settings.Loop {
		if source, err = r.reopen(*cmp.Or(at, new(old.position())), s.Loop); err != nil {
			return err
		}
	}
	next, err := newTake(r, source, s)
	if err == nil && r.Admit != nil {
		err = r.Admit(next.runner)
	}
	if err == nil && s.Frequency != r.settings.Frequency {
		err = tune(source, func(t hw.Tuner) error { return t.Tune(s.Frequency) })
	}
	if err != nil {
		if source != old {
			source.close()
		}
		return err
	}
	if old != source && old != r.current.reel {
		old.close()
	}
	r.settings, r.next = s, next
	r.current.cut.Store(true)
	r.current.pause(false)
	return nil
}

var errNoRecording = errors.New("only a recording can be paused, sought or looped")

func (r *Receiver) reopen(at time.Duration, loop bool) (*reel, error) {
	if r.Reopen == nil {
		return nil, errNoRecording
	}
	source, err := r.Reopen(at, loop)
	return &reel{Source: source, began: at, owned: true}, err
}

func tune(source *reel, change func(hw.Tuner) error) error {
	if tuner, ok := source.Source.(hw.Tuner); ok {
		return change(tuner)
	}
	return fmt.Errorf("%s cannot be tuned from here: tune it at its source", source.Info().Name)
}

// SetGains sets a radio's gains, in dB: one for all channels, or one for each. The take goes on.
func (r *Receiver) SetGains(dB []float64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return tune(r.latest().reel, func(t hw.Tuner) error { return t.SetGains(dB) })
}

// Pause holds a replay, or lets it go on. A new take does too.
func (r *Receiver) Pause(paused bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.latest().info.Replayed {
		return errNoRecording
	}
	r.latest().pause(paused)
	return nil
}

// Follow centres the lanes on a frequency: by moving the tuned band if that can reach it, and else the radio.
func (r *Receiver) Follow(hz float64) error {
	rate := r.Status().Input.Rate
	return r.Change(func(s *Settings) {
		if s.Bandwidth > 0 && math.Abs(hz-s.Frequency)+s.Bandwidth/2 <= rate/2 {
			s.Offset = hz - s.Frequency
		} else {
			s.Frequency = hz - s.Offset
		}
	})
}
