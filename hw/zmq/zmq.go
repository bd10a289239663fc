// Package zmq receives samples over the network.
package zmq

import (
	"context"
	"errors"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// Options say what the wire does not. The socket type, PUB or PUSH, is learnt from the sink.
type Options struct {
	Layout dsp.Layout // the sample type, and the vector length as channels
	Tags   bool       // the sink has pass_tags on
}

// Open connects to the server at address, which is HOST:PORT without a scheme. The context bounds only the opening.
func Open(ctx context.Context, address string, s hw.Settings, o Options) (hw.Source, error) {
	return nil, errors.ErrUnsupported
}
