// Package port serves each lane on a TCP port of its own, in a protocol that decoders already speak.
//
// The stream only copies a lane into the queues of its clients. All else is done on each client's own goroutine, so one
// that is slow or dead loses its own samples and delays nothing.
package port

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

const (
	// MaxClients is how many may be connected to one set of Ports at once.
	MaxClients = 64

	farewell = 300 * time.Millisecond // that clients get to take the end of the stream
)

// Ports are consecutive ports, one for each lane. They outlast the takes of a stream.Receiver.
type Ports struct {
	listeners []*net.TCPListener
	serve     func(*client) error
	pool      dsp.Pool
	running   sync.WaitGroup

	ending  context.Context // ends when no more samples will come
	end     context.CancelFunc
	mu      sync.Mutex
	band    band
	clients []*client
}

// band is what the lanes hold, in Hz. The centre is 0 if unknown.
type band struct{ centre, width float64 }

func open(address string, lanes int, info hw.Info, serve func(*client) error) (*Ports, error) {
	listeners, err := listen(address, lanes)
	if err != nil {
		return nil, err
	}
	p := &Ports{listeners: listeners, serve: serve, band: band{info.Frequency, info.Rate}}
	p.ending, p.end = context.WithCancel(context.Background())
	for lane, l := range listeners {
		p.running.Go(func() { p.accept(lane, l) })
	}
	return p, nil
}

// Addresses returns that of each lane.
func (p *Ports) Addresses() (all []*net.TCPAddr) {
	for _, l := range p.listeners {
		all = append(all, l.Addr().(*net.TCPAddr))
	}
	return all
}

func (p *Ports) accept(lane int, l *net.TCPListener) {
	for p.ending.Err() == nil {
		conn, err := l.AcceptTCP()
		if err != nil { // the listener is closed, or the process is out of files for now
			select {
			case <-p.ending.Done():
			case <-time.After(farewell):
			}
		} else if c := newClient(p, lane, conn); !p.admit(c) {
			conn.Close()
		} else {
			p.running.Go(func() {
				defer p.dismiss(c)
				defer context.AfterFunc(p.ending, func() { time.AfterFunc(farewell, c.hangUp) })()
				_ = p.serve(c) // a client may leave as it likes
			})
		}
	}
}

func (p *Ports) admit(c *client) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.clients) == MaxClients {
		return false
	}
	p.clients = append(p.clients, c)
	return true
}

func (p *Ports) dismiss(c *client) {
	p.mu.Lock()
	p.clients = slices.DeleteFunc(p.clients, func(other *client) bool { return other == c })
	p.mu.Unlock()
	c.close()
}

// Sink returns the sink of a take whose lanes have the given rate and frequency. Closing it leaves the ports open.
func (p *Ports) Sink(info hw.Info) stream.Sink {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.band = band{info.Frequency, info.Rate}
	return sink{p}
}

type sink struct{ *Ports }

func (s sink) Write(lanes *dsp.Block, spans []ica.Span) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for lane := range lanes.Layout.Channels {
		part := chunk{band: s.band}
		for _, c := range s.clients {
			if c.lane != lane {
				continue
			}
			if part.Block == nil {
				part.Block, part.busy = s.pool.Get(dsp.Layout{Format: dsp.CF32, Channels: 1}, lanes.Start, lanes.Len()), isBusy(spans, lane)
				lanes.Channel(part.Data, lane)
			}
			c.offer(part)
		}
		if part.Block != nil {
			part.Release()
		}
	}
	return nil
}

func (sink) Close() error { return nil }

func isBusy(spans []ica.Span, lane int) bool {
	return slices.ContainsFunc(spans, func(span ica.Span) bool {
		return slices.ContainsFunc(span.Stations, func(s ica.Station) bool { return s.Lane == lane })
	})
}

// Close gives the clients a moment to take what is queued, and hangs up.
func (p *Ports) Close() {
	p.end()
	closeAll(p.listeners)
	p.running.Wait()
}

// state returns the lanes' band, and how many clients there are on all of them.
func (p *Ports) state() (lanes band, clients int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.band, len(p.clients)
}
