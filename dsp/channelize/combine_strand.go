package channelize

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// strand is one channel on one of a Combiner's lanes.
type strand struct {
	id      int
	centre  float64
	step    int64 // the decimation
	bin     int   // nearest to the centre
	history dsp.History
	fft     *dsp.FFT

	// Gains of the bins round the centre, from the lowest.
	pass    []float32 // interpolates: flat wherever a filter of this decimation can be
	inside  []float32 // the channel's own width
	outside []float32 // what that leaves of white noise's power

	first   int64 // the window's first frame, in the channel's frames
	present bool  // some of the middle of the window is held

	narrow dsp.Tile
}

func newStrand(size int, channel *Channel) *strand {
	n := size / channel.Decimation
	s := &strand{
		id: channel.ID, centre: channel.Centre, step: int64(channel.Decimation), bin: int(math.Round(channel.Centre * float64(size))),
		history: dsp.History{Layout: dsp.Layout{Format: dsp.CF32, Channels: 1}}, fft: dsp.NewFFT(n),
		pass: make([]float32, n), inside: make([]float32, n), outside: make([]float32, n),
	}
	s.narrow.Resize(1, n)
	edge := edgeBins / float64(size)
	widest, own := passband{Width: 1 / float64(s.step), Edge: edge}, passband{Width: channel.Width, Edge: edge}
	for i := range n {
		distance := float64(s.bin+i-n/2)/float64(size) - s.centre
		gain := own.gain(distance)
		s.pass[i], s.inside[i], s.outside[i] = widest.gain(distance)/float32(n), gain/float32(n), max(1-gain*gain, 0)
	}
	vec.Sqrt(s.outside, s.outside)
	return s
}

// middle returns the frames of the window that are given out.
func (s *strand) middle() (from, to int64) {
	n := int64(s.narrow.Len())
	return s.first + n/8, s.first + n - n/8
}

// moveTo takes the window that starts at a frame of the input, and reports whether the channel is present in it.
func (s *strand) moveTo(origin int64) bool {
	s.first = origin / s.step
	from, to := s.middle()
	start, end := s.history.Unbroken(from, from)
	s.present = start < min(end, to)
	return s.present
}

// forget drops what comes before a frame of the input, and reports whether that was all.
func (s *strand) forget(before int64) bool {
	s.history.Forget(before / s.step)
	return s.history.End <= before/s.step
}

// makeRoom takes the noise out of the channel's part of a lane's spectrum.
func (s *strand) makeRoom(lane dsp.Tile) {
	s.eachRun(lane, s.outside, func(wide, _, gains []float32) { vec.Product(wide, wide, gains) })
}

// addFrames adds the channel to a lane's spectrum.
func (s *strand) addFrames(lane dsp.Tile) {
	s.history.Read(s.narrow, s.first)
	// The bins will give the shift to the nearest whole bin, counted from the window's origin.
	turns := s.centre*float64(s.step) - float64(s.bin)/float64(s.narrow.Len())
	(&dsp.Shifter{Frequency: turns, Phase: s.centre * float64(s.first*s.step)}).Shift(s.narrow)
	s.fft.Forward(s.narrow, s.narrow)
	s.eachRun(lane, s.pass, vec.AddProduct)
}

// addGaps gives back the noise that makeRoom took, for the frames that the channel lacks.
func (s *strand) addGaps(lane dsp.Tile, noise *dsp.Hiss, floor float64) {
	from, to := s.middle()
	if start, end := s.history.Unbroken(from, to); start == from && end >= to {
		return
	}
	noise.Fill(s.narrow, floor/float64(s.step))
	last := s.first + int64(s.narrow.Len())
	for start, end := s.history.Unbroken(s.first, last); start < min(end, last); start, end = s.history.Unbroken(end, last) {
		s.narrow.Slice(int(start-s.first), int(min(end, last)-s.first)).Clear()
	}
	s.fft.Forward(s.narrow, s.narrow)
	s.eachRun(lane, s.inside, vec.AddProduct)
}

// eachRun calls do on matching bins of a lane's spectrum and the channel's, and their gains.
func (s *strand) eachRun(lane dsp.Tile, gains []float32, do func(wide, narrow, gains []float32)) {
	eachRun(s.bin, len(gains)/2, lane.Len(), len(gains), func(wide, narrow, run int) {
		do(lane.Row(0)[wide:][:run], s.narrow.Row(0)[narrow:], gains)
		do(lane.Row(1)[wide:][:run], s.narrow.Row(1)[narrow:], gains)
		gains = gains[run:]
	})
}
