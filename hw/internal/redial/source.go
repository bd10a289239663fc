// Package redial turns a protocol spoken over TCP into a live source that outlasts its connections.
//
// One goroutine receives while Read hands on what came before. If the connection drops or stalls it dials again, with
// back-off, and leaves a gap as long as the outage. Any other error ends the stream.
package redial

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

const (
	blockTime     = 5 * time.Millisecond
	maxBlockBytes = 1 << 20

	firstBackOff = 100 * time.Millisecond
	lastBackOff  = 5 * time.Second

	// catchUp is how much faster than real time a long burst is handed on. All at once, it would overflow the reader's
	// queue.
	catchUp = 2
)

// Protocol is what a client says and hears.
type Protocol interface {
	// Greet starts a new connection, and describes the stream that will follow.
	Greet(context.Context, *Conn) (hw.Info, error)

	// Receive passes on samples until it fails.
	Receive(*Conn, *Output) error
}

// Server is the other end.
type Server struct {
	Scheme   string // of its URL
	Address  string // HOST:PORT
	Advice   string // what the user should do if it does not answer
	Protocol Protocol
}

// Name returns the server as a user types it.
func (s Server) Name() string { return s.Scheme + "://" + s.Address }

// connect returns a connection that has been greeted.
func (s Server) connect(ctx context.Context) (*Conn, hw.Info, error) {
	c, err := Dial(ctx, s.Address)
	if err != nil {
		return nil, hw.Info{}, err
	}
	info, err := s.Protocol.Greet(ctx, c)
	if err != nil {
		c.Close()
		return nil, hw.Info{}, err
	}
	info.Name, info.Kind, info.Live, info.Coherent = s.Name(), s.Scheme, true, true
	return c, info, nil
}

// Source is a hw.Divisible that a Server feeds.
type Source struct {
	server Server
	info   hw.Info
	frames int   // in a whole block
	first  *Conn // until the first Read

	life   context.Context
	end    context.CancelFunc
	bursts chan burst // closed when the receiver has ended
	err    error      // why it did

	held  burst // handed on up to used, since began
	used  int
	began time.Time
	timer *time.Timer
	pool  dsp.Pool
}

// Open makes the first connection. The context bounds only that.
func Open(ctx context.Context, server Server) (*Source, error) {
	c, info, err := server.connect(ctx)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case IsLinkError(err):
		return nil, fmt.Errorf("%s: %w: %s", server.Name(), err, server.Advice)
	default:
		return nil, fmt.Errorf("%s: %w", server.Name(), err)
	}
	frames := min(info.Rate*blockTime.Seconds(), float64(maxBlockBytes/info.Layout.FrameSize()))
	s := &Source{
		server: server, info: info, frames: max(int(frames), 1), first: c,
		bursts: make(chan burst), timer: time.NewTimer(0),
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	c.watch(s.life)
	return s, nil
}

// Info describes the stream.
func (s *Source) Info() hw.Info { return s.info }

// Context returns a context that ends when the source is closed.
func (s *Source) Context() context.Context { return s.life }

// LimitBlocks shortens the blocks, which are otherwise about 5 ms long.
func (s *Source) LimitBlocks(frames int) int {
	s.frames = min(s.frames, frames)
	return s.frames
}

// Read waits for the next block, through any outage.
func (s *Source) Read(ctx context.Context) (*dsp.Block, error) {
	if s.first != nil {
		go s.receive(s.first)
		s.first = nil
	}
	if s.held.Block == nil {
		select {
		case b, ok := <-s.bursts:
			if !ok {
				return nil, s.err
			} else if !b.planar {
				return b.Block, nil
			}
			s.held, s.used, s.began = b, 0, time.Now()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	due := time.Duration(float64(s.used) / s.info.Rate / catchUp * float64(time.Second))
	if wait := due - time.Since(s.began); wait > 0 {
		s.timer.Reset(wait)
		select {
		case <-s.timer.C:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return s.interleave(), nil
}

// interleave makes a block of the next frames of the held burst.
func (s *Source) interleave() *dsp.Block {
	layout, length := s.info.Layout, s.held.Len()
	b := s.pool.Get(layout, s.held.Start+int64(s.used), min(s.frames, length-s.used))
	b.SetChannels(s.held.Data[s.used*layout.Format.Size():], length*layout.Format.Size())
	if s.used += b.Len(); s.used == length {
		s.held.Release()
		s.held = burst{}
	}
	return b
}

// Close hangs up, and waits for the receiver to end.
func (s *Source) Close() error {
	s.end()
	if s.first != nil {
		s.first.Close()
		s.first, s.err = nil, net.ErrClosed
		close(s.bursts)
	}
	for b := range s.bursts {
		b.Release()
	}
	return nil
}

// receive runs the protocol on one connection after another.
func (s *Source) receive(c *Conn) {
	defer close(s.bursts)
	out := &Output{info: s.info, frames: s.frames, bursts: s.bursts, ctx: s.life}
	follow := func(c *Conn) error {
		defer out.Break()
		defer c.Close()
		return s.server.Protocol.Receive(c, out)
	}

	err := follow(c)
	var backOff time.Duration
	for IsLinkError(err) && s.life.Err() == nil {
		if out.resumed == nil {
			slog.Warn("connection lost, reconnecting", "input", s.info.Name, "cause", err)
			out.resumed = func() { slog.Info("receiving again", "input", s.info.Name) }
			backOff = firstBackOff
		}
		select {
		case <-time.After(backOff):
		case <-s.life.Done():
		}
		backOff = min(2*backOff, lastBackOff)
		if c, err = s.reconnect(); err == nil {
			err = follow(c)
		}
	}
	s.err = fmt.Errorf("%s: %w", s.info.Name, err)
}

func (s *Source) reconnect() (*Conn, error) {
	c, info, err := s.server.connect(s.life)
	if err != nil {
		return nil, err
	}
	if err := Unchanged(s.info, info); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Unchanged returns an error if a stream has changed its layout or its rate.
func Unchanged(was, is hw.Info) error {
	if was.Layout == is.Layout && was.Rate == is.Rate {
		return nil
	}
	describe := func(i hw.Info) string {
		return fmt.Sprintf("%d channels of %v at %.0f S/s", i.Layout.Channels, i.Layout.Format, i.Rate)
	}
	return fmt.Errorf("the server changed from %s to %s: start again", describe(was), describe(is))
}
