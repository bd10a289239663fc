package stream

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica"
)

const (
	longestBatch = 1 << 12 // frames that are waited for, so that the noise before a burst is known for noise
	meterGrain   = 128     // frames that are on or off together
	meterMemory  = 1 << 14 // frames over which the SINR is taken

	// A station that has reached plain times the power of the noise is off while under quiet times it. A weaker one is
	// on as long as its channel is open.
	plain, quiet = 8, 2
)

// soleAntenna is the steering vector of every station on one antenna.
var soleAntenna = []complex128{1}

// meter measures the station that a channel of one antenna is.
type meter struct {
	batchLen int
	batch    *dsp.Block // not yet measured; nil if empty

	peak           float64 // power of a grain
	energy, frames float64 // while on, fading
	powers         []float64
	spans          []ica.Span
}

// gather adds a block to the batch, and takes the caller's hold, unless there is a gap between them.
func (m *meter) gather(b *dsp.Block) bool {
	if m.batch == nil {
		m.batch = b
		return true
	} else if m.batch.End() != b.Start {
		return false
	}
	copy(m.batch.Extend(b.Len()), b.Samples())
	b.Release()
	return true
}

// take returns the batch and its spans, given the power of the channel's noise.
func (m *meter) take(noise float64) (*dsp.Block, []ica.Span) {
	b, z, dst, powers := m.batch, m.batch.Samples(), m.spans[:0], m.powers[:0]
	grains := max(len(z)/meterGrain, 1)
	edge := func(grain int) int { return grain * len(z) / grains }
	for k := range grains {
		powers = append(powers, power(z[edge(k):edge(k+1)]))
		m.peak = max(m.peak, powers[k])
	}
	on := func(grain int) bool { return m.peak < plain*noise || powers[grain] >= quiet*noise }
	for from, to := 0, 1; from < grains; to++ {
		if to < grains && on(to) == on(from) {
			continue
		}
		span := ica.Span{Start: b.Start + int64(edge(from)), End: b.Start + int64(edge(to))}
		if on(from) {
			span.Stations = []ica.Station{m.measure(z[edge(from):edge(to)], noise)}
		}
		dst, from = append(dst, span), to
	}
	m.batch, m.spans, m.powers = nil, dst, powers
	return b, dst
}

func (m *meter) measure(z []complex64, noise float64) ica.Station {
	const silence, least, most = 1e-30, 0.1, 1e9 // a power, and the SINR's bounds
	level, frames := power(z), float64(len(z))
	kept := math.Exp(-frames / meterMemory)
	m.energy, m.frames = kept*m.energy+level*frames, kept*m.frames+frames

	sinr := min(max(m.energy/m.frames/(noise+silence)-1, least), most)
	station := ica.Station{
		ID: 1, Steering: soleAntenna, Verdict: ica.Separated,
		Level: 10 * math.Log10(level+silence), SINR: 10 * math.Log10(sinr),
	}
	if sinr < 1 {
		station.Verdict = ica.Searching
	}
	return station
}

func power(z []complex64) float64 { return vec.Energy(dsp.Floats(z)) / float64(len(z)) }
