// Package hackrf receives from HackRFs.
package hackrf

import (
	"context"
	"errors"

	"github.com/unmix-sdr/unmix/hw"
)

// Open returns a source for each selector.
func Open(context.Context, []string, hw.Settings) ([]hw.Source, error) {
	return nil, errors.ErrUnsupported
}

// Devices lists the radios that are attached.
func Devices() ([]hw.Device, error) { return nil, errors.ErrUnsupported }
