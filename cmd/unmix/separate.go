package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/stream"
)

// separateFlags are the options of the separate command.
type separateFlags struct {
	input    inputFlags
	pipeline pipelineFlags
	output   outputFlags
}

func newSeparateCommand() *cobra.Command {
	var f separateFlags
	cmd := &cobra.Command{
		Use:   "separate INPUT... -o DIR|-",
		Short: "Separate a recording, as fast as possible",
		Long: `Separate parts the stations in a recording. Several inputs are the channels of one
array, in order, and are aligned by what they hear. The input - is standard input.

Each station is put on a lane. A folder gets a SigMF recording for each lane that is
used, and report.json. With -o -, the lanes go to standard output, interleaved, as cf32.
--out-format picks another sample type or WAV, and --demod turns the lanes into audio.`,
		Example: `  unmix separate array.sigmf-meta -o stations
  unmix separate array.sigmf-meta --tune 433.92M --bandwidth 50k -o stations
  unmix separate array.sigmf-meta --scan -o stations
  unmix separate left.sigmf-meta right.sigmf-meta -o stations --force
  unmix separate array.sigmf-meta -o - --only 2 > second.cf32
  unmix separate airband.sigmf-meta --scan --demod am -o voices`,
		Args: needInput,
		RunE: f.separate,
	}
	f.input.register(cmd)
	f.input.registerAlign(cmd)
	f.pipeline.registerStream(cmd)
	f.output.register(cmd)
	return cmd
}

func (f *separateFlags) separate(cmd *cobra.Command, paths []string) error {
	if f.output.path == "" {
		return errors.New("say where the stations go: -o DIR for a folder, or -o - for standard output")
	}
	if err := cmp.Or(f.output.check(), f.pipeline.check()); err != nil {
		return err
	}
	source, err := f.input.open(cmd.Context(), paths)
	if err != nil {
		return err
	}
	defer source.Close()
	receiver, err := f.pipeline.receiver(cmd, source, f.input.files)
	if err != nil {
		return err
	}

	err = receiver.Run(func(p stream.Runner) error {
		if err := f.output.checkRate(p); err != nil {
			return err
		} else if f.output.path == "-" {
			defer context.AfterFunc(cmd.Context(), giveUp)()
			return f.output.toPipe(cmd.Context(), cmd, p, source.files, false)
		}
		return f.output.toFolder(cmd.Context(), cmd, p, source.files)
	})
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted: the output holds the first %d samples", receiver.Runner().Counts().Out)
	}
	return err
}
