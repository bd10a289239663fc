package channelize

import (
	"math/bits"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	gridBins     = 16   // the antennas are compared in cells of this many bins
	roundSpectra = 16   // the fewest that the weights are fitted afresh after
	roundSeconds = 0.05 // the least time between fits
	liveSeconds  = 0.09 // the longest that live input waits for the first fit
	leadSpectra  = 64   // the most that wait for it
)

// Canceller takes the local noise out of the whole band. Its one output is the reference antenna, less what the others
// predict of the noise in it, by weights that are smooth in frequency and in time. docs/cancel.md has the method.
// One goroutine uses it at a time.
type Canceller struct {
	bank       *bank
	correlator *correlator
	planner    *planner
	beam       *beam

	waiting []*spectrum // oldest first
	spare   []*spectrum
	lead    int // spectra that wait for the first fit; 0 once it is made
	round   int // spectra from one fit to the next
	stride  int // one spectrum in this many is measured
	count   int // spectra since the last fit
	ended   bool
}

// NewCanceller returns a Canceller for two or more antennas, sampled at a rate in hertz. A recording's start waits
// until it can be as clean as the rest, and a live stream's for less than a tenth of a second.
func NewCanceller(layout dsp.Layout, rate float64, live bool) *Canceller {
	size := 1 << (bits.Len(uint(min(max(rate/16, 256), 4096))) - 1)
	perSecond := rate / float64(size/4*3)
	stride := max(int(roundSeconds*perSecond/roundSpectra), 1)
	c := &Canceller{
		bank:       newBank(layout, size),
		correlator: newCorrelator(layout.Channels, size),
		planner:    newPlanner(layout.Channels, size/gridBins, rate),
		beam:       newBeam(layout.Channels, size),
		lead:       leadSpectra,
		round:      roundSpectra * stride * max(layout.Channels/4, 1), // more weights need more evidence
		stride:     stride,
	}
	if live {
		c.lead = min(max(int(liveSeconds*perSecond), 1), leadSpectra)
	}
	return c
}

// Write takes the next block, and with it the caller's hold. A jump in Start is a gap.
func (c *Canceller) Write(b *dsp.Block) { c.bank.Write(b) }

// End says that there are no more blocks, so that Next gives the rest.
func (c *Canceller) End() {
	c.bank.End()
	c.ended = true
}

// Next returns the next block of the output: one CF32 channel, with the input's frame numbers and gaps. It returns nil
// if more input is needed, or after End if there is no more. The caller releases the block.
func (c *Canceller) Next() *dsp.Block {
	for len(c.waiting) < max(c.lead, 1) {
		if !c.read() {
			break
		}
	}
	if len(c.waiting) == 0 || len(c.waiting) < c.lead && !c.ended {
		return nil
	}
	if c.lead > 0 || c.count >= c.round {
		if c.correlator.fresh > 0 {
			c.beam.steer(c.planner.plan(c.correlator), c.lead == 0)
		}
		c.lead, c.count = 0, 0
	}
	s := c.waiting[0]
	c.waiting = slices.Delete(c.waiting, 0, 1)
	c.spare = append(c.spare[:0], s)
	return c.beam.form(s)
}

// read measures the bank's next spectrum and queues it, and reports whether there was one.
func (c *Canceller) read() bool {
	if len(c.spare) == 0 {
		c.spare = append(c.spare, new(spectrum))
	}
	s := c.spare[0]
	if !c.bank.Next(s) {
		return false
	}
	c.waiting, c.spare = append(c.waiting, s), c.spare[:0]
	c.correlator.add(s, c.lead > 0 || c.count%c.stride == 0)
	c.count++
	return true
}

// Flaws returns those of the input so far.
func (c *Canceller) Flaws() Flaws { return c.bank.Flaws() }

// Removed returns how far the noise between the stations is under the reference antenna's: the mean, in dB, over the
// band and over the stream so far.
func (c *Canceller) Removed() float64 { return c.planner.removed / float64(max(c.planner.measured, 1)) }

// Close releases the blocks that the Canceller holds.
func (c *Canceller) Close() { c.bank.Close() }
