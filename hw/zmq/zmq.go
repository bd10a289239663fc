// Package zmq receives from GNU Radio's ZMQ PUB Sink or ZMQ PUSH Sink.
//
// Join the channels with Streams to Vector and give them to one sink, whose vector length is their number: separate
// sockets start and drop independently. The sink binds, as it does by default, to tcp://HOST:PORT. Whether it is PUB or
// PUSH is learnt from it, and any key is accepted. The Message sinks are another format.
//
// The wire tells no sample type, channel count, rate or frequency, so the user does, and nothing can be tuned. A PUB
// sink drops messages silently when its client is late. Only with pass_tags, which both ends must agree on, do those
// show as gaps; the tags themselves are ignored. A sink that hangs up, or is silent for 3 s, is dialled again.
//
// The package speaks the little of ZMTP 3.0 that this takes. go-zeromq/zmq4 allocates every frame, at whatever size the
// peer announces; here the samples go from the socket into pooled blocks.
package zmq

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

// Options say what the wire does not. The socket type, PUB or PUSH, is learnt from the sink.
type Options struct {
	Layout dsp.Layout // the sample type, and the vector length as channels
	Tags   bool       // the sink has pass_tags on
}

// Open connects to the sink at address, which is HOST:PORT without a scheme. The context bounds only the opening. The
// settings' rate, which is needed, and frequency describe the stream. The source is a hw.Divisible.
func Open(ctx context.Context, address string, s hw.Settings, o Options) (hw.Source, error) {
	switch {
	case !(s.Rate > 0 && s.Rate <= math.MaxUint32):
		return nil, errors.New("ZeroMQ does not tell the sample rate: give the flowgraph's with --rate")
	case o.Layout.Channels < 1 || o.Layout.Channels > dsp.MaxChannels:
		return nil, fmt.Errorf("ZeroMQ does not tell the sink's vector length: give it with --channels, from 1 to %d", dsp.MaxChannels)
	case len(s.Gains) > 0 || s.PPM != 0 || s.BiasTee:
		return nil, errors.New("ZeroMQ cannot set a gain, ppm or bias tee: set it in the flowgraph")
	}
	src, err := redial.Open(ctx, redial.Server{
		Scheme: "zmq", Address: address, Advice: "start the flowgraph, with a ZMQ PUB or PUSH Sink bound to that port",
		Protocol: client{hw.Info{Layout: o.Layout, Rate: s.Rate, Frequency: s.Frequency}, o.Tags},
	})
	if err != nil {
		return nil, err
	}
	return src, nil
}

type client struct {
	info hw.Info
	tags bool
}

func (c client) Greet(_ context.Context, conn *redial.Conn) (hw.Info, error) {
	return c.info, handshake(conn)
}

func (c client) Receive(conn *redial.Conn, out *redial.Output) error {
	layout := c.info.Layout
	var expected uint64 // the flowgraph's index of the next frame
	for first := true; ; first = false {
		m, err := nextMessage(conn)
		if err != nil {
			return err
		}
		if c.tags {
			index, err := m.skipTags()
			if err != nil {
				return err
			}
			if !first {
				out.Skip(float64(int64(index - expected)))
			}
			expected = index
		}
		if m.left%layout.FrameSize() != 0 {
			return fmt.Errorf("a message of %d bytes is not whole vectors of %d %v samples: check the sink's type, vector length and pass_tags",
				m.left, layout.Channels, layout.Format)
		}
		frames := m.left / layout.FrameSize()
		if err := out.Interleaved(conn, frames); err != nil {
			return err
		}
		expected += uint64(frames)
	}
}
