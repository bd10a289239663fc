package stream

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
)

const (
	// scanLookAhead is the most frames of the input by which a channel's lanes lag. It bounds the memory of them all.
	scanLookAhead = 1 << 19

	// scanAhead is the sweeps, of some 25 ms, that are being made or used: few, so that they stay in cache.
	scanAhead = 3

	// idleLanes bounds the lanes of closed channels that are remembered, each of which may hold a file open.
	idleLanes = 256
)

// Channel is an occupied stretch of the band. It never changes.
type Channel struct {
	Frequency  float64 // Hz at its centre, counted from the band's own if that is unknown
	Bandwidth  float64 // Hz
	Rate       float64 // its frames a second
	Decimation int     // its frame m is the input's frame m·Decimation
}

// Part is some frames of one channel, over which the same stations are on.
type Part struct {
	Channel    *Channel
	Start, End int64         // in the input's frames
	Lanes      *dsp.Block    // CF32, in the channel's frames
	Stations   []ica.Station // in order of Lane, which counts within Lanes; an ID is unique over the run

	// Numbers counts the lanes of all channels from 0, in order of first use. A channel's first lane is used at once,
	// and any other is −1 until it carries a station.
	Numbers []int

	// Seats gives the full-band lane that each is put on, or −1. It is nil if no sink takes full-band lanes.
	Seats []int
}

// Lane returns the output on which one of the stations is to be found, from 0.
func (p *Part) Lane(station ica.Station) int {
	if p.Seats != nil {
		return p.Seats[station.Lane]
	}
	return p.Numbers[station.Lane]
}

// PartSink is a Sink that takes a Scan channel by channel. A Scan never calls its Write.
type PartSink interface {
	Sink

	// WritePart takes the next part, in order of Start. It is lent for the call only.
	WritePart(*Part) error

	// Forget says that a channel has no more parts. It is called for those idle longest, so that few are remembered.
	Forget(*Channel) error
}

// Scan finds the occupied channels of one source, and separates each by itself. It runs once.
//
//	read ─▶ scan ─▶ a learner for each channel, on every core ─▶ parts, in order of time ─▶ sinks
type Scan struct {
	engine
	scanner  *channelize.Scanner
	mostIdle int // closed channels that are remembered
}

// NewScan prepares a scan. Options.Lanes is the number of full-band lanes, and may exceed the antennas. The
// scanner's own delay comes on top of Options.Latency. The source remains the caller's, to close after Run.
func NewScan(source hw.Source, o Options) (*Scan, error) {
	info := source.Info()
	lanes := cmp.Or(o.Lanes, info.Layout.Channels)
	if lanes < 1 || lanes > dsp.MaxChannels {
		return nil, fmt.Errorf("%d lanes; a scan has from 1 to %d", lanes, dsp.MaxChannels)
	}
	// What no channel's learner would take is refused before there is one.
	if _, err := ica.NewLearner(ica.Options{Channels: info.Layout.Channels, Method: o.Method}); err != nil {
		return nil, err
	}
	t, err := fitLatency(source, o.Latency)
	if err != nil {
		return nil, err
	}
	t.lookAhead = min(t.lookAhead, scanLookAhead)
	return &Scan{newEngine(source, o, lanes, t), channelize.NewScanner(info.Layout, info.Rate), idleLanes / info.Layout.Channels}, nil
}

// Run is as Pipeline's. A sink that is no PartSink gets full-band lanes, with each station at its true frequency.
func (s *Scan) Run(ctx context.Context, sinks ...Sink) error {
	r := &scanRun{
		Scan: s, band: newBand(s, sinks),
		sweeps: make(chan *channelize.Sweep, scanAhead), vacant: make(chan *channelize.Sweep, scanAhead), chores: make(chan *track, channelize.MaxChannels),
	}
	for range scanAhead {
		r.vacant <- new(channelize.Sweep)
	}
	return s.drive(ctx, sinks, r.release, append(slices.Repeat([]func(inlet) error{r.work}, runtime.GOMAXPROCS(0)), r.scan, r.separate)...)
}

// scanRun holds what joins the stages of a running Scan.
type scanRun struct {
	*Scan
	band           *band
	sweeps, vacant chan *channelize.Sweep
	chores         chan *track // that have a piece to separate
	undone         sync.WaitGroup
}

// scan passes the blocks through the scanner.
func (r *scanRun) scan(in inlet) error {
	defer close(r.sweeps)
	for more := true; more; {
		var b *dsp.Block
		if b, more = <-in.blocks; more {
			r.scanner.Write(b)
		} else {
			r.scanner.End()
		}
		for {
			var s *channelize.Sweep
			select {
			case s = <-r.vacant:
			case <-in.failed:
				return nil
			}
			if !r.scanner.Next(s) {
				r.vacant <- s
				break
			}
			r.sweeps <- s
		}
	}
	return nil
}

// work separates whichever channel is next. Channels do not affect each other, so the order does not show.
func (r *scanRun) work(inlet) error {
	for t := range r.chores {
		t.separate()
		r.undone.Done()
	}
	return nil
}

// separate passes the sweeps through the channels' learners to the sinks.
func (r *scanRun) separate(inlet) error {
	defer close(r.chores)
	for s := range r.sweeps {
		for _, t := range r.band.take(s) {
			r.undone.Add(1)
			r.chores <- t
		}
		r.undone.Wait()
		r.vacant <- s
		if r.isOverdue() {
			return context.Canceled
		}
		if err := r.band.deliver(); err != nil {
			return err
		}
	}
	return r.band.finish()
}

// release gives back the blocks that are still held. The stages must have ended.
func (r *scanRun) release() {
	r.scanner.Close()
	r.band.release()
}
