package kraken

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"

	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

const lowestFrequency, highestFrequency = 24e6, 1766e6

// gainSteps are the R820T tuner's, in dB. Heimdall rejects any other gain.
var gainSteps = []float64{
	0, 0.9, 1.4, 2.7, 3.7, 7.7, 8.7, 12.5, 14.4, 15.7, 16.6, 19.7, 20.7, 22.9, 25.4,
	28, 29.7, 32.8, 33.8, 36.4, 37.2, 38.6, 40.2, 42.1, 43.4, 43.9, 44.5, 48, 49.6,
}

// tuning is what the control port can set. A zero field leaves the server's own.
type tuning struct {
	frequency float64
	gains     []float64 // dB: one for all channels, or one for each
}

func (t tuning) isZero() bool { return t.frequency == 0 && len(t.gains) == 0 }

// gain returns the tuner's step nearest to the gain asked of a channel.
func (t tuning) gain(channel int) float64 {
	want := t.gains[channel%len(t.gains)]
	return slices.MinFunc(gainSteps, func(a, b float64) int { return int(1000 * (math.Abs(a-want) - math.Abs(b-want))) })
}

// check refuses what the server would reject, since it replies alike either way.
func (t tuning) check(v version, channels int) error {
	const highestGain = 50
	switch {
	case t.frequency != 0 && !(t.frequency >= lowestFrequency && t.frequency <= highestFrequency):
		return fmt.Errorf("a KrakenSDR tunes from 24M to 1766M, not to %.0f Hz", t.frequency)
	case slices.ContainsFunc(t.gains, func(g float64) bool { return !(g >= 0 && g <= highestGain) }):
		return errors.New("a KrakenSDR's gain is from 0 to 49.6 dB")
	case len(t.gains) > 1 && len(t.gains) != channels:
		return fmt.Errorf("give one gain or %d, not %d", channels, len(t.gains))
	case len(t.gains) > 1 && v == v2 && slices.Min(t.gains) != slices.Max(t.gains):
		return errors.New("this server has one gain for all channels: give one")
	}
	return nil
}

// unmet returns the part of t that a frame does not show.
func (t tuning) unmet(h *Header) (rest tuning) {
	const rounding = 1e-7 // of Heimdall v2's float32
	if math.Abs(t.frequency-h.Frequency) > rounding*t.frequency {
		rest.frequency = t.frequency
	}
	for k := 0; k < h.Layout.Channels && len(t.gains) > 0; k++ {
		if math.Abs(t.gain(k)-h.Gains[k]) > 0.05 {
			rest.gains = t.gains
		}
	}
	return rest
}

// send gives t to the control port, which follows the data port. It holds that port no longer than it must, since
// Heimdall DAQ serves one client.
func (t tuning) send(ctx context.Context, dataAddress string, v version, channels int) error {
	if err := t.check(v, channels); err != nil {
		return err
	}
	host, service, _ := net.SplitHostPort(dataAddress) // it has been dialled, so it parses
	port, err := net.DefaultResolver.LookupPort(ctx, "tcp", service)
	if err != nil {
		return err
	}
	c, err := redial.Dial(ctx, net.JoinHostPort(host, strconv.Itoa(port+1)))
	if err == nil {
		defer c.Close()
		if v == v2 {
			err = t.sendV2(c)
		} else {
			err = t.sendDAQ(c, channels)
		}
	}
	if err != nil {
		return fmt.Errorf("control port %d: %w", port+1, err)
	}
	return nil
}

func (t tuning) sendDAQ(c *redial.Conn, channels int) error {
	const size = 128
	messages := [][]byte{[]byte("INIT")}
	if t.frequency != 0 {
		messages = append(messages, le.AppendUint64([]byte("FREQ"), uint64(math.Round(t.frequency))))
	}
	if len(t.gains) > 0 {
		message := []byte("GAIN")
		for k := range channels {
			message = le.AppendUint32(message, uint32(math.Round(10*t.gain(k))))
		}
		messages = append(messages, message)
	}
	padded := func(message []byte) []byte { return append(message, make([]byte, size)...)[:size] }

	c.Patience = daqPatience // it replies between frames
	for _, message := range messages {
		if err := c.Send(padded(message)); err != nil {
			return err
		}
		if reply, err := c.Take(size); err != nil {
			return err
		} else if string(reply[:4]) != "FNSD" {
			return errors.New("the reply is not a KrakenSDR's: check that no other program has that port")
		}
	}
	return c.Send(padded([]byte("EXIT")))
}

func (t tuning) sendV2(c *redial.Conn) error {
	var lines []byte
	if t.frequency != 0 {
		lines = fmt.Appendf(lines, `{"set_frequency":{"frequency":%.0f}}`+"\n", t.frequency)
	}
	if len(t.gains) > 0 {
		lines = fmt.Appendf(lines, `{"set_gain":{"gain":%.1f}}`+"\n", t.gain(0))
	}
	defer c.Linger()
	return c.Send(lines)
}
