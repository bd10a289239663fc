package kraken

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

const (
	v2Rate = 2.4e6

	unprompted  = 300 * time.Millisecond // in which Heimdall v2 speaks first
	daqPatience = 20 * time.Second       // while the length of a frame is unknown: decimation makes them long
	calibration = time.Minute
)

// What Heimdall DAQ is asked, for its first frame and for each one after.
var firstRequest, nextRequest = []byte("streaming"), []byte("IQDownload")

// client speaks both protocols.
type client struct {
	server  redial.Server
	version version // fixed by the first connection
	rate    float64 // that the user gave, or 0
	header  Header  // whose payload comes next

	mu     sync.Mutex // held while the control port is in use
	wanted tuning
}

func (c *client) Greet(ctx context.Context, conn *redial.Conn) (hw.Info, error) {
	if err := c.start(conn); err != nil {
		return hw.Info{}, err
	}
	if err := c.settle(ctx, conn); err != nil {
		return hw.Info{}, err
	}
	h := &c.header
	if c.rate != 0 && c.rate != h.Rate {
		return hw.Info{}, fmt.Errorf("the server sends %.0f S/s, not %.0f: the rate is set in its daq_chain_config.ini", h.Rate, c.rate)
	}
	if c.version == v2 && h.Rate != v2Rate {
		slog.Warn("Heimdall v2 sends 2.4 MS/s unless it was rebuilt; taking the rate given", "input", c.server.Name(), "rate", h.Rate)
	}
	conn.Patience = redial.Patience + 2*time.Duration(float64(h.Length)/h.Rate*float64(time.Second))
	return h.info(), nil
}

// start learns the protocol if need be, and reads the first header.
func (c *client) start(conn *redial.Conn) error {
	speaksFirst := c.version == v2
	if c.version == unknown {
		conn.Patience = unprompted
		_, err := conn.Peek(1)
		if speaksFirst = err == nil; !speaksFirst && !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
	conn.Patience = redial.Patience
	if !speaksFirst {
		conn.Patience = daqPatience
		if err := conn.Send(firstRequest); err != nil {
			return err
		}
	}
	if c.version == unknown {
		magic, err := conn.Peek(len(v2Magic))
		if err != nil {
			return err
		}
		c.version = daq
		if string(magic) != daqMagic {
			c.version = v2
		}
	}
	return c.readHeader(conn)
}

// settle tunes the server if need be, and skips to the first frame that is usable and so tuned.
func (c *client) settle(ctx context.Context, conn *redial.Conn) error {
	h, began := &c.header, time.Now()
	for asked, told := false, false; ; {
		c.mu.Lock()
		var err error
		unmet := c.wanted.unmet(h)
		if !asked && h.Length > 0 {
			asked = true
			if err = c.wanted.check(c.version, h.Layout.Channels); err == nil && !unmet.isZero() {
				err = unmet.send(ctx, c.server.Address, c.version, h.Layout.Channels)
			}
		}
		c.mu.Unlock()

		switch waited := time.Since(began); {
		case err != nil, h.Usable && unmet.isZero():
			return err
		case waited > calibration && h.Usable:
			return errors.New("the server has not taken the frequency or gain: see its log")
		case waited > calibration:
			return &redial.LinkError{Err: errors.New("the server has not calibrated in a minute: see its log")}
		case waited > time.Second && !told:
			slog.Info("waiting for the KrakenSDR to calibrate", "input", c.server.Name())
			told = true
		}
		if _, err := conn.Discard(h.PayloadSize()); err != nil {
			return err
		}
		if err := c.next(conn); err != nil {
			return err
		}
	}
}

func (c *client) Receive(conn *redial.Conn, out *redial.Output) error {
	h := &c.header
	good := *h // the latest usable frame
	for {
		var err error
		if h.Usable {
			if err := redial.Unchanged(good.info(), h.info()); err != nil {
				return err
			}
			if h.Frequency != good.Frequency {
				slog.Warn("the KrakenSDR was retuned", "input", c.server.Name(), "frequency", h.Frequency)
				out.Skip(1) // a retune may fall between two frames
			}
			good = *h
			err = out.Planar(conn, h.Length)
		} else {
			out.Skip(h.Span(&good))
			_, err = conn.Discard(h.PayloadSize())
		}
		if err != nil {
			return err
		}

		expected := h.Index + 1
		if err := c.next(conn); err != nil {
			return err
		}
		if c.version == daq {
			out.Skip(float64(int32(h.Index-expected)) * float64(good.Length))
		}
	}
}

// next moves on to the next frame, once a payload has been read.
func (c *client) next(conn *redial.Conn) error {
	if c.version == daq {
		if err := conn.Send(nextRequest); err != nil {
			return err
		}
	}
	return c.readHeader(conn)
}

func (c *client) readHeader(conn *redial.Conn) (err error) {
	if c.version == v2 {
		c.header, err = readV2Header(conn)
		c.header.Rate = cmp.Or(c.rate, v2Rate)
		return err
	}
	data, err := conn.Take(HeaderSize)
	if err == nil {
		c.header, err = ParseHeader((*[HeaderSize]byte)(data))
	}
	return err
}
