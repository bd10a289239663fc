package sim

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// A waveform fills two rows with the next samples of a signal of unit power.
type waveform func(re, im []float32)

const (
	amDepth     = 0.3   // RMS of the audio against the carrier
	fmAudio     = 0.125 // highest audio frequency, as a share of the bandwidth
	fmDeviation = 0.15  // RMS, likewise; with peaks of 2.5 times this, Carson's rule gives the whole bandwidth
	fskIndex    = 0.7   // the tones' distance in symbol rates

	syllableLength = 600 // audio samples: about 130 ms in a channel of 3 kHz
	speechCrest    = 16.0 / 3
)

// waveform returns the station's signal, at its offset.
func (st *Station) waveform(rate float64, r *rand.Rand) waveform {
	offset := st.Offset
	if st.Modulation == SSB {
		offset += st.Bandwidth / 2
	}
	if offset == 0 {
		return st.baseband(rate, r)
	}
	return shift(st.baseband(rate, r), offset/rate)
}

func (st *Station) baseband(rate float64, r *rand.Rand) waveform {
	symbols := clock{step: st.SymbolRate / rate, time: r.Float64()}
	width := st.Bandwidth / rate
	noise := func() complex128 { return gaussian(r) }
	audio := func() complex128 { return complex(r.NormFloat64(), 0) }
	filtered := func(width float64, sample func() complex128) waveform {
		return clock{step: width / lowpassWidth}.shape(lowpass(), sample)
	}

	programme := func(width float64) waveform {
		if st.Tune != nil {
			return filtered(width, play(st.Tune, width/lowpassWidth*rate, audio))
		}
		return filtered(width, audio)
	}

	switch st.Modulation {
	case QPSK, BPSK, PSK8, QAM16:
		points := constellation(st.Modulation)
		return symbols.shape(rootRaisedCosine(), func() complex128 { return points[r.IntN(len(points))] })
	case FM:
		return frequencyModulate(programme(2*fmAudio*width), fmDeviation*width)
	case AM:
		return amplitudeModulate(programme(width))
	case SSB:
		return filtered(width, speech(r))
	case FSK:
		bits := symbols.hold(func() float64 { return float64(2*r.IntN(2) - 1) })
		return frequencyModulate(bits, fskIndex/2*symbols.step)
	case OOK:
		return symbols.hold(func() float64 { return math.Floor(r.Float64()+st.Duty) / math.Sqrt(st.Duty) })
	case Gaussian:
		return filtered(width, noise)
	default:
		return symbols.hold(func() float64 { return 1 })
	}
}

// crest returns how far the station's loud stretches stand above its mean power.
func (st *Station) crest() float64 {
	switch st.Modulation {
	case OOK:
		return 1 / st.Duty
	case SSB:
		return speechCrest
	default:
		return 1
	}
}

func constellation(m Modulation) (points []complex128) {
	switch m {
	case BPSK:
		return []complex128{1, -1}
	case QPSK:
		points = []complex128{1 + 1i, 1 - 1i, -1 + 1i, -1 - 1i}
	case PSK8:
		for k := range 8 {
			points = append(points, phasor(float64(k)/8))
		}
	default:
		for k := range 16 {
			points = append(points, complex(float64(k%4*2-3), float64(k/4*2-3)))
		}
	}
	return withPower(points, 1)
}

// speech returns noise that swells and dies away in syllables. Their peak power is uniform up to speechCrest, and
// their shape has a mean square of 3/8, which makes unit power in the long run.
func speech(r *rand.Rand) func() complex128 {
	var at, length int
	var peak float64
	return func() complex128 {
		if at++; at >= length {
			at, length = 0, syllableLength/2+r.IntN(syllableLength)
			peak = math.Sqrt(speechCrest * r.Float64())
		}
		swell := math.Sin(math.Pi * float64(at) / float64(length))
		return complex(peak*swell*swell, 0) * gaussian(r)
	}
}

func amplitudeModulate(audio waveform) waveform {
	carrier := float32(1 / math.Hypot(1, amDepth))
	return func(re, im []float32) {
		audio(re, im)
		vec.Affine(re, re, amDepth*carrier, carrier)
	}
}

// frequencyModulate deviates a carrier by so many turns a sample for each unit of a real signal.
func frequencyModulate(signal waveform, deviation float64) waveform {
	var turns float64
	return func(re, im []float32) {
		signal(re, im)
		for n, v := range re {
			turns += deviation * float64(v)
			z := phasor(turns)
			re[n], im[n] = float32(real(z)), float32(imag(z))
		}
		turns -= math.Floor(turns)
	}
}

// shift moves a signal up by so many turns a sample.
func shift(signal waveform, frequency float64) waveform {
	var turns float64
	return func(re, im []float32) {
		signal(re, im)
		rotate(re, im, turns, frequency)
		turns = math.Mod(turns+frequency*float64(len(re)), 1)
	}
}

// rotate multiplies a signal by a tone that starts at a phase, in turns, and gains so many turns a sample.
func rotate(re, im []float32, phase, frequency float64) {
	tone, step := phasor(phase), phasor(frequency)
	for n := range re {
		z := complex(float64(re[n]), float64(im[n])) * tone
		re[n], im[n] = float32(real(z)), float32(imag(z))
		tone *= step
	}
}
