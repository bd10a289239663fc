package stream

import (
	"context"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/hw"
)

// Filtering is what has been done to a source before it is separated.
type Filtering struct {
	Input     hw.Info          // the source as it was
	Flaws     channelize.Flaws // of that input
	Offset    float64          // Hz from its centre to the tuned band's
	Bandwidth float64          // Hz; 0 unless tuned
	Cancelled bool
	Removed   float64 // dB of noise, if cancelled
}

// filter is a stage on the filter bank.
type filter interface {
	Write(*dsp.Block)
	End()
	Next() *dsp.Block
	Flaws() channelize.Flaws
	Close()
}

// filtered is a source that passes another through a filter.
type filtered struct {
	source hw.Source
	info   hw.Info
	err    error // with which the source ended

	mu        sync.Mutex // guards the rest
	filter    filter
	filtering Filtering
	measure   func(*Filtering) // unless nil, adds the filter's own figures
}

func (f *filtered) Info() hw.Info { return f.info }

// Read gives all that the filter holds before the source's error, whichever that is.
func (f *filtered) Read(ctx context.Context) (*dsp.Block, error) {
	var in *dsp.Block
	for {
		if out := f.advance(in); out != nil {
			return out, nil
		} else if f.err != nil {
			return nil, f.err
		}
		in, f.err = f.source.Read(ctx)
	}
}

func (f *filtered) advance(in *dsp.Block) *dsp.Block {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil {
		f.filter.End()
	} else if in != nil {
		f.filter.Write(in)
	}
	return f.filter.Next()
}

// LimitBlocks shortens the source's blocks. The filter's own window comes on top.
func (f *filtered) LimitBlocks(frames int) int {
	if source, ok := f.source.(hw.Divisible); ok {
		ratio := int(f.filtering.Input.Rate / f.info.Rate)
		return max(source.LimitBlocks(min(frames, mostLimited)*ratio)/ratio, 1)
	}
	return frames
}

// mostLimited is more frames than any block has, and few enough to be multiplied by any decimation.
const mostLimited = 1 << 18

func (f *filtered) Alignment() (*align.Status, int64) { return alignmentOf(f.source) }

// Filtering returns what has been done so far. Any goroutine may call it.
func (f *filtered) Filtering() *Filtering {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.filtering
	if now.Flaws = f.filter.Flaws(); f.measure != nil {
		f.measure(&now)
	}
	return &now
}

func (f *filtered) Close() error {
	f.filter.Close()
	return f.source.Close()
}
