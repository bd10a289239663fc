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

// A reader cuts the segments of a recording into blocks.
type reader struct {
	*description
	blockFrames int64

	file   *os.File
	opened string // the path of file

	at      int64 // the index of the next frame, in the recording
	current int   // the segment that holds it
	shift   int64 // from an index in the recording to one in the stream

	mapper *mapper // nil if the file is only read
	pool   dsp.Pool
	raw    []byte // a block before it is converted
	rows   []byte // the channels of a block, in a planar file
	piped  int64  // bytes taken from a pipe
}

func newReader(d *description, mapped bool) (*reader, error) {
	r := &reader{description: d, blockFrames: int64(hw.BlockFrames(d.layout)), at: d.first, shift: -d.first}
	if err := r.turnTo(d.segments[0].path); err != nil {
		return nil, err
	}
	if _, native := d.stored.Native(); native && mapped && !d.pipe && !d.planar {
		r.mapper = &mapper{file: r.file, layout: d.layout}
	}
	if d.stored.convert != nil {
		r.raw = make([]byte, r.blockFrames*d.frameSize())
	}
	if d.planar {
		r.rows = r.pool.Get(d.layout, 0, int(r.blockFrames)).Data
	}
	return r, nil
}

// turnTo makes a file the one that is open. Only planar recordings span several.
func (r *reader) turnTo(path string) error {
	if path == r.opened {
		return nil
	}
	open := os.Open
	if path == stdin {
		open = openStdin
	}
	file, err := open(path)
	if err != nil {
		return err
	}
	if r.file != nil {
		r.file.Close()
	}
	r.file, r.opened = file, path
	return nil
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
	s, left := r.advance()
	if left == 0 {
		return nil, io.EOF
	}
	b, err := r.fetch(ctx, s, left)
	if err != nil {
		return nil, plain(err)
	}
	b.Start = r.at + r.shift
	r.at += int64(b.Len())
	return b, nil
}

// advance moves over any gap, or round the loop, and returns the next frame's segment and how many are left in it.
func (r *reader) advance() (s *segment, left int64) {
	for r.current < len(r.segments) && r.segments[r.current].end() <= r.at {
		r.current++
	}
	end := cmp.Or(r.period, math.MaxInt64)
	if r.current == len(r.segments) || max(r.at, r.segments[r.current].start) >= end {
		if r.period == 0 {
			return nil, 0
		}
		r.at, r.current, r.shift = 0, 0, r.shift+r.period
	}
	s = &r.segments[r.current]
	r.at = max(r.at, s.start)
	return s, min(s.end(), end) - r.at
}

// fetch returns a block of the frames that are left in a segment.
func (r *reader) fetch(ctx context.Context, s *segment, left int64) (*dsp.Block, error) {
	if err := r.turnTo(s.path); err != nil {
		return nil, err
	}
	piece, frame := s.locate(r.at)
	offset, mapped := piece+frame*r.frameSize(), r.mapper != nil && s.piece*r.frameSize() >= leastMapped
	if mapped || r.pipe || r.planar {
		left = min(left, s.piece-frame)
	}
	n := int(min(left, r.blockFrames))
	if mapped {
		if b := r.mapper.block(offset, left, n); b != nil {
			return b, nil
		}
	}
	b := r.pool.Get(r.layout, 0, n)
	var err error
	switch {
	case r.pipe:
		err = r.fillFromPipe(ctx, b, offset)
	case r.planar:
		err = r.interleave(b, s)
	default:
		err = r.gather(b, s)
	}
	if err != nil {
		b.Release()
		return nil, err
	}
	return b, nil
}

// landing returns where to read the samples that are to fill dst: dst itself, unless they must be converted.
func (r *reader) landing(dst []byte) []byte {
	if r.raw == nil {
		return dst
	}
	return r.raw[:len(dst)/r.layout.Format.Size()*r.stored.size]
}

// gather fills a block from as many pieces as it takes.
func (r *reader) gather(b *dsp.Block, s *segment) error {
	raw, size := r.landing(b.Data), r.frameSize()
	for at, rest := r.at, raw; len(rest) > 0; {
		piece, frame := s.locate(at)
		n := min(s.piece-frame, int64(len(rest))/size)
		if err := r.readAt(rest[:n*size], piece+frame*size); err != nil {
			return err
		}
		at, rest = at+n, rest[n*size:]
	}
	r.stored.decode(b.Data, raw)
	return nil
}

// interleave fills a block from one planar piece.
func (r *reader) interleave(b *dsp.Block, s *segment) error {
	piece, frame := s.locate(r.at)
	pitch := b.Len() * r.layout.Format.Size()
	for channel := range r.layout.Channels {
		row := r.rows[channel*pitch:][:pitch]
		raw := r.landing(row)
		if err := r.readAt(raw, piece+(int64(channel)*s.piece+frame)*int64(r.stored.size)); err != nil {
			return err
		}
		r.stored.decode(row, raw)
	}
	b.SetChannels(r.rows, pitch)
	return nil
}

func (r *reader) readAt(dst []byte, offset int64) error {
	_, err := r.file.ReadAt(dst, offset)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: the file was cut short while being read: run again once nothing else writes to it", r.opened)
	}
	return err
}

// fillFromPipe fills a block, or shortens it at the end of the pipe.
func (r *reader) fillFromPipe(ctx context.Context, b *dsp.Block, offset int64) error {
	// Where pipes have no deadlines, cancellation waits for the writer.
	defer context.AfterFunc(ctx, func() { _ = r.file.SetReadDeadline(time.Now()) })()

	n, raw := 0, r.landing(b.Data)
	_, err := io.CopyN(io.Discard, r.file, offset-r.piped)
	if err == nil {
		n, err = io.ReadFull(r.file, raw)
	}
	r.piped = offset + int64(n)
	b.Data = b.Frames(0, n/int(r.frameSize()))
	r.stored.decode(b.Data, r.landing(b.Data))
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return cmp.Or(ctx.Err(), err)
	case b.Len() > 0:
		return nil
	case r.at > r.first:
		return io.EOF
	case r.first > 0:
		return fmt.Errorf("%s: --start %v is past the end: start earlier", r.name, r.options.Start)
	default:
		return fmt.Errorf("%s: %w", r.name, errNoSamples)
	}
}

func (r *reader) Close() error {
	if r.mapper != nil {
		r.mapper.leave()
	}
	return r.file.Close()
}
