package sim

import (
	"math"
	"sync"
)

const (
	pulseSpan   = 16   // symbols
	pulsePhases = 1024 // rounding time to these leaves an error near −65 dB

	// lowpassWidth is the two-sided width of the lowpass pulse, in cycles a symbol. Its skirts end before the first
	// image begins, so that filtered noise is stationary.
	lowpassWidth = 2.0 / 3
)

// A pulse is a polyphase filter that keeps the power of independent symbols.
type pulse [pulsePhases][pulseSpan]float32

var rootRaisedCosine = sync.OnceValue(func() *pulse {
	return tabulate(func(t float64) float64 {
		x := 4 * rollOff * t
		return (math.Sin(math.Pi*t*(1-rollOff)) + x*math.Cos(math.Pi*t*(1+rollOff))) / (t * (1 - x*x))
	})
})

var lowpass = sync.OnceValue(func() *pulse {
	return tabulate(func(t float64) float64 {
		hann := 1 + math.Cos(2*math.Pi*t/pulseSpan)
		return hann * math.Sin(math.Pi*lowpassWidth*t) / t
	})
})

// tabulate samples a shape, whose time is in symbols, midway between the phases: that avoids its 0/0 points.
func tabulate(shape func(t float64) float64) *pulse {
	var p pulse
	var energy float64
	for phase := range p {
		for tap := range pulseSpan {
			v := shape(float64(tap-pulseSpan/2) + (float64(phase)+0.5)/pulsePhases)
			p[phase][tap] = float32(v)
			energy += v * v / pulsePhases
		}
	}
	for phase := range p {
		for tap := range pulseSpan {
			p[phase][tap] /= float32(math.Sqrt(energy))
		}
	}
	return &p
}

// A clock marks the symbols of a stream whose rate need not divide the sample rate.
type clock struct {
	step float64 // symbols a sample
	time float64 // symbols since the last began
}

// shape sends symbols through the pulse.
func (c clock) shape(p *pulse, symbol func() complex128) waveform {
	var re, im [pulseSpan]float32 // newest first
	push := func() {
		copy(re[1:], re[:])
		copy(im[1:], im[:])
		z := symbol()
		re[0], im[0] = float32(real(z)), float32(imag(z))
	}
	for range pulseSpan {
		push()
	}
	return func(dstRe, dstIm []float32) {
		for n := range dstRe {
			for c.time += c.step; c.time >= 1; c.time-- {
				push()
			}
			var x, y float32
			for tap, weight := range &p[int(c.time*pulsePhases)] {
				x += weight * re[tap]
				y += weight * im[tap]
			}
			dstRe[n], dstIm[n] = x, y
		}
	}
}

// hold sends real symbols as rectangles.
func (c clock) hold(symbol func() float64) waveform {
	level := symbol()
	return func(re, im []float32) {
		for n := range re {
			for c.time += c.step; c.time >= 1; c.time-- {
				level = symbol()
			}
			re[n], im[n] = float32(level), 0
		}
	}
}
