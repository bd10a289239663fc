package array

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
)

var errUnplugged = errors.New("unplugged")

// receiver delivers stretches of its data as blocks, and then fails or ends.
type receiver struct {
	layout  dsp.Layout
	data    []byte
	blocks  [][2]int // from and to
	failure error
	out     int // blocks not yet released
	closed  bool
	gains   []float64
	hz      float64
}

func (r *receiver) Info() hw.Info {
	return hw.Info{Name: "rx", Layout: r.layout, Rate: 1e6, Frequency: 100e6, Coherent: true}
}
func (r *receiver) Close() error                { r.closed = true; return nil }
func (r *receiver) Tune(hz float64) error       { r.hz = hz; return nil }
func (r *receiver) SetGains(dB []float64) error { r.gains = dB; return nil }

func (r *receiver) Read(context.Context) (*dsp.Block, error) {
	if len(r.blocks) == 0 {
		return nil, cmp.Or(r.failure, io.EOF)
	}
	from, to, size := r.blocks[0][0], r.blocks[0][1], r.layout.FrameSize()
	r.blocks = r.blocks[1:]
	r.out++
	return &dsp.Block{Start: int64(from), Layout: r.layout, Data: r.data[from*size : to*size], Recycle: func(*dsp.Block) { r.out-- }}, nil
}

func text(channels int, data string, blocks ...[2]int) *receiver {
	return &receiver{layout: dsp.Layout{Format: dsp.CU8, Channels: channels}, data: []byte(data), blocks: blocks}
}

// hearing returns a receiver of rows of samples, in blocks of a given length.
func hearing(length int, rows ...[]complex64) *receiver {
	layout, frames := dsp.Layout{Format: dsp.CI16, Channels: len(rows)}, len(rows[0])
	all := dsp.Block{Layout: layout, Data: make([]byte, frames*layout.FrameSize())}
	raw, pitch := make([]byte, len(all.Data)), frames*layout.Format.Size()
	for i, row := range rows {
		layout.Format.Encode(raw[i*pitch:], row[:frames])
	}
	all.SetChannels(raw, pitch)
	r := &receiver{layout: layout, data: all.Data}
	for from := 0; from < frames; from += length {
		r.blocks = append(r.blocks, [2]int{from, min(from+length, frames)})
	}
	return r
}

// join makes an array that must, by the end of the test, close its receivers and give back their blocks.
func join(t *testing.T, o Options, receivers ...*receiver) *Array {
	t.Helper()
	var sources []hw.Source
	for _, r := range receivers {
		sources = append(sources, r)
	}
	a, err := New(sources, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		a.Close()
		for i, r := range receivers {
			if !r.closed || r.out != 0 {
				t.Errorf("receiver %d: closed is %v, with %d blocks held", i, r.closed, r.out)
			}
		}
	})
	return a
}

// drain returns an array's bytes, the start and end of each block, and how it ended.
func drain(t *testing.T, a *Array) (data []byte, blocks [][2]int64, err error) {
	for {
		b, err := a.Read(t.Context())
		if err != nil {
			return data, blocks, err
		}
		data, blocks = append(data, b.Data...), append(blocks, [2]int64{b.Start, b.End()})
		b.Release()
	}
}

func TestAGapInOneIsAGapInAll(t *testing.T) {
	first := text(1, "a0a1a2a3a4a5a6a7", [2]int{0, 2}, [2]int{3, 8})
	second := text(2, "b0c0b1c1b2c2b3c3b4c4b5c5b6c6", [2]int{0, 3}, [2]int{4, 5}, [2]int{5, 7})
	second.failure = errUnplugged
	a := join(t, Options{Align: Off}, first, second)
	data, blocks, err := drain(t, a)
	if string(data) != "a0b0c0a1b1c1a4b4c4a5b5c5a6b6c6" || !slices.Equal(blocks, [][2]int64{{0, 2}, {4, 5}, {5, 7}}) || !errors.Is(err, errUnplugged) {
		t.Errorf("got %q over %v, then %v", data, blocks, err)
	}
	if status, _ := a.Alignment(); status != nil || a.Info().Coherent || a.Info().Layout != (dsp.Layout{Format: dsp.CU8, Channels: 3}) {
		t.Errorf("got %+v, aligned as %v", a.Info(), status)
	}
}

func TestDurationCountsGaps(t *testing.T) {
	for frames, want := range map[int]string{1: "a0", 2: "a0a1", 3: "a0a1", 5: "a0a1a4", 9: "a0a1a4a5"} {
		a := join(t, Options{Duration: time.Duration(frames) * time.Microsecond}, text(1, "a0a1a2a3a4a5", [2]int{0, 2}, [2]int{4, 6}))
		if data, _, err := drain(t, a); string(data) != want || !errors.Is(err, io.EOF) {
			t.Errorf("%d frames are %q, then %v; want %q", frames, data, err, want)
		}
	}
}

func TestOneCoherentSourceIsUntouched(t *testing.T) {
	a := join(t, Options{}, text(2, "a0b0a1b1", [2]int{0, 2}))
	if data, _, _ := drain(t, a); string(data) != "a0b0a1b1" {
		t.Errorf("got %q", data)
	}
}

func TestAlignment(t *testing.T) {
	const frames, lead, block = 400_000, 1234, 1000
	heard := sim.Record(sim.Scene{Antennas: 2, Samples: frames + lead, Seed: 1, Stations: []sim.Station{{SNR: 25}}}).Received
	late, early := heard[0][lead:], heard[1]
	late[frames-5000] = 2 - 2i
	for name, c := range map[string]struct {
		mode      Mode
		receivers []*receiver
	}{
		"two sources": {Auto, []*receiver{hearing(4096, late), hearing(10_007, early)}},
		"one, forced": {On, []*receiver{hearing(4096, late, early)}},
	} {
		t.Run(name, func(t *testing.T) {
			c.receivers[0].failure = errUnplugged
			a := join(t, Options{Align: c.mode}, c.receivers...)
			a.LimitBlocks(block)
			watched := make(chan struct{})
			go func() { a.Alignment(); close(watched) }()
			data, blocks, err := drain(t, a)
			<-watched
			if !errors.Is(err, errUnplugged) || len(data) < (frames-2*lead)*a.Info().Layout.FrameSize() {
				t.Fatalf("%d bytes, then %v", len(data), err)
			}
			if slices.ContainsFunc(blocks, func(b [2]int64) bool { return b[1]-b[0] > block }) {
				t.Errorf("a block is longer than %d frames", block)
			}
			status, clipped := a.Alignment()
			if start := status.Receivers[1].Start; status.State != align.Locked || start < lead-0.1 || start > lead+0.1 || clipped != 2 {
				t.Errorf("got %+v, with %d values clipped", status, clipped)
			}
			joined, second := dsp.Block{Layout: a.Info().Layout, Data: data}, make([]complex64, frames)
			joined.Channel(dsp.Bytes(second), 1)
			at := int(blocks[0][0])
			if sinr := sim.SINR(early[lead+at:][1000:300_000], second[1000:300_000]); !(sinr > 20) {
				t.Errorf("the second channel is within only %.1f dB of its place", sinr)
			}
		})
	}
}

func TestTuningReachesEverySource(t *testing.T) {
	first, second := text(2, ""), text(1, "")
	a := join(t, Options{Align: Off}, first, second)
	if err := cmp.Or(a.Tune(7e6), a.SetGains([]float64{1, 2, 3})); err != nil {
		t.Fatal(err)
	}
	if first.hz != 7e6 || second.hz != 7e6 || !slices.Equal(first.gains, []float64{1, 2}) || !slices.Equal(second.gains, []float64{3}) {
		t.Errorf("got %+v and %+v", first, second)
	}
	if a.SetGains([]float64{9}) != nil || first.gains[0] != 9 || second.gains[0] != 9 || a.SetGains([]float64{1, 2}) == nil {
		t.Errorf("one gain, then too few, leave %v and %v", first.gains, second.gains)
	}
}
