package ica

import (
	"fmt"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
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
	batch    int        // frames that are put together or taken apart at a time, so that they stay in cache
	filling  *dsp.Block // the next block, of which filled frames have come
	filled   int
	next     int64
	inputs   dsp.Pool
	outputs  dsp.Pool
	tile     dsp.Tile // between the callers' slices and frames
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
		batch:   max(2048/o.Channels&^15, 256),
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
	dst = s.reserve(dst, len(antennas[0]))
	for done := 0; done < len(antennas[0]); {
		if s.filling == nil {
			s.filling, s.filled = s.inputs.Get(s.layout, s.next, s.size), 0
		}
		n := min(len(antennas[0])-done, s.size-s.filled, s.batch)
		s.tile.Resize(len(antennas), n)
		for k, y := range antennas {
			s.tile.Select(k, k+1).Load(y[done : done+n])
			vec.Prefetch(dsp.Floats(y[done+n : min(done+2*n, len(y))])) // there are too many for the processor to follow
		}
		s.tile.Store(s.filling.Samples()[s.filled*len(antennas):])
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
	return s.drain(s.reserve(dst, 0))
}

// reserve makes room for n more samples in each lane, so that a long call does not grow them again and again.
func (s *Separator) reserve(dst [][]complex64, n int) [][]complex64 {
	if dst == nil {
		dst = make([][]complex64, s.learner.Lanes())
	}
	for k, lane := range dst {
		dst[k] = slices.Grow(lane, n)
	}
	return dst
}

func (s *Separator) learn() {
	s.filling.Data = s.filling.Frames(0, s.filled)
	s.next = s.filling.End()
	s.learner.Learn(s.filling)
	s.filling = nil
}

func (s *Separator) drain(dst [][]complex64) [][]complex64 {
	lanes := dsp.Layout{Format: dsp.CF32, Channels: s.learner.Lanes()}
	for x := s.learner.Next(&s.weights); x != nil; x = s.learner.Next(&s.weights) {
		z := s.outputs.Get(lanes, x.Start, x.Len())
		s.flaws.Add(s.weights.Apply(z, x))
		for at := 0; at < z.Len(); at += s.batch {
			s.tile.Resize(lanes.Channels, min(s.batch, z.Len()-at))
			s.tile.Load(z.Samples()[at*lanes.Channels:])
			for k, lane := range dst[:lanes.Channels] {
				dst[k] = slices.Grow(lane, s.tile.Len())[:len(lane)+s.tile.Len()]
				s.tile.Select(k, k+1).Store(dst[k][len(lane):])
			}
		}
		s.stations = s.weights.Spans[len(s.weights.Spans)-1].Stations
		x.Release()
		z.Release()
	}
	return dst
}
