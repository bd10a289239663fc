package web

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	silence    = 1e-30 // the least peak or power, so that its inverse and its logarithm are finite
	shapeScale = 1.6   // what full scale stands for in a shape
)

// plotter packs the points of one frame.
type plotter struct {
	points []complex64 // room for one trace
	frame  int         // so that each shows other points of the same samples
	data   []byte
}

// addRaw adds samples at a scale that fits them, and returns the value that 127 stands for. Damage is drawn as zero.
func (p *plotter) addRaw(samples []complex64) (peak float32) {
	x := dsp.Floats(p.thin(samples))
	vec.Blank(x, x, dsp.Absurd)
	peak = max(vec.Peak(x), silence)
	p.add(dsp.CI8.Limit() / peak)
	return peak
}

// addShape adds what suits a modulation best, and returns its name. If there is none, it adds zeros.
func (p *plotter) addShape(r symbol.Reading) (name string) {
	x := dsp.Floats(p.points)
	clear(x)
	switch {
	case len(r.Symbols) > 0:
		name = "constellation"
		p.thin(r.Symbols)
	case len(r.Trace) < 4*symbol.TraceSteps:
	case r.Rate > 0:
		name = "eye"
		p.follow(r.Trace[:len(r.Trace)/symbol.TraceSteps*symbol.TraceSteps], 1)
	default:
		name = "wave"
		p.follow(r.Trace, timeBase(r.Trace))
	}
	p.add(1 / shapeScale)
	return name
}

// follow fills the points with every so many values of a trace, from the start of some symbol.
func (p *plotter) follow(trace []float32, stride int) {
	x := dsp.Floats(p.points)
	from := p.frame * 97 * symbol.TraceSteps % max(len(trace)-stride*len(x), 1) / symbol.TraceSteps * symbol.TraceSteps
	for k := range x {
		x[k] = trace[(from+k*stride)%len(trace)]
	}
}

// timeBase returns the stride that leaves a wave some 40 values to a cycle, or as many as fill a sweep or two.
func timeBase(trace []float32) int {
	const perCycle, fewest, swing = 40, 320, 0.2
	cycles, high := 1, false
	for _, v := range trace {
		if high && v < -swing {
			cycles++
		}
		high = v > swing || high && v >= -swing
	}
	return max(min(len(trace)/cycles/perCycle, len(trace)/fewest), 1)
}

func (p *plotter) add(gain float32) {
	vec.Affine(dsp.Floats(p.points), dsp.Floats(p.points), gain, 0)
	p.data = appendCI8(p.data, p.points)
}

// thin fills the points with samples from all over src. Steps of the golden ratio cover src evenly and, unlike a fixed
// stride, fall in step with no symbol rate or carrier.
func (p *plotter) thin(src []complex64) []complex64 {
	for k := range p.points {
		_, at := math.Modf(float64(p.frame%1000*len(p.points)+k) * math.Phi)
		p.points[k] = src[int(at*float64(len(src)))]
	}
	return p.points
}

func appendCI8(dst []byte, z []complex64) []byte {
	had, size := len(dst), len(z)*dsp.CI8.Size()
	dst = slices.Grow(dst, size)[:had+size]
	dsp.CI8.Encode(dst[had:], z)
	return dst
}

// appendSpectrum appends each power in half decibels under the highest, which it returns in dB.
func appendSpectrum(dst []byte, powers []float32) (_ []byte, top float64) {
	decibels := func(power float32) float64 {
		return 10 * math.Log10(min(max(float64(power), silence), math.MaxFloat32))
	}
	top = math.Ceil(decibels(vec.Peak(powers)))
	for _, power := range powers {
		dst = append(dst, byte(min(math.Round(2*(top-decibels(power))), math.MaxUint8)))
	}
	return dst, top
}
