package array

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
)

// aligned feeds an align.Aligner from whichever receiver it lacks, so that each is read at its own crystal's rate.
type aligned struct {
	options align.Options
	aligner *align.Aligner
	feeds   []*feed // for each receiver
	failure error   // of the first source that failed
	pool    dsp.Pool
	decoded [2048]complex64

	clipped atomic.Int64
	mu      sync.Mutex
	status  align.Status // as of the last read; guarded by mu
}

// A feed is a source, and the receivers that it holds: one, or one for each channel.
type feed struct {
	source           hw.Source
	first, receivers int
}

func newAligned(sources []hw.Source, info hw.Info) *aligned {
	a := &aligned{options: align.Options{Rate: info.Rate, Frequency: info.Frequency, Live: info.Live, Block: hw.BlockFrames(info.Layout)}}
	for _, source := range sources {
		layout, f := source.Info().Layout, &feed{source: source, first: len(a.feeds), receivers: 1}
		if len(sources) == 1 || !source.Info().Coherent {
			f.receivers, layout.Channels = layout.Channels, 1
		}
		for range f.receivers {
			a.feeds, a.options.Layouts = append(a.feeds, f), append(a.options.Layouts, layout)
		}
	}
	a.aligner = align.New(a.options)
	a.publish()
	return a
}

func (a *aligned) limit(wanted, _ int) int {
	a.options.Block = min(a.options.Block, wanted)
	a.aligner.Close()
	a.aligner = align.New(a.options)
	return a.options.Block
}

// read returns what was received before a source failed, and only then the failure.
func (a *aligned) read(ctx context.Context) (*dsp.Block, error) {
	defer a.publish()
	for {
		b, starved := a.aligner.Next()
		switch {
		case b != nil:
			return b, nil
		case starved < 0:
			return nil, cmp.Or(a.failure, io.EOF)
		case a.failure != nil:
			a.aligner.End(starved)
			continue
		}
		f := a.feeds[starved]
		b, err := f.source.Read(ctx)
		switch {
		case err == nil:
			a.write(f, b)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, io.EOF):
			a.aligner.End(starved)
		default:
			a.failure = err
		}
	}
}

func (a *aligned) write(f *feed, b *dsp.Block) {
	a.clipped.Add(a.countClipped(b))
	if f.receivers == 1 {
		a.aligner.Write(f.first, b)
		return
	}
	defer b.Release()
	for i := range f.receivers {
		channel := a.pool.Get(a.options.Layouts[f.first], b.Start, b.Len())
		b.Channel(channel.Data, i)
		a.aligner.Write(f.first+i, channel)
	}
}

// countClipped must look at a block as it was received: interpolation hides full scale.
func (a *aligned) countClipped(b *dsp.Block) (clipped int64) {
	format := b.Layout.Format
	for rest := b.Data; format != dsp.CF32 && len(rest) > 0; {
		n := min(len(a.decoded), len(rest)/format.Size())
		clipped += int64(format.Decode(a.decoded[:n], rest))
		rest = rest[n*format.Size():]
	}
	return clipped
}

// publish leaves the status where other goroutines can get it.
func (a *aligned) publish() {
	status := a.aligner.Status()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.status = status
}

func (a *aligned) alignment() (*align.Status, int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return new(a.status), a.clipped.Load()
}

func (a *aligned) close() { a.aligner.Close() }
