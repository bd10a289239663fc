package port

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	queuedChunks  = 4096
	queuedSeconds = 1                // of a lane that may wait for a client, which rides out a Kraken's long frames
	patience      = 30 * time.Second // with a client that takes nothing
)

// chunk is some CF32 frames of one lane.
type chunk struct {
	*dsp.Block
	band
	busy bool // a station is on
}

// client is one connection, and the chunks that wait for it.
type client struct {
	ports *Ports
	lane  int
	conn  *net.TCPConn

	present context.Context // ends with the connection
	leave   context.CancelFunc
	reading sync.WaitGroup
	queue   chan chunk
	queued  atomic.Int64 // frames
}

func newClient(p *Ports, lane int, conn *net.TCPConn) *client {
	c := &client{ports: p, lane: lane, conn: conn, queue: make(chan chunk, queuedChunks)}
	c.present, c.leave = context.WithCancel(context.Background())
	return c
}

// offer queues a chunk if there is room. One goroutine calls it at a time.
func (c *client) offer(part chunk) {
	if len(c.queue) < cap(c.queue) && float64(c.queued.Load()) < queuedSeconds*part.width {
		c.queued.Add(int64(part.Retain().Len()))
		c.queue <- part
	}
}

// next waits for a chunk, which the caller releases. It gives none if the timeout comes first, and io.EOF after the last.
func (c *client) next(timeout <-chan time.Time) (part chunk, err error) {
	select {
	case part = <-c.queue:
	case <-timeout:
		return part, nil
	case <-c.present.Done():
		return part, io.EOF
	case <-c.ports.ending.Done():
		if len(c.queue) == 0 {
			return part, io.EOF
		}
		part = <-c.queue
	}
	c.queued.Add(-int64(part.Len()))
	return part, nil
}

func (c *client) send(data []byte) error {
	if err := c.conn.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	_, err := c.conn.Write(data)
	return err
}

// listen reads what the client says on another goroutine, and hangs up if that fails. A client that has only finished
// speaking may still be listening.
func (c *client) listen(read func() error) {
	c.reading.Go(func() {
		if read() != nil {
			c.hangUp()
		}
	})
}

func (c *client) hangUp() {
	c.leave()
	c.conn.Close()
}

// close ends the visit of a client that is offered no more.
func (c *client) close() {
	c.hangUp()
	c.reading.Wait()
	for len(c.queue) > 0 {
		(<-c.queue).Release()
	}
}
