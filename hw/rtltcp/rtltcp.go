// Package rtltcp receives from an RTL-SDR through an rtl_tcp server. It has been tested against a stand-in server, and
// has not met a dongle.
//
// Start the server with "rtl_tcp -a ADDRESS -p PORT", one for each dongle; each takes one client. The rate defaults to
// 2.048 MS/s and the gain to 29.7 dB, never automatic, since a step in one channel's gain changes the mixture. With no
// frequency given the server keeps its own, which the protocol cannot tell.
//
// The protocol acknowledges nothing and reports no loss. Nor can it turn off the tuner's dithering, so dongles on one
// clock still drift in phase behind a stock server. Samples flow before the settings take effect, so the first 524,288
// of each connection are discarded. A server that hangs up, or is silent for 3 s, is dialled again and given the
// settings again.
package rtltcp

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

const (
	defaultRate = 2.048e6
	defaultGain = 29.7 // dB

	greetingSize = 12          // "RTL0", the tuner's type and its number of gains
	staleBytes   = 4 * 262_144 // four of the server's buffers
)

// The codes of commands.
const (
	setFrequency = 0x01
	setRate      = 0x02
	setManual    = 0x03
	setGain      = 0x04
	setPPM       = 0x05
	setAGC       = 0x08
	setBiasTee   = 0x0e
)

// Open connects to the server at address, which is HOST:PORT without a scheme. The context bounds only the opening.
// The source is a hw.Divisible and a hw.Tuner.
func Open(ctx context.Context, address string, s hw.Settings) (hw.Source, error) {
	s.Rate = math.Round(cmp.Or(s.Rate, defaultRate))
	if len(s.Gains) == 0 {
		s.Gains = []float64{defaultGain}
	}
	if err := check(s); err != nil {
		return nil, err
	}
	c := &client{settings: s}
	stream, err := redial.Open(ctx, redial.Server{
		Scheme: "rtl_tcp", Address: address, Protocol: c,
		Advice: `start "rtl_tcp -a 0.0.0.0" there, and close any other client`,
	})
	if err != nil {
		return nil, err
	}
	return source{stream, c}, nil
}

// check refuses what the server would ignore without a word.
func check(s hw.Settings) error {
	const highestGain = 60 // dB
	switch {
	case !(s.Rate > 225e3 && s.Rate <= 300e3 || s.Rate > 900e3 && s.Rate <= 3.2e6):
		return fmt.Errorf("rtl_tcp cannot sample at %.0f S/s: give 226k to 300k, or 901k to 3.2M", s.Rate)
	case !(s.Frequency >= 0 && s.Frequency <= math.MaxUint32):
		return fmt.Errorf("rtl_tcp cannot tune to %.0f Hz: choose a frequency under 4.29G", s.Frequency)
	case len(s.Gains) != 1:
		return fmt.Errorf("rtl_tcp has one channel: give one gain, not %d", len(s.Gains))
	case !(math.Abs(s.Gains[0]) <= highestGain):
		return fmt.Errorf("rtl_tcp cannot give a gain of %g dB: most dongles have 0 to 49.6", s.Gains[0])
	}
	return nil
}

type source struct {
	*redial.Source
	client *client
}

func (s source) Tune(hz float64) error {
	return s.client.change(func(to *hw.Settings) []byte {
		to.Frequency = hz
		return command(nil, setFrequency, hz)
	})
}

func (s source) SetGains(dB []float64) error {
	return s.client.change(func(to *hw.Settings) (message []byte) {
		to.Gains = append([]float64(nil), dB...)
		for _, gain := range dB {
			message = command(message, setGain, 10*gain)
		}
		return message
	})
}

type client struct {
	mu       sync.Mutex
	settings hw.Settings
	conn     *redial.Conn // the latest
}

// change edits the settings, and sends the message that the edit returns.
func (c *client) change(edit func(*hw.Settings) []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.settings
	message := edit(&s)
	if err := check(s); err != nil {
		return err
	}
	c.settings = s
	_ = c.conn.Send(message) // if the connection is down, the next is given all the settings
	return nil
}

func (c *client) Greet(_ context.Context, conn *redial.Conn) (hw.Info, error) {
	greeting, err := conn.Take(greetingSize)
	if err != nil {
		return hw.Info{}, err
	}
	if string(greeting[:4]) != "RTL0" {
		return hw.Info{}, errors.New("this is not an rtl_tcp server: check the port")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn = conn
	s := c.settings
	return hw.Info{Layout: dsp.Layout{Format: dsp.CU8, Channels: 1}, Rate: s.Rate, Frequency: s.Frequency}, conn.Send(setup(s))
}

func (c *client) Receive(conn *redial.Conn, out *redial.Output) error {
	_, err := conn.Discard(staleBytes)
	for err == nil {
		err = out.Interleaved(conn, math.MaxInt32/2)
	}
	return err
}

// setup returns the commands that bring a server to the settings.
func setup(s hw.Settings) []byte {
	message := command(nil, setRate, s.Rate)
	if s.PPM != 0 {
		message = command(message, setPPM, float64(s.PPM))
	}
	if s.Frequency != 0 {
		message = command(message, setFrequency, s.Frequency)
	}
	if s.BiasTee {
		message = command(message, setBiasTee, 1)
	}
	message = command(message, setAGC, 0)
	message = command(message, setManual, 1)
	return command(message, setGain, 10*s.Gains[0])
}

// command appends a command, whose value may be signed.
func command(message []byte, code byte, value float64) []byte {
	return binary.BigEndian.AppendUint32(append(message, code), uint32(int64(math.Round(value))))
}
