package web

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/audio"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/stream"
)

const (
	maxListeners  = 8       // each costs a demodulator
	queuedSounds  = 512     // stretches that may wait for one
	queuedSamples = 1 << 21 // and the samples in them all
)

// audience is those who listen.
type audience struct {
	mu        sync.Mutex
	listeners []*listener
	pool      dsp.Pool
}

// listener hears one station, or else one antenna.
type listener struct {
	station, antenna int // from 1
	mode             audio.Mode
	queue            chan sound
	queued           int // samples; guarded by the audience's lock
}

// sound is a stretch of one channel, in any format.
type sound struct {
	*dsp.Block
	rate float64
}

func (a *audience) hearAntennas(input hw.Info, b *dsp.Block) {
	a.offer(func(l *listener) bool { return l.antenna > 0 }, b.Len(), func(l *listener) sound {
		s := sound{a.pool.Get(dsp.Layout{Format: b.Layout.Format, Channels: 1}, b.Start, b.Len()), input.Rate}
		b.Channel(s.Data, l.antenna-1)
		return s
	})
}

func (a *audience) hearStation(v *stream.Voice) {
	a.offer(func(l *listener) bool { return l.station == v.ID }, int(v.End-v.Start), func(*listener) sound {
		s := sound{a.pool.Get(dsp.Layout{Format: dsp.CF32, Channels: 1}, v.Start, int(v.End-v.Start)), v.Channel.Rate}
		v.Append(s.Samples()[:0])
		return s
	})
}

// offer queues a sound of so many samples for each listener that wants it and has room.
func (a *audience) offer(wants func(*listener) bool, samples int, copied func(*listener) sound) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, l := range a.listeners {
		if wants(l) && len(l.queue) < cap(l.queue) && l.queued < queuedSamples {
			l.queued += samples
			l.queue <- copied(l)
		}
	}
}

// edit changes the audience under its lock.
func (a *audience) edit(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func newListener(query url.Values, antennas int) (*listener, error) {
	l := &listener{queue: make(chan sound, queuedSounds)}
	l.station, _ = strconv.Atoi(query.Get("station"))
	l.antenna, _ = strconv.Atoi(query.Get("antenna"))
	if min(l.station, l.antenna) != 0 || l.station == l.antenna || l.antenna > antennas {
		return nil, errors.New("name one station or one antenna, by its number")
	}
	var err error
	l.mode, err = audio.Parse(query.Get("mode"))
	return l, err
}

// listen sends the sound of a station or an antenna over a websocket.
func (s *Server) listen(w http.ResponseWriter, r *http.Request) {
	a := &s.scope.audience
	l, err := newListener(r.URL.Query(), s.scope.receiver.Status().Input.Layout.Channels)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	full := false
	a.edit(func() {
		if full = len(a.listeners) == maxListeners; !full {
			a.listeners = append(a.listeners, l)
		}
	})
	if full {
		http.Error(w, "too many are listening already", http.StatusServiceUnavailable)
		return
	}
	defer a.edit(func() { a.listeners = slices.DeleteFunc(a.listeners, func(other *listener) bool { return other == l }) })
	s.push(w, r, func(ctx context.Context) iter.Seq[[]byte] { return s.scope.sounds(ctx, l) })
}

// sounds yields a listener's audio as 16-bit PCM, until ctx ends.
func (s *Scope) sounds(ctx context.Context, l *listener) iter.Seq[[]byte] {
	const shortest = audio.Rate / 25 // samples in a message
	return func(yield func([]byte) bool) {
		for e := (ear{mode: l.mode}); ; {
			select {
			case <-ctx.Done():
				return
			case heard := <-l.queue:
				s.audience.edit(func() { l.queued -= heard.Len() })
				tuned := tuning{rate: heard.rate}
				if status := s.receiver.Status(); l.antenna > 0 {
					tuned.offset, tuned.bandwidth = status.Offset, status.Bandwidth
				}
				e.hear(heard.Block, tuned)
				heard.Release()
			}
			if pairs := len(e.sound) / 2; 2*pairs >= shortest && !yield(e.take(pairs)) {
				return
			}
		}
	}
}

// tuning is the rate of some samples, and the band of them that is wanted; all of them if its width is 0.
type tuning struct{ rate, offset, bandwidth float64 }

// ear demodulates. An antenna is first tuned as the stations' own are, so that the two compare.
type ear struct {
	mode        audio.Mode
	tuning      tuning
	shifter     dsp.Shifter
	filter      *dsp.Resampler
	demodulator *audio.Demodulator // nil at a rate that has no sound

	z       []complex64
	in, out dsp.Tile
	sound   []float32
}

func (e *ear) hear(b *dsp.Block, t tuning) {
	if t != e.tuning {
		e.tune(t)
	}
	e.z = slices.Grow(e.z[:0], b.Len())[:b.Len()]
	b.Layout.Format.Decode(e.z, b.Data)
	vec.Blank(dsp.Floats(e.z), dsp.Floats(e.z), dsp.Absurd)
	if e.filter != nil {
		e.in.Resize(1, len(e.z))
		e.in.Load(e.z)
		e.shifter.Shift(e.in)
		e.filter.Resample(&e.out, e.in)
		e.z = slices.Grow(e.z[:0], e.out.Len())[:e.out.Len()]
		e.out.Store(e.z)
	}
	if e.demodulator != nil {
		e.sound = e.demodulator.Append(e.sound, e.z)
	}
}

func (e *ear) tune(t tuning) {
	rate := t.rate
	e.tuning, e.filter, e.demodulator = t, nil, nil
	if t.bandwidth > 0 {
		rate /= float64(int(t.rate / max(t.bandwidth, audio.MinRate)))
		e.shifter, e.filter = dsp.Shifter{Frequency: -t.offset / t.rate}, dsp.NewResampler(t.rate, rate, 0.9*t.bandwidth, 0.1*rate)
	}
	if rate >= audio.MinRate && rate <= audio.MaxRate {
		e.demodulator = audio.New(e.mode, rate)
	}
}

// take removes so many pairs of samples from the sound, and returns them as PCM.
func (e *ear) take(pairs int) []byte {
	z, pcm := make([]complex64, pairs), make([]byte, pairs*dsp.CI16.Size())
	e.sound = slices.Delete(e.sound, 0, copy(dsp.Floats(z), e.sound))
	dsp.CI16.Encode(pcm, z)
	return pcm
}
