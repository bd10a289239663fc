package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// An array is recordings that play side by side. All are cut into the same segments, so their blocks keep in step.
type array struct {
	info  hw.Info
	parts []*description
}

func describeArray(paths []string, o Options) (array, error) {
	if len(paths) == 0 {
		return array{}, errors.New("no recording to play")
	}
	a := array{info: hw.Info{Name: strings.Join(paths, ", "), Coherent: len(paths) == 1}}
	for _, path := range paths {
		d, err := describe(path, o)
		if err == nil {
			err = a.add(d)
		}
		if err != nil {
			return array{}, err
		}
	}
	a.trim()
	return a, nil
}

func (a *array) add(d *description) error {
	info := &a.info
	if len(a.parts) == 0 {
		info.Kind, info.Layout.Format, info.Rate = d.kind, d.layout.Format, d.rate
	}
	a.parts = append(a.parts, d)
	info.Frequency = cmp.Or(info.Frequency, d.frequency)
	info.Layout.Channels += d.layout.Channels
	if d.layout.Format != info.Layout.Format {
		info.Layout.Format = dsp.CF32
	}

	switch {
	case d.rate != info.Rate:
		return fmt.Errorf("%s: the sample rate is %s, but that of %s is %s: an array has one rate, which --rate can set",
			d.name, hertz(d.rate), a.parts[0].name, hertz(info.Rate))
	case d.frequency != 0 && d.frequency != info.Frequency:
		return fmt.Errorf("%s: tuned to %s, but the inputs before it to %s: an array has one frequency, which --frequency can set",
			d.name, hertz(d.frequency), hertz(info.Frequency))
	case info.Layout.Channels > dsp.MaxChannels:
		return fmt.Errorf("%s: makes %d channels in all, but unmix takes at most %d", d.name, info.Layout.Channels, dsp.MaxChannels)
	}
	return nil
}

func hertz(v float64) string {
	if v == 0 {
		return "unknown"
	}
	return strconv.FormatFloat(v, 'f', -1, 64) + " Hz"
}

// trim keeps the frames that every part has.
func (a *array) trim() {
	first := a.parts[0]
	shortest, least, most, pipe := first, int64(endless), int64(0), false
	for _, d := range a.parts {
		if d.frames() < least {
			shortest, least = d, d.frames()
		}
		most, pipe = max(most, d.frames()), pipe || d.pipe
	}
	for _, d := range a.parts[1:] {
		first.keepCommon(d)
	}
	for _, d := range a.parts[1:] {
		d.keepCommon(first)
	}
	if pipe {
		return
	}
	a.info.Samples = first.frames()
	if a.info.Samples < most {
		slog.Warn("the inputs differ in length or gaps, so only the samples that all have are used",
			"shortest", shortest.name, "samples", a.info.Samples)
	}
}

func (a *array) open(o Options) (hw.Divisible, error) {
	const mostFrames, mostBytes, multiple = 32768, 1 << 18, 1024
	frames := min(mostFrames, mostBytes/a.info.Layout.FrameSize()/multiple*multiple)

	p := &player{info: a.info}
	for _, d := range a.parts {
		r, err := newReader(d, frames, o.Loop, len(a.parts) == 1 && !o.Live)
		if err != nil {
			p.Close()
			return nil, err
		}
		p.readers = append(p.readers, r)
	}
	if len(a.parts) > 1 {
		p.raw, p.decoded = dsp.Bytes(make([]complex64, frames)), make([]complex64, frames)
	}
	return p, nil
}

// A player is the source of an open array.
type player struct {
	info    hw.Info
	readers []*reader

	// For joining several:
	pool    dsp.Pool
	raw     []byte // one channel of a block
	decoded []complex64
}

func (p *player) Info() hw.Info { return p.info }

func (p *player) LimitBlocks(frames int) int {
	for _, r := range p.readers {
		r.blockFrames = min(r.blockFrames, int64(frames))
	}
	return int(p.readers[0].blockFrames)
}

func (p *player) Read(ctx context.Context) (*dsp.Block, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(p.readers) == 1 {
		return p.readers[0].read(ctx)
	}
	var joined *dsp.Block
	channel := 0
	for _, r := range p.readers {
		b, err := r.read(ctx)
		if err != nil {
			if joined != nil {
				joined.Release()
			}
			return nil, err
		}
		if joined == nil {
			joined = p.pool.Get(p.info.Layout, b.Start, b.Len())
		}
		joined.Data = joined.Frames(0, min(joined.Len(), b.Len())) // a pipe may end early
		for i := range b.Layout.Channels {
			joined.SetChannel(channel, p.channel(b, i))
			channel++
		}
		b.Release()
	}
	return joined, nil
}

// channel returns one channel of a block, in the array's format.
func (p *player) channel(b *dsp.Block, i int) []byte {
	samples := b.Data
	if b.Layout.Channels > 1 {
		samples = p.raw
		b.Channel(samples, i)
	}
	if b.Layout.Format == p.info.Layout.Format {
		return samples
	}
	b.Layout.Format.Decode(p.decoded[:b.Len()], samples)
	return dsp.Bytes(p.decoded)
}

func (p *player) Close() (err error) {
	for _, r := range p.readers {
		err = cmp.Or(err, r.close())
	}
	return err
}
