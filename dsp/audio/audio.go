// Package audio turns complex samples at any rate into sound:
//
//	find the station ─▶ shift ─▶ channel filter ─▶ detect ─▶ sound filter ─▶ level and squelch
//
// It has no settings but the mode. AM and FM tune themselves to the strongest signal, and a sideband's suppressed carrier
// is at 0 Hz. The sound has no delay against the samples, though it comes out later, and it does not depend on how they
// are cut into calls.
package audio

import (
	"math"
	"math/bits"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Rate is the samples of sound in a second.
const Rate = 48000

// The rates of complex samples, in Hz, that a Demodulator takes.
const (
	MinRate = 1e3
	MaxRate = 250e6
)

const (
	widestBin = 400 // Hz, of the spectra in which a station is found
	segments  = 4   // spectra in a frame, which thus lasts 10 to 20 ms
	glides    = 16  // steps in which the tuning moves over a frame
)

// Demodulator makes mono sound of one stream. One goroutine uses it at a time.
type Demodulator struct {
	frame  dsp.Tile // is searched for the station before any of it is heard
	filled int
	taken  int64   // samples, in all
	pace   float64 // samples of sound for each

	finder   *finder // nil for a sideband
	shifter  dsp.Shifter
	channel  []*stage
	detector detector
	sound    *stage
	leveller leveller
	sensor   sensor
	squelch  Squelch
	gate     gate
}

// stage is a filter, with room for what it gives.
type stage struct {
	*dsp.Resampler
	out dsp.Tile
}

func (s *stage) pass(t dsp.Tile) dsp.Tile {
	s.Resample(&s.out, t)
	return s.out
}

// New returns a Demodulator for samples at a rate from MinRate to MaxRate. The mode is one of Modes.
func New(mode Mode, rate float64) *Demodulator {
	m, ok := designs[mode]
	if !ok {
		panic("audio: no such mode")
	}
	d := &Demodulator{pace: 1, detector: newDetector(m), sensor: sensor{design: m}, leveller: leveller{design: m}}
	bins := 1 << max(bits.Len(uint(rate/widestBin)), 4)
	d.frame.Resize(1, segments*bins)
	if d.shifter.Frequency = -m.middle / rate; m.core > 0 {
		d.finder = newFinder(bins, m.core/rate, segments*float64(bins)/rate)
	}

	newStage := func(from, to float64, b band) *stage {
		if b.width+b.edge > from { // the samples hold less than the band
			b = band{0.95 * from, 0.05 * from}
		}
		s := &stage{Resampler: dsp.NewResampler(from, to, b.width, b.edge)}
		d.pace *= s.Ratio()
		return s
	}
	// A sharp edge is dear at a high rate, so a blunt filter comes first.
	if halvings := bits.Len(uint(rate/m.rate)) - 2; halvings > 0 {
		lower := math.Ldexp(rate, -halvings)
		d.channel, rate = append(d.channel, newStage(rate, lower, band{lower, lower / 2})), lower
	}
	d.channel = append(d.channel, newStage(rate, m.rate, m.channel))
	d.sound = newStage(m.rate, Rate, m.sound)
	return d
}

// SetSquelch applies to the samples from here on. At first it is Open. The sound fades in before a station comes, and out
// after it has gone.
func (d *Demodulator) SetSquelch(s Squelch) { d.squelch = s }

// Append takes the next samples, which are finite, and appends to dst the sound that is ready. It lies within ±1.
func (d *Demodulator) Append(dst []float32, z []complex64) []float32 {
	for len(z) > 0 {
		n := min(len(z), d.frame.Len()-d.filled)
		d.frame.Slice(d.filled, d.filled+n).Load(z[:n])
		d.taken, z = d.taken+int64(n), z[n:]
		d.gate.open.extend(d.time(d.taken), d.squelch == Open)
		d.gate.auto.extend(d.time(d.taken), d.squelch == Auto)
		if d.filled += n; d.filled == d.frame.Len() {
			dst = d.hear(dst)
		}
	}
	return dst
}

// Flush ends the stream, and appends the rest of the sound, so that it lasts as long as the samples did.
func (d *Demodulator) Flush(dst []float32) []float32 {
	end := len(dst) + int(d.time(d.taken)-d.leveller.given)
	d.gate.open.extend(math.MaxInt64, false)
	for len(dst) < end {
		d.frame.Slice(d.filled, d.frame.Len()).Clear()
		dst = d.hear(dst)
	}
	return dst[:end]
}

// time returns the sample of sound at which a sample of the input falls.
func (d *Demodulator) time(sample int64) int64 { return int64(math.Round(float64(sample) * d.pace)) }

// hear uses up the frame.
func (d *Demodulator) hear(dst []float32) []float32 {
	t := d.frame
	d.filled = 0
	d.tune(t)
	for _, s := range d.channel {
		t = s.pass(t)
	}
	if t.Len() > 0 {
		d.sensor.judge(t, &d.gate.sensed)
		t = d.sound.pass(d.detector.detect(t))
	}
	if t.Len() > 0 {
		vec.Blank(t.Row(0), t.Row(0), dsp.Absurd) // whatever has overflowed
		d.leveller.waiting = append(d.leveller.waiting, t.Row(0)...)
	}
	return d.leveller.give(dst, &d.gate)
}

// tune brings the station to 0 Hz. It glides, since FM would turn a step into a click.
func (d *Demodulator) tune(t dsp.Tile) {
	if d.finder == nil {
		d.shifter.Shift(t)
		return
	}
	from, to := d.finder.follow(t)
	for i, n := 0, t.Len()/glides; i < glides; i++ {
		d.shifter.Frequency = -(from + (to-from)*float64(i+1)/glides)
		d.shifter.Shift(t.Slice(i*n, (i+1)*n))
	}
}
