package ica

import (
	"fmt"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
)

// Separator separates a stream of complex samples: a Learner and the applying of its weights, on one goroutine.
//
// It learns on samples before it applies weights to them, so its output lags its input by up to Latency samples, and
// the end of a stream needs Flush. Output sample t belongs to input sample t. The same samples give the same output
// however they are cut into calls.
type Separator struct {
	learner  *Learner
	layout   dsp.Layout
	size     int        // frames in a block
	filling  *dsp.Block // the next block, of which filled frames have come
	filled   int
	next     int64
	inputs   dsp.Pool
	outputs  dsp.Pool
	weights  Weights
	stations []Station
	flaws    Flaws
}

// NewSeparator returns a Separator, or an error for options that make no sense.
func NewSeparator(o Options) (*Separator, error) {
	learner, err := NewLearner(o)
	if err != nil {
		return nil, err
	}
	return &Separator{
		learner: learner,
		layout:  dsp.Layout{Format: dsp.CF32, Channels: o.Channels},
		size:    min(learner.options.LookAhead/32, 2048),
	}, nil
}

// Latency returns the most samples by which the output lags the input.
func (s *Separator) Latency() int { return s.learner.options.LookAhead + 2*s.size }

// Stations returns those that are on at the last sample given out.
func (s *Separator) Stations() []Station { return s.stations }

// Flaws returns those of the input, up to the last sample given out.
func (s *Separator) Flaws() Flaws { return s.flaws }

// Process takes the next samples of each antenna, appends those that are ready to each lane of dst, and returns it.
// dst may be nil. It panics unless there is a slice for each antenna, and all are of one length.
func (s *Separator) Process(dst, antennas [][]complex64) [][]complex64 {
	if len(antennas) != s.layout.Channels ||
		slices.ContainsFunc(antennas, func(y []complex64) bool { return len(y) != len(antennas[0]) }) {
		panic(fmt.Sprintf("ica: Process needs %d antennas of one length", s.layout.Channels))
	}
	for done := 0; done < len(antennas[0]); {
		if s.filling == nil {
			s.filling, s.filled = s.inputs.Get(s.layout, s.next, s.size), 0
		}
		n := min(len(antennas[0])-done, s.size-s.filled)
		part := dsp.Block{Layout: s.layout, Data: s.filling.Frames(s.filled, s.filled+n)}
		for k, y := range antennas {
			part.SetChannel(k, dsp.Bytes(y[done:done+n]))
		}
		if done, s.filled = done+n, s.filled+n; s.filled == s.size {
			s.learn()
			dst = s.drain(dst)
		}
	}
	return s.drain(dst)
}

// Flush appends all the samples that are still held to each lane of dst, and returns it. The stream may go on after it.
func (s *Separator) Flush(dst [][]complex64) [][]complex64 {
	if s.filling != nil {
		s.learn()
	}
	s.learner.Flush()
	return s.drain(dst)
}

func (s *Separator) learn() {
	s.filling.Data = s.filling.Frames(0, s.filled)
	s.next = s.filling.End()
	s.learner.Learn(s.filling)
	s.filling = nil
}

func (s *Separator) drain(dst [][]complex64) [][]complex64 {
	lanes := dsp.Layout{Format: dsp.CF32, Channels: s.learner.Lanes()}
	if dst == nil {
		dst = make([][]complex64, lanes.Channels)
	}
	for x := s.learner.Next(&s.weights); x != nil; x = s.learner.Next(&s.weights) {
		z := s.outputs.Get(lanes, x.Start, x.Len())
		s.flaws.Add(s.weights.Apply(z, x))
		for k := range lanes.Channels {
			had := len(dst[k])
			dst[k] = slices.Grow(dst[k], z.Len())[:had+z.Len()]
			z.Channel(dsp.Bytes(dst[k][had:]), k)
		}
		s.stations = s.weights.Spans[len(s.weights.Spans)-1].Stations
		x.Release()
		z.Release()
	}
	return dst
}
