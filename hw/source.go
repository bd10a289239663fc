// Package hw says where samples come from. Its sub-packages are the sources.
package hw

import (
	"cmp"
	"context"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
)

// Info describes a source's stream.
type Info struct {
	Name      string // what the user calls it: a path or a device
	Kind      string // the file format or the driver, such as "sigmf"
	Layout    dsp.Layout
	Rate      float64 // frames a second
	Frequency float64 // Hz at the centre; 0 if unknown
	Samples   int64   // frames in all; 0 if unknown or endless
	Live      bool    // frames arrive at their own pace and cannot be held back
	Replayed  bool    // though live, it is a recording or a simulation that is played at its own pace
	Coherent  bool    // the channels come from one clock and start together

	// Of a recording only:
	Stored string        // the sample type in the file, which may be converted to the layout's
	Length time.Duration // of all of it, gaps included, whichever part is played and however often; 0 if unknown
}

// Source is a stream of frames from an array of antennas. One goroutine uses it at a time.
type Source interface {
	Info() Info

	// Read waits for the next block, which is never empty, and which the caller releases. Blocks come in order, from
	// frame 0; a jump in Start marks lost frames. The stream ends with io.EOF, or with the context's error.
	Read(ctx context.Context) (*dsp.Block, error)

	// Close frees the source. Blocks that were read stay valid until released.
	Close() error
}

// Divisible is a Source that can deliver shorter blocks, for the sake of latency.
type Divisible interface {
	Source

	// LimitBlocks, called before the first Read, keeps blocks to the given number of frames, which is at least 1. It
	// returns the most that a block will have.
	LimitBlocks(frames int) int
}

// Aligned is a Source that may be made of receivers which had to be aligned.
type Aligned interface {
	// Alignment returns how the receivers stand, and how many I or Q values they have clipped, which aligned samples do
	// not show. The status is nil if there is no alignment. Any goroutine may call it.
	Alignment() (status *align.Status, clipped int64)
}

// BlockFrames returns a length of block that stays in cache.
func BlockFrames(layout dsp.Layout) int {
	const mostFrames, mostBytes, multiple = 32768, 1 << 18, 1024
	return min(mostFrames, mostBytes/layout.FrameSize()/multiple*multiple)
}

// CloseAll closes sources, and returns the first error.
func CloseAll(sources []Source) (err error) {
	for _, source := range sources {
		err = cmp.Or(err, source.Close())
	}
	return err
}

// Settings are what a user asks of a radio. A zero field leaves the driver's default.
type Settings struct {
	Frequency float64   // Hz
	Rate      float64   // frames a second
	Gains     []float64 // dB: one for all channels, or one for each
	PPM       int       // the crystal's error
	BiasTee   bool
}

// Tuner is a Source that can be retuned while it runs. Any goroutine may call its methods.
type Tuner interface {
	Tune(hz float64) error
	SetGains(dB []float64) error
}

// Device is a radio that a driver has found.
type Device struct {
	Input       string // what to type to open it, such as "rtl:0"
	Description string // its model and serial number
}
