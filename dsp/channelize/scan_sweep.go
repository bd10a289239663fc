package channelize

import "github.com/unmix-sdr/unmix/dsp"

// Sweep is an unbroken stretch of the stream, and the channels that are open over it. Any number of goroutines may cut
// channels from it at once. The zero value is ready for a Scanner.
type Sweep struct {
	Start, End int64 // in the input's frames
	Pieces     []Piece
	Floor      float64 // the power a frame of the quietest antenna's noise, over the whole band
	Passed     int     // channels so far that were not followed because MaxChannels were
	Flaws      Flaws   // of the input so far

	spectra []spectrum
	antenna int // the quietest
}

// Piece is a channel's share of a Sweep.
type Piece struct {
	Channel *Channel
	Last    bool // the channel closes; if it opens again, its frames show a gap

	band passband // what its neighbours leave it
}

// Background returns the spectra of the quietest antenna, as one CF32 channel in which the bins of the stream's window k
// begin at frame k·size. The caller releases it.
func (w *Sweep) Background(pool *dsp.Pool) *dsp.Block {
	size := w.spectra[0].Len()
	b := pool.Get(dsp.Layout{Format: dsp.CF32, Channels: 1}, w.Start/int64(size/4*3)*int64(size), len(w.spectra)*size)
	for i, s := range w.spectra {
		s.Select(w.antenna, w.antenna+1).Store(b.Samples()[i*size:])
	}
	return b
}

// Cutter cuts one channel out of sweeps. The zero value is ready.
type Cutter struct {
	filter *filter
	pool   dsp.Pool
}

// Cut returns all the antennas of a piece, as CF32 in the channel's frames, or nil if no frame falls within the sweep.
// The caller releases the block.
func (c *Cutter) Cut(w *Sweep, p Piece) *dsp.Block {
	if c.filter == nil {
		c.filter = newFilter(w.spectra[0].Len(), p.Channel.Decimation, p.band)
	} else if c.filter.band != p.band {
		c.filter.SetBand(p.band)
	}
	return c.filter.Extract(nil, &c.pool, w.spectra...)
}
