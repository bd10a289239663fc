package port

import (
	"io"
	"strings"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/zmq"
)

// ZMQ serves each lane as GNU Radio's ZMQ PUB Sink does: as complex floats, with no tags. The address may begin with tcp://.
func ZMQ(address string, lanes int, info hw.Info) (*Ports, error) {
	address = strings.Replace(strings.TrimPrefix(address, "tcp://"), "*:", "0.0.0.0:", 1)
	return open(address, lanes, info, serveZMQ)
}

func serveZMQ(c *client) error {
	if err := zmq.Accept(c.present, c.conn); err != nil {
		return err
	}
	c.listen(func() error { // a subscriber filters its messages itself
		_, err := io.Copy(io.Discard, c.conn)
		return err
	})
	for message := []byte(nil); ; {
		part, err := c.next(nil)
		if err != nil {
			return err
		}
		message = zmq.AppendMessage(message[:0], part.Data)
		if part.Release(); c.send(message) != nil {
			return io.ErrClosedPipe
		}
	}
}
