package stream_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const blockFrames = 1000

var errBroken = errors.New("broken")

// source sends blocks of noise, and counts those that are not yet released.
type source struct {
	info   hw.Info
	blocks int                   // 0 is endless
	before func(block int) error // unless nil, called before each block
	skip   func(block int) bool  // unless nil, says which blocks the source itself loses

	noise      []complex64
	sent       int
	held, peak atomic.Int64
	free       chan *dsp.Block
}

func newSource(channels, blocks int) *source {
	s := &source{
		info:   hw.Info{Name: "fake", Layout: dsp.Layout{Format: dsp.CF32, Channels: channels}, Rate: 1e5},
		blocks: blocks,
		noise:  make([]complex64, 256*blockFrames*channels),
		free:   make(chan *dsp.Block, 1<<12),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range s.noise {
		s.noise[i] = complex(float32(random.NormFloat64()), float32(random.NormFloat64())) / 10
	}
	return s
}

// frames returns what the source sends from a frame up to the end of its period.
func (s *source) frames(start int64) []complex64 {
	return s.noise[int(start)*s.info.Layout.Channels%len(s.noise):]
}

func (s *source) Info() hw.Info { return s.info }
func (s *source) Close() error  { return nil }

func (s *source) Read(context.Context) (*dsp.Block, error) {
	for s.skip != nil && s.skip(s.sent) {
		s.sent++
	}
	if s.before != nil {
		if err := s.before(s.sent); err != nil {
			return nil, err
		}
	}
	if s.blocks > 0 && s.sent >= s.blocks {
		return nil, io.EOF
	}
	var b *dsp.Block
	select {
	case b = <-s.free:
	default:
		b = &dsp.Block{Layout: s.info.Layout, Recycle: func(b *dsp.Block) { s.held.Add(-1); s.free <- b }}
	}
	b.Start = int64(s.sent) * blockFrames
	b.Data = dsp.Bytes(s.frames(b.Start)[:blockFrames*b.Layout.Channels])
	s.sent++
	s.peak.Store(max(s.peak.Load(), s.held.Add(1)))
	return b, nil
}

// sink tallies what it is given.
type sink struct {
	each     func(*dsp.Block) error // unless nil, called for each block
	closeErr error

	frames, gaps, next int64
	closed             int
}

func (s *sink) Write(b *dsp.Block, _ []ica.Span) error {
	if b.Start < s.next || s.closed > 0 {
		return errors.New("a block is out of order")
	}
	s.frames, s.gaps, s.next = s.frames+int64(b.Len()), s.gaps+b.Start-s.next, b.End()
	if s.each == nil {
		return nil
	}
	return s.each(b)
}

func (s *sink) Close() error {
	s.closed++
	return s.closeErr
}

func newPipeline(t testing.TB, src hw.Source) *stream.Pipeline {
	t.Helper()
	p, err := stream.New(src, stream.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// run checks what must hold however a run ends.
func run(ctx context.Context, t *testing.T, p *stream.Pipeline, src *source, dst *sink, want error) stream.Counts {
	t.Helper()
	if err := p.Run(ctx, dst); !errors.Is(err, want) {
		t.Errorf("the run ends with %v, want %v", err, want)
	}
	if n := src.held.Load(); n != 0 {
		t.Errorf("%d blocks were never released", n)
	}
	if dst.closed != 1 {
		t.Errorf("the sink was closed %d times", dst.closed)
	}
	return p.Counts()
}

func TestRecordingKeepsOrderInBoundedMemory(t *testing.T) {
	const blocks = 700
	var outputs [][]complex64
	for _, workers := range []int{1, 2, 7} {
		previous := runtime.GOMAXPROCS(workers)
		var output []complex64
		src := newSource(2, blocks)
		dst := &sink{each: func(b *dsp.Block) error {
			output = append(output, b.Samples()[:8]...)
			runtime.Gosched()
			return nil
		}}
		counts := run(t.Context(), t, newPipeline(t, src), src, dst, nil)
		runtime.GOMAXPROCS(previous)

		if want := (stream.Counts{In: blocks * blockFrames, Out: blocks * blockFrames}); counts != want || dst.frames != want.Out {
			t.Errorf("%d workers: counts are %+v and the sink has %d frames, want %+v", workers, counts, dst.frames, want)
		}
		if peak := src.peak.Load(); peak > 3*ica.DefaultLookAhead/blockFrames {
			t.Errorf("%d workers: %d blocks were held at once", workers, peak)
		}
		if outputs = append(outputs, output); !slices.Equal(output, outputs[0]) {
			t.Errorf("%d workers give other samples than one does", workers)
		}
	}
}

func TestLiveSourceDropsRatherThanWaits(t *testing.T) {
	const blocks = 1000
	src := newSource(2, blocks)
	src.info.Live = true
	src.skip = func(block int) bool { return block == 5 }
	stalled := make(chan struct{})
	src.before = func(block int) error {
		if block == blocks/2 { // only reached if the source never waits
			close(stalled)
		}
		runtime.Gosched()
		return nil
	}
	dst := &sink{each: func(*dsp.Block) error { <-stalled; return nil }}
	c := run(t.Context(), t, newPipeline(t, src), src, dst, nil)

	if c.Dropped == 0 || c.Dropped%blockFrames != 0 || c.Missing != blockFrames {
		t.Errorf("counts are %+v, want whole blocks dropped and one missing", c)
	}
	if c.In != (blocks-1)*blockFrames || c.In != c.Out+c.Dropped || c.Out != dst.frames {
		t.Errorf("counts %+v do not add up, with %d frames at the sink", c, dst.frames)
	}
	if gaps := dst.gaps + blocks*blockFrames - dst.next; gaps != c.Dropped+c.Missing {
		t.Errorf("the sink saw gaps of %d frames, but the counts are %+v", gaps, c)
	}
}

func TestWhatWasReadIsWrittenWhenTheSourceStops(t *testing.T) {
	for _, want := range []error{errBroken, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		src, dst := newSource(2, 0), new(sink)
		src.before = func(block int) error {
			switch {
			case block < 300:
			case errors.Is(want, errBroken):
				return errBroken
			default:
				cancel()
			}
			return nil
		}
		if c := run(ctx, t, newPipeline(t, src), src, dst, want); c.In < 300*blockFrames || dst.frames != c.In {
			t.Errorf("%v: %d frames were read and %d written", want, c.In, dst.frames)
		}
		cancel()
	}
}

func TestSinkEndsTheRun(t *testing.T) {
	errLater := errors.New("later")
	for name, c := range map[string]struct{ write, close, want error }{
		"write fails":     {errBroken, nil, errBroken},
		"first error":     {errBroken, errLater, errBroken},
		"reader has gone": {stream.ErrEnough, nil, nil},
		"close fails":     {stream.ErrEnough, errLater, errLater},
	} {
		t.Run(name, func(t *testing.T) {
			for _, last := range []int64{0, 200 * blockFrames} {
				src := newSource(2, 0)
				dst := &sink{closeErr: c.close, each: func(b *dsp.Block) error {
					if b.Start == last {
						return c.write
					}
					return nil
				}}
				run(t.Context(), t, newPipeline(t, src), src, dst, c.want)
				if dst.next != last+blockFrames {
					t.Errorf("the sink stopped at frame %d, but was written to up to %d", last, dst.next)
				}
			}
		})
	}
}

func TestUnfinishedFileOutranksCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	src := newSource(2, 0)
	run(ctx, t, newPipeline(t, src), src, &sink{closeErr: errBroken}, errBroken)
}

func TestExcerptsAreSimultaneousAndOnlyOnDemand(t *testing.T) {
	src := newSource(2, 200)
	src.skip = func(block int) bool { return block == 103 } // within the first try at an excerpt
	p := newPipeline(t, src)
	lane := make([]complex64, 200*blockFrames)
	dst := &sink{each: func(b *dsp.Block) error {
		b.Channel(dsp.Bytes(lane[b.Start:]), 1)
		if b.Start == 100*blockFrames && p.Snapshot().Excerpt != nil {
			return errors.New("samples were copied before anyone asked")
		}
		return nil
	}}
	run(t.Context(), t, p, src, dst, nil)

	e := p.Snapshot().Excerpt
	if e == nil || e.Start != 104*blockFrames || len(e.Antennas) != 2 || len(e.Lanes) != 2 {
		t.Fatal("want one excerpt of two antennas and two lanes, from just after the gap")
	}
	if n := len(e.Lanes[1]); n <= blockFrames || len(e.Antennas[1]) != n {
		t.Fatalf("the excerpt has %d frames of lanes and %d of antennas", n, len(e.Antennas[1]))
	}
	for i := range e.Lanes[1] {
		if at := e.Start + int64(i); e.Lanes[1][i] != lane[at] || e.Antennas[1][i] != src.frames(at)[1] {
			t.Fatalf("frame %d of the excerpt is not the stream's", i)
		}
	}
}

func TestWatchersSeeConsistentCounts(t *testing.T) {
	src := newSource(2, 500)
	p := newPipeline(t, src)
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		run(ctx, t, p, src, new(sink), nil)
	}()
	for out := int64(0); ctx.Err() == nil; runtime.Gosched() {
		s := p.Snapshot()
		if s.Out < out || s.Out > s.In || s.Excerpt != nil && s.Excerpt.Start >= s.Out {
			t.Errorf("after %d frames out, the counts are %+v", out, s.Counts)
		}
		out = s.Out
	}
}

func BenchmarkPipeline(b *testing.B) {
	src := newSource(2, b.N)
	p := newPipeline(b, src)
	b.SetBytes(int64(blockFrames * src.info.Layout.FrameSize()))
	b.ResetTimer()
	if err := p.Run(b.Context(), new(sink)); err != nil {
		b.Fatal(err)
	}
}

func TestWhatOutlastsTheGraceIsDropped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	src := newSource(2, 0)
	src.before = func(block int) error {
		if block == 200 {
			cancel()
			time.Sleep(100 * time.Millisecond) // with most of a look-ahead undecided
		}
		return nil
	}
	p, err := stream.New(src, stream.Options{Grace: time.Nanosecond})
	if err != nil {
		t.Fatal(err)
	}
	dst := new(sink)
	if c := run(ctx, t, p, src, dst, context.Canceled); c.Dropped == 0 || c.In != c.Out+c.Dropped || c.Out != dst.frames {
		t.Errorf("counts are %+v, with %d frames at the sink", c, dst.frames)
	}
}
