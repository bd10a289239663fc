// Package sim simulates stations heard by an array of antennas, and measures a separator's outputs against what was
// really sent.
//
// A Scene says what is on the air. New streams it as a hw.Source, in constant memory; Record holds all of it, with the
// true sources and channel. A scene always gives the same samples.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
)

// Scene is some stations and the array that hears them. Receiver noise is white, independent and equal on all antennas,
// and the sum is scaled to sit safely inside full scale.
type Scene struct {
	Antennas  int     // 0 means one for each station, and at least two
	Rate      float64 // frames a second; 0 means a million
	Frequency float64 // Hz at the centre
	Samples   int64   // frames in all; 0 is endless
	Seed      uint64
	Format    dsp.Format
	Stations  []Station
}

// Station is one transmitter. Its signal has unit power while it is on.
type Station struct {
	Modulation Modulation
	SNR        float64      // dB on an average antenna, against the noise of the whole band
	Offset     float64      // Hz from the centre to the carrier
	SymbolRate float64      // Bd, for PSK, QAM, FSK and OOK; 0 means an eighth of the sample rate
	Bandwidth  float64      // Hz, for FM, AM, SSB and Gaussian; 0 means a fifth of the sample rate
	Tune       []Note       // what FM and AM play; nil for noise-like audio
	Duty       float64      // share of OOK's symbols that are keyed; 0 means half
	Doppler    float64      // Hz, the most by which a ray is shifted; 0 is a still channel
	On         []Interval   // in order; nil is always
	Steering   []complex128 // the direct ray's relative gain on each antenna; nil draws one
}

// Interval is the frames from From up to To.
type Interval struct{ From, To int64 }

var always = []Interval{{0, math.MaxInt64}}

// withDefaults returns a copy of s with its zero fields filled in.
func (s Scene) withDefaults() Scene {
	s.Antennas = cmp.Or(s.Antennas, max(len(s.Stations), 2))
	s.Rate = cmp.Or(s.Rate, 1e6)
	s.Stations = slices.Clone(s.Stations)
	for i := range s.Stations {
		st := &s.Stations[i]
		st.SymbolRate = cmp.Or(st.SymbolRate, s.Rate/8)
		st.Bandwidth = cmp.Or(st.Bandwidth, s.Rate/5)
		st.Duty = cmp.Or(st.Duty, 0.5)
		if st.On == nil {
			st.On = always
		}
	}
	return s
}

func (s Scene) check() error {
	switch {
	case s.Antennas < 1 || s.Antennas > dsp.MaxChannels:
		return fmt.Errorf("an array has 1 to %d antennas, not %d", dsp.MaxChannels, s.Antennas)
	case !positive(s.Rate, math.MaxFloat64):
		return errors.New("the sample rate must be positive")
	case s.Samples < 0:
		return errors.New("the length must not be negative")
	}
	for i, st := range s.Stations {
		if err := st.check(s); err != nil {
			return fmt.Errorf("station %d: %w", i+1, err)
		}
	}
	return nil
}

func (st Station) check(s Scene) error {
	const widestSNR = 150 // dB: more than float32 can hold
	switch {
	case int(st.Modulation) >= len(modulationNames):
		return errors.New("unknown modulation")
	case !within(st.SNR, -widestSNR, widestSNR):
		return fmt.Errorf("the SNR must be within ±%d dB", widestSNR)
	case !within(st.Offset, -s.Rate/2, s.Rate/2):
		return errors.New("the offset must be within half the sample rate")
	case !within(st.Doppler, 0, s.Rate/2):
		return errors.New("the Doppler shift must be from 0 to half the sample rate")
	case !positive(st.SymbolRate, s.Rate), !positive(st.Bandwidth, s.Rate):
		return errors.New("the symbol rate and bandwidth must be positive, and no more than the sample rate")
	case !positive(st.Duty, 1):
		return errors.New("the duty must be from 0 to 1")
	case st.Steering != nil && (len(st.Steering) != s.Antennas || !positive(meanPower(st.Steering), math.MaxFloat64)):
		return fmt.Errorf("the steering vector must have %d finite gains, not all zero", s.Antennas)
	}
	var end int64
	for _, on := range st.On {
		if on.From < end || on.To < on.From {
			return errors.New("the times on air must be in order, and not overlap")
		}
		end = on.To
	}
	return nil
}

// within and positive are false for NaN.
func within(x, lo, hi float64) bool { return x >= lo && x <= hi }
func positive(x, hi float64) bool   { return x > 0 && x <= hi }

// during yields the parts of a window in which the station is on.
func (st *Station) during(from, to int64) func(yield func(from, to int64) bool) {
	return func(yield func(from, to int64) bool) {
		for _, on := range st.On {
			if a, b := max(on.From, from), min(on.To, to); a < b && !yield(a, b) {
				return
			}
		}
	}
}

// Each part of a scene draws from a stream of its own, so that changing one leaves the others as they were.
const (
	noiseStream = iota
	steeringStream
	scatterStream
	firstStationStream
)

func (s Scene) random(stream int) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15 // spreads neighbouring numbers over all the bits
	return rand.New(rand.NewPCG((s.Seed+1)*golden, (s.Seed<<20+uint64(stream)+1)*golden))
}

// gaussian draws a circular complex number of unit power.
func gaussian(r *rand.Rand) complex128 {
	return complex(r.NormFloat64()/math.Sqrt2, r.NormFloat64()/math.Sqrt2)
}

// phasor returns the point that many turns round the unit circle.
func phasor(turns float64) complex128 {
	sin, cos := math.Sincos(2 * math.Pi * (turns - math.Floor(turns)))
	return complex(cos, sin)
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
