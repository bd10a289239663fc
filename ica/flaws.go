package ica

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
)

// Flaws counts what is wrong with an input. A value is one I or one Q.
type Flaws struct {
	Invalid int64 // values that are NaN, infinite or absurd, and were taken as zero
	Clipped int64 // integer values at full scale
	Zeros   int64 // frames in runs of 16 or more that are zero on every channel, judged within each block
}

// Add adds the counts of g to f.
func (f *Flaws) Add(g Flaws) {
	f.Invalid += g.Invalid
	f.Clipped += g.Clipped
	f.Zeros += g.Zeros
}

// zeroRun is the least number of zero frames that is a dropout rather than chance.
const zeroRun = 16

// countZeros returns the number of frames of x that lie in runs of zeros.
func countZeros(x *dsp.Block) int {
	if x.Layout.Format == dsp.CF32 {
		return inZeroRuns(x.Samples(), x.Layout.Channels) // as numbers, since −0 is zero too
	}
	return inZeroRuns(x.Data, x.Layout.FrameSize())
}

// inZeroRuns probes one frame in zeroRun, which meets every run that counts, and scans outwards from a hit. A frame has
// width elements.
func inZeroRuns[T byte | complex64](x []T, width int) (frames int) {
	isZero := func(at int) bool { return !slices.ContainsFunc(x[at:at+width], func(v T) bool { return v != 0 }) }
	for at := nextZero(x, 0, zeroRun*width); at < len(x); at = nextZero(x, at+zeroRun*width, zeroRun*width) {
		if !isZero(at) {
			continue
		}
		from := at
		for from > 0 && isZero(from-width) {
			from -= width
		}
		for at < len(x) && isZero(at) {
			at += width
		}
		if n := (at - from) / width; n >= zeroRun {
			frames += n
		}
	}
	return frames
}

// nextZero returns the first place, from at on in strides, where x is zero or has ended.
// Alone, the loop stays in registers.
//
//go:noinline
func nextZero[T byte | complex64](x []T, at, stride int) int {
	for uint(at) < uint(len(x)) && x[at] != 0 {
		at += stride
	}
	return at
}
