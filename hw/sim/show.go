package sim

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
)

// Actor is a station of a Show, and what it is doing.
type Actor struct {
	Name   string `json:"name"`
	On     bool   `json:"on"`
	Moving bool   `json:"moving"`
}

// Show is an endless source of stations on one frequency that are worth watching and hearing. Any goroutine may direct them.
type Show struct {
	*Source
	mu   sync.Mutex
	cast []Actor
}

// NewShow returns five antennas that hear four stations. A jammer stands by.
func NewShow() (*Show, error) {
	source, err := New(Scene{Antennas: 5, Rate: 1e6, Frequency: 433.92e6, Seed: 3, Stations: []Station{
		{Modulation: QPSK, SNR: 13, SymbolRate: 142e3, Offset: 3100},
		{Modulation: FM, SNR: 17, Bandwidth: 160e3, Offset: -6300, Tune: odeToJoy},
		{Modulation: QAM16, SNR: 14, SymbolRate: 96e3, Offset: -1700},
		{Modulation: AM, SNR: 14, Bandwidth: 9e3, Offset: 21e3, Tune: frereJacques},
		{Modulation: Gaussian, SNR: 26, Bandwidth: 500e3},
	}})
	return &Show{Source: source, cast: []Actor{{"QPSK", true, false}, {"FM", true, false}, {"16-QAM", true, false}, {"AM", true, false}, {"Jammer", false, false}}}, err
}

// Cast returns the stations.
func (s *Show) Cast() []Actor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.cast)
}

// Direct has the station of that name do as told.
func (s *Show) Direct(a Actor) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := slices.IndexFunc(s.cast, func(known Actor) bool { return known.Name == a.Name })
	if k < 0 {
		return fmt.Errorf("the demo has no station %q", a.Name)
	}
	s.cast[k] = a
	return nil
}

// Read makes the next block.
func (s *Show) Read(ctx context.Context) (*dsp.Block, error) {
	const pace = 0.1 // turns a second by which a moving station's phase draws apart on neighbouring antennas
	s.mu.Lock()
	for k, a := range s.cast {
		if s.scene.Stations[k].On = nil; a.On {
			s.scene.Stations[k].On = always
		}
		if gains := s.channel.rays[k].gains; a.Moving {
			for i := range gains {
				gains[i] *= phasor(pace * float64(i) * blockFrames / s.scene.Rate)
			}
			s.mixing = s.channel.mixing()
		}
	}
	s.mu.Unlock()
	return s.Source.Read(ctx)
}
