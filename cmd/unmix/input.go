package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw/replay"
)

// inputFlags say how to read the inputs. Flags override what a file says.
type inputFlags struct{ replay.Options }

func (f *inputFlags) register(cmd *cobra.Command) {
	cmd.Flags().VarP((*hertz)(&f.Rate), "rate", "s", "sample rate, such as 2.4M or 250k (default: the recording's)")
	cmd.Flags().VarP((*hertz)(&f.Frequency), "frequency", "f", "centre frequency, such as 433.92M (default: the recording's)")
}

func (f *inputFlags) open(paths []string) (*replay.Recording, error) {
	return replay.Open(paths, f.Options)
}

func needInput(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return usageError(cmd, errors.New("name a recording"))
	}
	return nil
}
