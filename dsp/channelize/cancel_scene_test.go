package channelize_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
)

const (
	siteRate   = 1e6
	siteFrames = 1 << 17
)

// site is what antennas hear, as spectra of the whole recording. Each receiver's own noise has a density of 1.
type site struct {
	random   *rand.Rand
	antennas [][]complex128
}

// emitter is Gaussian, so that nothing but its place in the band and its bearing tells what it is.
type emitter struct {
	low, high float64 // cycles a frame
	db        float64 // density
	slope     float64 // dB by which the density falls from the middle to either end
	gains     []complex128
}

func newSite(seed uint64, antennas int) *site {
	s := &site{random: rand.New(rand.NewPCG(seed, 0)), antennas: make([][]complex128, antennas)}
	for i := range s.antennas {
		s.antennas[i] = make([]complex128, siteFrames)
		for k := range siteFrames {
			s.antennas[i][k] = s.gaussian()
		}
	}
	return s
}

func (s *site) gaussian() complex128 {
	return complex(s.random.NormFloat64(), s.random.NormFloat64()) / math.Sqrt2
}

func (e emitter) bins(visit func(k int, f float64)) {
	for k := int(e.low * siteFrames); k < int(e.high*siteFrames); k++ {
		visit(k&(siteFrames-1), float64(k)/siteFrames)
	}
}

// add puts an emitter on the air, and returns its spectrum.
func (s *site) add(e emitter) []complex128 {
	sent := make([]complex128, siteFrames)
	e.bins(func(k int, f float64) {
		db := e.db - e.slope*math.Abs(2*f-e.low-e.high)/(e.high-e.low)
		sent[k] = s.gaussian() * complex(math.Pow(10, db/20), 0)
		for i, gain := range e.gains {
			s.antennas[i][k] += gain * sent[k]
		}
	})
	return sent
}

// loop makes an antenna a tuned loop on a long cable.
func (s *site) loop(antenna int) {
	emitter{low: -0.5, high: 0.5}.bins(func(k int, f float64) {
		s.antennas[antenna][k] *= cmplx.Rect(1, -2*math.Pi*0.6*f) / complex(1, 3*(f-0.1))
	})
}

// frames returns the recording, interleaved.
func (s *site) frames() []complex64 {
	var t dsp.Tile
	t.Resize(len(s.antennas), siteFrames)
	for i, spectrum := range s.antennas {
		re, im := t.IQ(i)
		for k, v := range spectrum {
			re[k], im[k] = float32(real(v)/siteFrames), float32(imag(v)/siteFrames)
		}
	}
	dsp.NewFFT(siteFrames).Inverse(t, t)
	frames := make([]complex64, len(s.antennas)*siteFrames)
	t.Store(frames)
	return frames
}

// cancel runs a recording through a Canceller, in blocks of the given length, and returns the noise removed as well.
func cancel(frames []complex64, antennas, block int, live bool) (out []complex64, removed float64) {
	layout := dsp.Layout{Format: dsp.CF32, Channels: antennas}
	c := channelize.NewCanceller(layout, siteRate, live)
	defer c.Close()
	drain := func() {
		for b := c.Next(); b != nil; b = c.Next() {
			out = append(out, b.Samples()...)
			b.Release()
		}
	}
	var start int64
	for part := range slices.Chunk(frames, block*antennas) {
		c.Write(&dsp.Block{Start: start, Layout: layout, Data: dsp.Bytes(part)})
		start += int64(block)
		drain()
	}
	c.End()
	drain()
	return out, c.Removed()
}

func spectrumOf(z []complex64) []complex128 {
	var t dsp.Tile
	t.Resize(1, len(z))
	t.Load(z)
	dsp.NewFFT(len(z)).Forward(t, t)
	spectrum := make([]complex128, len(z))
	re, im := t.IQ(0)
	for k := range spectrum {
		spectrum[k] = complex(float64(re[k]), float64(im[k]))
	}
	return spectrum
}

// sinr returns a station's, in dB, allowing it one gain for each kilohertz, and none that changes with time.
func (e emitter) sinr(sent, heard []complex128) float64 {
	var wanted, total float64
	for low := e.low; low < e.high; low += 0.001 {
		var cross complex128
		var power float64
		emitter{low: low, high: min(low+0.001, e.high)}.bins(func(k int, _ float64) {
			cross += heard[k] * cmplx.Conj(sent[k])
			power += real(sent[k] * cmplx.Conj(sent[k]))
			total += real(heard[k] * cmplx.Conj(heard[k]))
		})
		if power > 0 {
			wanted += real(cross*cmplx.Conj(cross)) / power
		}
	}
	return 10 * math.Log10(wanted/(total-wanted))
}

// levelOf returns the mean power of some frames, in dB above a receiver's own noise.
func levelOf(z []complex64) float64 {
	var sum float64
	for _, v := range z {
		sum += math.Pow(cmplx.Abs(complex128(v)), 2)
	}
	return 10 * math.Log10(sum/float64(len(z))*siteFrames)
}
