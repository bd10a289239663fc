package sim

import (
	"context"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/unmix-sdr/unmix/dsp"
)

// Recording is a whole scene in memory, with the truth about it.
type Recording struct {
	Scene    Scene         // with its defaults filled in
	Received [][]complex64 // a row for each antenna, rounded as the scene's format rounds
	Sources  [][]complex64 // a row for each station: unit power while it is on, and zero otherwise
	Noise    float64       // the receiver's power on each antenna

	rays  []ray
	whole *dsp.Block
}

// Record makes all the samples that New would stream. It is meant for tests, and panics if the scene is endless or
// invalid.
func Record(scene Scene) *Recording {
	src, err := New(scene)
	if err != nil {
		panic("sim: " + err.Error())
	}
	if scene.Samples == 0 {
		panic("sim: cannot record an endless scene")
	}
	scene = src.scene
	r := &Recording{
		Scene: scene, Noise: src.channel.noise, rays: src.channel.rays,
		Received: rows(scene.Antennas, scene.Samples),
		Sources:  rows(len(scene.Stations), scene.Samples),
		whole:    new(dsp.Pool).Get(src.Info().Layout, 0, int(scene.Samples)),
	}
	channel := dsp.Bytes(make([]complex64, blockFrames))
	for {
		b, err := src.Read(context.Background())
		if err != nil {
			return r
		}
		copy(r.whole.Frames(int(b.Start), int(b.End())), b.Data)
		for i, row := range r.Received {
			b.Channel(channel, i)
			scene.Format.Decode(row[b.Start:b.End()], channel)
		}
		for k, row := range r.Sources {
			src.Sent(b).Select(k, k+1).Store(row[b.Start:b.End()])
		}
		b.Release()
	}
}

func rows(count int, length int64) [][]complex64 {
	all := make([][]complex64, count)
	for i := range all {
		all[i] = make([]complex64, length)
	}
	return all
}

// Block views the received frames from up to to, in the scene's format.
func (r *Recording) Block(from, to int) *dsp.Block {
	return &dsp.Block{Start: int64(from), Layout: r.whole.Layout, Data: r.whole.Frames(from, to)}
}

// Channel returns h at frame t, such that Received[i][t] is the sum of h[k][i]·Sources[k][t], plus noise. So h[k] is
// station k's steering vector.
func (r *Recording) Channel(t int) [][]complex128 {
	h := make([][]complex128, len(r.Sources))
	for k := range h {
		h[k] = make([]complex128, len(r.Received))
	}
	for _, ray := range r.rays {
		cmplxs.AddScaled(h[ray.station], phasor(ray.doppler*float64(t)), ray.gains)
	}
	return h
}
