package channelize

import "github.com/unmix-sdr/unmix/dsp"

// MaxChannels is how many channels a Scanner follows at once.
const MaxChannels = 64

// Channel is an occupied stretch of the band. It never changes, and a station that comes back has the same one.
type Channel struct {
	ID         int     // from 1
	Centre     float64 // what its frames have at 0 Hz
	Width      float64
	Decimation int // a power of two: its frame m is the input's frame m·Decimation
}

// Piece is a channel's share of one spectrum.
type Piece struct {
	Channel *Channel
	Block   *dsp.Block // CF32, all the antennas, in the channel's frames; the caller releases it. Nil only with Last.
	Last    bool       // the channel closes; if it opens again, its frames show a gap
}
