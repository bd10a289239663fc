package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
)

// A reader cuts the segments of one file into blocks.
type reader struct {
	*description
	file        *os.File
	blockFrames int64
	loop        bool

	rest   segment // what remains of the current segment
	next   int     // the segment to follow it
	played int64   // length of the loops completed

	mapper *mapper // nil if the file is only read
	pool   dsp.Pool
	piped  int64 // bytes taken from a pipe
}

func newReader(d *description, blockFrames int, loop, mapped bool) (*reader, error) {
	file, err := os.Open(d.path)
	if err != nil {
		return nil, err
	}
	r := &reader{description: d, file: file, blockFrames: int64(blockFrames), loop: loop}
	if mapped && !d.pipe {
		r.mapper = &mapper{file: file, layout: d.layout}
	}
	return r, nil
}

func (r *reader) read(ctx context.Context) (*dsp.Block, error) {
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
	if r.next == len(r.segments) {
		if !r.loop {
			return false
		}
		r.next, r.played = 0, r.played+r.rest.start
	}
	r.rest = r.segments[r.next]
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
		return noSamples(r.path)
	default:
		return io.EOF
	}
}

func (r *reader) close() error {
	if r.mapper != nil {
		r.mapper.leave()
	}
	return r.file.Close()
}
