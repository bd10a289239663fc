package hw

import (
	"context"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	pacedBlock    = 5 * time.Millisecond
	longestAway   = 250 * time.Millisecond // after which a reader has paused, and is not to catch up
	headStart     = 100 * time.Millisecond // more than a pipe holds of a radio
	maxPacedBytes = 4 << 20                // bounds a block, whatever rate a file claims
)

// Paced makes a source live, as a radio is: its frames come in blocks of about 5 ms, each when its last frame is due.
// The clock starts at the first Read. Gaps stay marked, but take no time.
func Paced(src Source) Divisible {
	p := pace(src, 1)
	p.info.Replayed = true
	return p
}

// Capped is Paced for a pipe, behind which may be a file or a radio. It runs early and 0.1% fast, so that it never holds
// back a radio that began before it, or whose crystal is ahead of this machine's.
func Capped(src Source) Divisible {
	p := pace(src, 1.001)
	p.early = headStart
	return p
}

func pace(src Source, speed float64) *paced {
	info := src.Info()
	info.Live = true
	frames := min(info.Rate*pacedBlock.Seconds(), float64(maxPacedBytes/info.Layout.FrameSize()))
	return &paced{src: src, info: info, rate: speed * info.Rate, frames: max(int(frames), 1), timer: time.NewTimer(0)}
}

type paced struct {
	src    Source
	info   Info
	rate   float64 // frames a second
	frames int     // in a whole block
	early  time.Duration
	pool   dsp.Pool

	held *dsp.Block // from src, passed on up to used
	used int
	err  error // how src ended

	began time.Time
	left  time.Time // the last Read
	sent  int64     // frames
	timer *time.Timer
}

func (p *paced) Info() Info { return p.info }

func (p *paced) LimitBlocks(frames int) int {
	p.frames = min(p.frames, frames)
	if src, ok := p.src.(Divisible); ok {
		src.LimitBlocks(p.frames) // a pipe delivers nothing until it has filled a block
	}
	return p.frames
}

func (p *paced) Read(ctx context.Context) (*dsp.Block, error) {
	if p.began.IsZero() {
		p.began = time.Now().Add(-p.early)
	} else if away := time.Since(p.left); away > longestAway {
		p.began = p.began.Add(away)
	}
	defer func() { p.left = time.Now() }()
	b, err := p.gather(ctx)
	if err != nil {
		return nil, err
	}
	p.sent += int64(b.Len())
	due := time.Duration(float64(p.sent) / p.rate * float64(time.Second))
	p.timer.Reset(due - time.Since(p.began))
	select {
	case <-p.timer.C:
		return b, nil
	case <-ctx.Done():
		b.Release()
		return nil, ctx.Err()
	}
}

// gather cuts and joins the source's blocks into one, which is short only before a gap or the end.
func (p *paced) gather(ctx context.Context) (*dsp.Block, error) {
	if !p.hold(ctx) {
		return nil, p.err
	}
	b := p.pool.Get(p.info.Layout, p.held.Start+int64(p.used), p.frames)
	filled := 0
	for filled < p.frames && p.hold(ctx) && p.held.Start+int64(p.used) == b.Start+int64(filled) {
		n := min(p.frames-filled, p.held.Len()-p.used)
		copy(b.Frames(filled, filled+n), p.held.Frames(p.used, p.used+n))
		filled += n
		if p.used += n; p.used == p.held.Len() {
			p.release()
		}
	}
	b.Data = b.Frames(0, filled)
	return b, nil
}

// hold reads a block if none is held, and reports whether one is.
func (p *paced) hold(ctx context.Context) bool {
	if p.held == nil && p.err == nil {
		p.held, p.err = p.src.Read(ctx)
	}
	return p.err == nil
}

func (p *paced) release() {
	if p.held != nil {
		p.held.Release()
	}
	p.held, p.used = nil, 0
}

func (p *paced) Close() error {
	p.release()
	return p.src.Close()
}
