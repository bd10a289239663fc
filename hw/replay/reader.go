package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// A reader cuts the segments of one file into blocks.
type reader struct {
	*description
	file        *os.File
	blockFrames int64

	rest   segment // what remains of the current segment
	next   int     // the segment to follow it
	played int64   // length of the loops completed

	mapper *mapper // nil if the file is only read
	pool   dsp.Pool
	piped  int64 // bytes taken from a pipe
}

func newReader(d *description, mapped bool) (*reader, error) {
	open := os.Open
	if d.path == Stdin {
		open = openStdin
	}
	file, err := open(d.path)
	if err != nil {
		return nil, err
	}
	r := &reader{description: d, file: file, blockFrames: int64(hw.BlockFrames(d.layout))}
	if mapped && !d.pipe {
		r.mapper = &mapper{file: file, layout: d.layout}
	}
	return r, nil
}

func (r *reader) Info() hw.Info { return r.info() }

func (r *reader) LimitBlocks(frames int) int {
	r.blockFrames = min(r.blockFrames, int64(frames))
	return int(r.blockFrames)
}

func (r *reader) Read(ctx context.Context) (*dsp.Block, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.rest.frames == 0 && !r.advance() {
		return nil, io.EOF
	}
	n := min(r.rest.frames, r.blockFrames)
	b, err := r.fetch(ctx, int(n))
	if err != nil {
		return nil, plain(err)
	}
	b.Start = r.played + r.rest.start
	r.rest = segment{r.rest.offset + int64(len(b.Data)), r.rest.start + n, r.rest.frames - n}
	return b, nil
}

// advance moves to the next segment, if there is one.
func (r *reader) advance() bool {
	end := cmp.Or(r.period, math.MaxInt64)
	if r.next == len(r.segments) || r.segments[r.next].start >= end {
		if r.period == 0 {
			return false
		}
		r.next, r.played = 0, r.played+r.period
	}
	r.rest = r.segments[r.next]
	r.rest.frames = min(r.rest.frames, end-r.rest.start)
	r.next++
	return true
}

// fetch returns the next n frames, or fewer at the end of a pipe.
func (r *reader) fetch(ctx context.Context, n int) (*dsp.Block, error) {
	if r.mapper != nil {
		if b := r.mapper.block(r.rest, n); b != nil {
			return b, nil
		}
	}
	b := r.pool.Get(r.layout, 0, n)
	var err error
	if r.pipe {
		err = r.fillFromPipe(ctx, b)
	} else if _, err = r.file.ReadAt(b.Data, r.rest.offset); errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s: the file was cut short while being read", r.path)
	}
	if err != nil {
		b.Release()
		return nil, err
	}
	return b, nil
}

func (r *reader) fillFromPipe(ctx context.Context, b *dsp.Block) error {
	// Where pipes have no deadlines, cancellation waits for the writer.
	defer context.AfterFunc(ctx, func() { _ = r.file.SetReadDeadline(time.Now()) })()

	n := 0
	_, err := io.CopyN(io.Discard, r.file, r.rest.offset-r.piped)
	if err == nil {
		n, err = io.ReadFull(r.file, b.Data)
	}
	r.piped = r.rest.offset + int64(n)
	b.Data = b.Frames(0, n/r.layout.FrameSize())
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return cmp.Or(ctx.Err(), err)
	case b.Len() > 0:
		return nil
	case r.rest.start == 0:
		return noSamples(r.name)
	default:
		return io.EOF
	}
}

func (r *reader) Close() error {
	if r.mapper != nil {
		r.mapper.leave()
	}
	return r.file.Close()
}
