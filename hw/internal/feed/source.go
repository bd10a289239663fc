package feed

import (
	"context"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

const (
	pollInterval = 100 * time.Millisecond
	patience     = 50 // polls without a sample; counting them, not seconds, forgives a process that was suspended
)

// Radio is a device that is streaming into a Queue. A Source calls its methods one at a time, and none after Close.
type Radio interface {
	Tune(hz float64) error
	SetGain(channel int, dB float64) error

	// Poll is called ten times a second. An error ends the stream.
	Poll() error

	Close() error
}

// Source is a running radio. It implements hw.Divisible and hw.Tuner, and puts the radio's name on every error.
type Source struct {
	queue    *Queue
	stop     context.CancelFunc
	watching sync.WaitGroup

	mu    sync.Mutex
	radio Radio // nil once closed
	info  hw.Info
}

// NewSource takes charge of a radio.
func NewSource(info hw.Info, radio Radio, queue *Queue) *Source {
	ctx, stop := context.WithCancel(context.Background())
	s := &Source{queue: queue, stop: stop, radio: radio, info: info}
	s.watching.Go(func() { queue.End(s.watch(ctx)) })
	return s
}

// watch returns when the radio fails, falls silent or is closed.
func (s *Source) watch(ctx context.Context) error {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	var received int64
	for silent := 0; silent < patience; silent++ {
		select {
		case <-ctx.Done():
			return Named(s.Info().Name, fs.ErrClosed)
		case <-ticker.C:
		}
		if err := s.control(Radio.Poll); err != nil {
			return err
		}
		if now := s.queue.Received(); now != received {
			received, silent = now, -1
		}
	}
	return fmt.Errorf("%s: no samples for %v: plug it in again, or try a powered hub", s.Info().Name, patience*pollInterval)
}

func (s *Source) control(call func(Radio) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.radio == nil {
		return Named(s.info.Name, fs.ErrClosed)
	}
	return Named(s.info.Name, call(s.radio))
}

// Info describes the stream, at the frequency last tuned to.
func (s *Source) Info() hw.Info {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.info
}

// Read waits for the next block.
func (s *Source) Read(ctx context.Context) (*dsp.Block, error) { return s.queue.Read(ctx) }

// LimitBlocks implements hw.Divisible.
func (s *Source) LimitBlocks(frames int) int { return s.queue.LimitBlocks(frames) }

// Tune moves every channel to a new centre.
func (s *Source) Tune(hz float64) error {
	return s.control(func(r Radio) error {
		err := r.Tune(hz)
		if err == nil {
			s.info.Frequency = hz
		}
		return err
	})
}

// SetGains sets one gain for all channels, or one for each.
func (s *Source) SetGains(dB []float64) error {
	return s.control(func(r Radio) error {
		gains, err := Gains(dB, s.info.Layout.Channels)
		if err != nil {
			return err
		}
		for channel, gain := range gains {
			if err := r.SetGain(channel, gain); err != nil {
				return err
			}
		}
		return nil
	})
}

// Close stops the radio and frees it.
func (s *Source) Close() error {
	s.stop()
	s.watching.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	radio := s.radio
	if s.radio = nil; radio == nil {
		return nil
	}
	return Named(s.info.Name, radio.Close())
}
