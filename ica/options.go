package ica

import (
	"cmp"
	"fmt"

	"github.com/unmix-sdr/unmix/dsp"
)

// Options configure a Learner or a Separator. Only Channels is needed.
type Options struct {
	Channels  int      // antennas, from 1 to dsp.MaxChannels
	Lanes     int      // outputs, at most Channels; 0 for as many as Channels
	LookAhead int      // most frames by which the output lags the input; 0 for DefaultLookAhead
	Bandwidth float64  // the share of the sample rate, round 0 Hz, that a filter has passed; 0 for all
	Method    Method   // the zero value is automatic, and best
	Scratch   *Scratch // to share with other Learners; nil for its own
	Pair      Pair     // lends a second core; nil for none

	// Abandon, once closed, makes a Learner stop deciding, within a fit or two. The blocks that it holds then never come out.
	Abandon <-chan struct{}
}

// The look-ahead, in frames, that serves a recording best, and the least and the most that it may be.
const (
	DefaultLookAhead = 1 << 17
	MinLookAhead     = 1 << 10
	MaxLookAhead     = 1 << 20
)

// complete fills in the defaults, and checks the result.
func (o Options) complete() (Options, error) {
	o.Lanes, o.LookAhead = cmp.Or(o.Lanes, o.Channels), cmp.Or(o.LookAhead, DefaultLookAhead)
	o.Bandwidth = cmp.Or(o.Bandwidth, 1)
	switch {
	case o.Channels < 1 || o.Channels > dsp.MaxChannels:
		return o, fmt.Errorf("ica: %d channels; an array has from 1 to %d", o.Channels, dsp.MaxChannels)
	case o.Lanes < 1 || o.Lanes > o.Channels:
		return o, fmt.Errorf("ica: %d lanes; %d channels give from 1 to %[2]d", o.Lanes, o.Channels)
	case o.LookAhead < MinLookAhead || o.LookAhead > MaxLookAhead:
		return o, fmt.Errorf("ica: a look-ahead of %d frames; it is from %d to %d", o.LookAhead, MinLookAhead, MaxLookAhead)
	case !(o.Bandwidth > 0 && o.Bandwidth <= 1):
		return o, fmt.Errorf("ica: a bandwidth of %g; it is a share of the sample rate, up to 1", o.Bandwidth)
	}
	return o, o.Method.check()
}

func (o *Options) abandoned() bool {
	select {
	case <-o.Abandon:
		return true
	default:
		return false
	}
}
