package sim

import (
	"context"
	"io"
	"math"
	"math/rand/v2"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/hw"
)

// blockFrames is the length of every block but the last.
const blockFrames = 4096

// Source streams a scene as fast as it is read; hw.Paced makes it live.
type Source struct {
	scene     Scene
	channel   channel
	waveforms []waveform
	mixing    vec.Matrix // from the rays to the antennas
	noise     *rand.Rand
	next      int64

	sent, arriving, received dsp.Tile // a channel for each station, ray and antenna
	frames                   []complex64
	pool                     dsp.Pool
}

// New returns a source of the scene, or says what is wrong with it.
func New(scene Scene) (*Source, error) {
	scene = scene.withDefaults()
	if err := scene.check(); err != nil {
		return nil, err
	}
	s := &Source{
		scene:   scene,
		channel: newChannel(scene),
		noise:   scene.random(noiseStream),
		frames:  make([]complex64, blockFrames*scene.Antennas),
	}
	for k := range scene.Stations {
		s.waveforms = append(s.waveforms, scene.Stations[k].waveform(scene.Rate, scene.random(firstStationStream+k)))
	}
	s.mixing = s.channel.mixing()
	s.sent.Resize(len(scene.Stations), blockFrames)
	s.arriving.Resize(len(s.channel.rays), blockFrames)
	s.received.Resize(scene.Antennas, blockFrames)
	return s, nil
}

func (c channel) mixing() vec.Matrix {
	if len(c.rays) == 0 {
		return vec.Matrix{}
	}
	var columns [][]complex128
	for _, ray := range c.rays {
		columns = append(columns, ray.gains)
	}
	m := realForm(columns).RawMatrix()
	data := make([]float32, len(m.Data))
	for i, v := range m.Data {
		data[i] = float32(v)
	}
	return vec.Dense(data, m.Rows, m.Cols)
}

// Info describes the stream.
func (s *Source) Info() hw.Info { return s.scene.info() }

func (s Scene) info() hw.Info {
	return hw.Info{
		Name: "simulation", Kind: "sim", Layout: dsp.Layout{Format: s.Format, Channels: s.Antennas},
		Rate: s.Rate, Frequency: s.Frequency, Samples: s.Samples, Coherent: true,
	}
}

// Read makes the next block.
func (s *Source) Read(ctx context.Context) (*dsp.Block, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	n := blockFrames
	if s.scene.Samples > 0 {
		n = int(min(blockFrames, s.scene.Samples-s.next))
	}
	if n == 0 {
		return nil, io.EOF
	}
	// Even the last block is made whole, so that no sample depends on the scene's length.
	s.transmit()
	s.propagate()
	s.received.Store(s.frames)
	s.addNoise()

	b := s.pool.Get(s.Info().Layout, s.next, n)
	s.scene.Format.Encode(b.Data, s.frames[:n*s.scene.Antennas])
	s.next += int64(n)
	return b, nil
}

// Sent views what the stations sent during b, the block last read, until the next Read.
func (s *Source) Sent(b *dsp.Block) dsp.Tile { return s.sent.Slice(0, b.Len()) }

// Close does nothing.
func (s *Source) Close() error { return nil }

func (s *Source) transmit() {
	for k, send := range s.waveforms {
		re, im := s.sent.IQ(k)
		clear(re)
		clear(im)
		for from, to := range s.scene.Stations[k].during(s.next, s.next+blockFrames) {
			send(re[from-s.next:to-s.next], im[from-s.next:to-s.next])
		}
	}
}

// propagate treats each ray as a source of its own, turned by its Doppler shift, so that one fixed matrix gives the
// fading exactly.
func (s *Source) propagate() {
	if len(s.channel.rays) == 0 {
		return
	}
	for i, ray := range s.channel.rays {
		re, im := s.arriving.IQ(i)
		sentRe, sentIm := s.sent.IQ(ray.station)
		copy(re, sentRe)
		copy(im, sentIm)
		if ray.doppler != 0 {
			rotate(re, im, ray.doppler*float64(s.next), ray.doppler)
		}
	}
	vec.Mul(s.received.Matrix, s.mixing, s.arriving.Matrix, nil)
}

func (s *Source) addNoise() {
	sigma := math.Sqrt(s.channel.noise / 2)
	values := dsp.Floats(s.frames)
	for i := range values {
		values[i] += float32(sigma * s.noise.NormFloat64())
	}
}
