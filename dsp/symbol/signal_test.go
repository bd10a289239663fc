package symbol

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/unmix-sdr/unmix/hw/sim"
)

func random(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 8)) }

// between draws a number whose logarithm is uniform.
func between(r *rand.Rand, low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }

func decibels(ratio float64) float64 { return 20 * math.Log10(ratio) }

var linearNames = []Modulation{BPSK, QPSK, PSK8, QAM16}

func draw(r *rand.Rand, m Modulation) complex128 {
	switch m {
	case BPSK:
		return phasor(float64(r.IntN(2)) / 2)
	case QPSK:
		return phasor(float64(r.IntN(4))/4 + 0.125)
	case PSK8:
		return phasor(float64(r.IntN(8)) / 8)
	}
	return scaled(complex(float64(2*r.IntN(4)-3), float64(2*r.IntN(4)-3)), math.Sqrt(0.1))
}

// A link sends random symbols through root-raised-cosine pulses, and knows all that an ideal receiver is told.
type link struct {
	period, rollOff, offset float64
	start                   float64 // the time of sample 0, in symbols
	pulse                   []float64
	sent                    []complex128
}

const (
	pulseReach = 16   // symbols
	pulseSteps = 1024 // to a symbol
)

func newLink(r *rand.Rand, m Modulation, period float64, n int) *link {
	l := &link{period: period, rollOff: 0.15 + 0.45*r.Float64(), start: pulseReach + r.Float64()}
	l.offset = (r.Float64() - 0.5) * (1 - (1+l.rollOff)/period)
	for i := range pulseReach*pulseSteps + 1 {
		t := (float64(i) + 0.5) / pulseSteps
		x := 4 * l.rollOff * t
		l.pulse = append(l.pulse, (math.Sin(math.Pi*t*(1-l.rollOff))+x*math.Cos(math.Pi*t*(1+l.rollOff)))/(math.Pi*t*(1-x*x)))
	}
	for range int(float64(n)/period) + 2*pulseReach + 3 {
		l.sent = append(l.sent, draw(r, m))
	}
	return l
}

// each calls visit with the weight of each symbol in a sample.
func (l *link) each(sample int, visit func(symbol int, weight float64)) {
	t := l.start + float64(sample)/l.period
	for k := int(t) - pulseReach + 1; k <= int(t)+pulseReach; k++ {
		visit(k, l.pulse[int(math.Abs(t-float64(k))*pulseSteps)])
	}
}

func (l *link) send(n int) []complex64 {
	z := make([]complex64, n)
	for i := range z {
		var sum complex128
		l.each(i, func(k int, weight float64) { sum += scaled(l.sent[k], weight) })
		z[i] = complex64(sum * phasor(l.offset*float64(i)))
	}
	return z
}

// idealEVM is that of the matched filter with the true carrier, timing and symbols.
func (l *link) idealEVM(z []complex64) float64 {
	got := make([]complex128, len(l.sent))
	for i, v := range z {
		base := complex128(v) * phasor(-l.offset*float64(i))
		l.each(i, func(k int, weight float64) { got[k] += scaled(base, weight/l.period) })
	}
	var wrong, count float64
	for k := 2*pulseReach + 1; k < len(got)-2*pulseReach-3; k++ {
		wrong, count = wrong+norm(got[k]-l.sent[k]), count+1
	}
	return math.Sqrt(wrong / count)
}

// noisy adds white noise, so many dB under a unit signal within a band of the given width.
func noisy(r *rand.Rand, z []complex64, snr, width float64) []complex64 {
	deviation := math.Sqrt(math.Pow(10, -snr/10) / width / 2)
	for i := range z {
		z[i] += complex64(complex(deviation*r.NormFloat64(), deviation*r.NormFloat64()))
	}
	return z
}

// fade swings the level by ±3 dB and the phase by ±1.5 radians, about once over z.
func fade(r *rand.Rand, z []complex64) {
	level, phase := 2*math.Pi*r.Float64(), 2*math.Pi*r.Float64()
	for i := range z {
		t := 2 * math.Pi * float64(i) / float64(len(z))
		z[i] *= complex64(cmplx.Exp(complex(0.35*math.Sin(0.7*t+level), 1.5*math.Sin(0.6*t+phase))))
	}
}

// simulated returns what a station sends, at a sample a second.
func simulated(seed int, station sim.Station, n int) []complex64 {
	return sim.Record(sim.Scene{Antennas: 1, Rate: 1, Samples: int64(n), Seed: uint64(seed), Stations: []sim.Station{station}}).Sources[0]
}

const generatedLength = 20000

// generated returns a signal of the given envelope and frequency.
func generated(at func(i int) (envelope, frequency float64)) []complex64 {
	z := make([]complex64, generatedLength)
	var phase float64
	for i := range z {
		envelope, frequency := at(i)
		phase += frequency
		z[i] = complex64(scaled(phasor(phase), envelope))
	}
	return z
}
