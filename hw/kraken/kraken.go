// Package kraken receives from a KrakenSDR or KerberosSDR through either of its servers. It has been tested against
// stand-in servers, and has not met the hardware.
//
// Heimdall DAQ serves cf32 to one client on port 5000, but only once out_data_iface_type is eth in
// daq_chain_config.ini. That file also sets the rate and the frame length. Its defaults send 42 MB every 437 ms, or
// 768 Mbit/s: decimation eases the link, and a shorter cpi_size the delay. Frames that it drops show as gaps.
//
// Heimdall v2 serves cu8 on port 8091. It tells neither its rate, which is 2.4 MS/s unless it was rebuilt, nor its
// losses; it has one gain for all channels; and its wideband mode cannot be separated.
//
// With no port given, 5000 is tried and then 8091; on any other, the server's first bytes tell the protocol. The
// control port is the one after the data port, and is used only to change the frequency or the gain, which is rounded
// to the tuner's steps. Frames of calibration and retuning are left out, as gaps. Opening waits up to a minute for a
// calibrated frame at the frequency and gain asked for. A server that hangs up or stalls is dialled and tuned again; one
// that changes its channel count or rate ends the stream.
package kraken

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

// version is a protocol.
type version int

const (
	unknown version = iota
	daq
	v2
)

// usualPorts are the data ports of daq and v2.
var usualPorts = [...]string{"5000", "8091"}

// Open connects to the server at address, which is HOST or HOST:PORT without a scheme. The context bounds only the
// opening. The source is a hw.Divisible and a hw.Tuner.
func Open(ctx context.Context, address string, s hw.Settings) (hw.Source, error) {
	if s.PPM != 0 || s.BiasTee {
		return nil, errors.New("a KrakenSDR's ppm and bias tee cannot be set from here: configure its server")
	}
	if _, _, err := net.SplitHostPort(address); err == nil {
		return open(ctx, address, s)
	}
	var failures [len(usualPorts)]error
	for i, port := range usualPorts {
		src, err := open(ctx, net.JoinHostPort(strings.Trim(address, "[]"), port), s)
		if !redial.IsLinkError(err) {
			return src, err
		}
		failures[i] = err
	}
	return nil, cmp.Or(failures[:]...)
}

func open(ctx context.Context, address string, s hw.Settings) (hw.Source, error) {
	c := &client{rate: s.Rate, wanted: tuning{s.Frequency, slices.Clone(s.Gains)}}
	c.server = redial.Server{
		Scheme: "kraken", Address: address, Protocol: c,
		Advice: "start Heimdall v2 (port 8091), or Heimdall DAQ (port 5000) with out_data_iface_type = eth and no other client",
	}
	_, port, _ := net.SplitHostPort(address)
	c.version = version(slices.Index(usualPorts[:], port) + 1)
	stream, err := redial.Open(ctx, c.server)
	if err != nil {
		return nil, err
	}
	return source{stream, c}, nil
}

type source struct {
	*redial.Source
	client *client
}

func (s source) Tune(hz float64) error { return s.change(tuning{frequency: hz}) }

func (s source) SetGains(dB []float64) error { return s.change(tuning{gains: slices.Clone(dB)}) }

// change sends a tuning, and keeps it for later connections.
func (s source) change(t tuning) error {
	c := s.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := t.send(s.Context(), c.server.Address, c.version, s.Info().Layout.Channels); err != nil {
		return err
	}
	c.wanted.frequency = cmp.Or(t.frequency, c.wanted.frequency)
	if len(t.gains) > 0 {
		c.wanted.gains = t.gains
	}
	return nil
}
