package audio

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Mode is a kind of modulation, by its name.
type Mode string

// The modes.
const (
	AM  Mode = "am"
	NFM Mode = "nfm" // narrow FM, with no de-emphasis, so that data decoders can read it
	WFM Mode = "wfm" // broadcast FM, in mono
	USB Mode = "usb"
	LSB Mode = "lsb"
)

// band is what a filter passes, in Hz: its gain is a half at ±width/2, and falls from 1 to nothing over edge.
type band struct{ width, edge float64 }

// design is what sets a mode apart. Frequencies are in Hz.
type design struct {
	rate    float64 // at which the channel is detected
	channel band
	sound   band

	core      float64 // the width of what marks a station's centre; 0 if there is no carrier to find
	middle    float64 // of a sideband, from its suppressed carrier
	deviation float64 // of FM, that gives the loudness
	emphasis  float64 // seconds
}

var designs = map[Mode]design{
	AM:  {rate: 24e3, channel: band{10e3, 2e3}, sound: band{12e3, 3e3}, core: 1e3},
	NFM: {rate: 48e3, channel: band{18e3, 3e3}, sound: band{14e3, 2e3}, core: 14e3, deviation: 6e3},
	WFM: {rate: 288e3, channel: band{240e3, 40e3}, sound: band{33.5e3, 3.5e3}, core: 200e3, deviation: 75e3, emphasis: 50e-6},
	USB: {rate: 12e3, channel: band{3e3, 300}, sound: band{9e3, 2.5e3}, middle: 1650},
	LSB: {rate: 12e3, channel: band{3e3, 300}, sound: band{9e3, 2.5e3}, middle: -1650},
}

// Modes returns them all, in order of name.
func Modes() []Mode { return slices.Sorted(maps.Keys(designs)) }

// Parse returns the mode of a name, in either case.
func Parse(name string) (Mode, error) {
	mode := Mode(strings.ToLower(name))
	if _, ok := designs[mode]; !ok {
		return "", fmt.Errorf("%q is no mode: want one of %v", name, Modes())
	}
	return mode, nil
}
