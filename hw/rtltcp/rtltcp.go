// Package rtltcp receives samples over the network.
package rtltcp

import (
	"context"
	"errors"

	"github.com/unmix-sdr/unmix/hw"
)

// Open connects to the server at address, which is HOST:PORT without a scheme. The context bounds only the opening.
func Open(ctx context.Context, address string, s hw.Settings) (hw.Source, error) {
	return nil, errors.ErrUnsupported
}
