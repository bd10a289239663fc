package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/sink"
)

// separateFlags are the options of the separate command.
type separateFlags struct {
	input    inputFlags
	pipeline pipelineFlags
	output   string
	only     count
	force    bool
}

func newSeparateCommand() *cobra.Command {
	var f separateFlags
	cmd := &cobra.Command{
		Use:   "separate INPUT... -o DIR|-",
		Short: "Separate a recording, as fast as possible",
		Long: `Separate parts the stations in a recording. Several inputs are the channels of one
array, in order.

Each station is put on a lane. A folder gets a SigMF recording for each lane that is
used, and report.json. With -o -, the lanes go to standard output, interleaved, as cf32.`,
		Example: `  unmix separate array.sigmf-meta -o stations
  unmix separate left.sigmf-meta right.sigmf-meta -o stations --force
  unmix separate array.sigmf-meta -o - --only 2 > second.cf32`,
		Args: needInput,
		RunE: f.separate,
	}
	f.input.register(cmd)
	f.input.registerAlign(cmd)
	f.pipeline.register(cmd)
	latencyFlag(cmd, &f.pipeline.latency)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to the folder `DIR`, or with - to standard output")
	cmd.Flags().Var(&f.only, "only", "with -o -, write only lane N, counted from 1")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the results of an earlier run in the folder")
	return cmd
}

func (f *separateFlags) separate(cmd *cobra.Command, paths []string) error {
	switch {
	case f.output == "":
		return errors.New("say where the stations go: -o DIR for a folder, or -o - for standard output")
	case f.only > 0 && f.output != "-":
		return errors.New("--only picks the lane for -o -; a folder gets a file for each lane")
	}
	source, err := f.input.open(cmd.Context(), paths)
	if err != nil {
		return err
	}
	defer source.Close()
	pipeline, err := f.pipeline.build(source)
	if err != nil {
		return err
	}

	if f.output == "-" {
		err = f.toPipe(cmd, pipeline, source.files)
	} else {
		err = f.toFolder(cmd, pipeline, source.files)
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted: the output holds the first %d samples", pipeline.Counts().Out)
	}
	return err
}

func (f *separateFlags) toPipe(cmd *cobra.Command, p *stream.Pipeline, inputs []string) error {
	if int(f.only) > p.Lanes() {
		return fmt.Errorf("--only %d is past the last lane, which is %d", f.only, p.Lanes())
	}
	pipe, err := sink.NewPipe(cmd.OutOrStdout(), sink.PipeOptions{Only: int(f.only), Inputs: inputs})
	if err != nil {
		return err
	}
	_, err = run(cmd.Context(), cmd, p, withProgress(p, pipe)...)
	return err
}

func (f *separateFlags) toFolder(cmd *cobra.Command, p *stream.Pipeline, inputs []string) error {
	folder, err := sink.NewFolder(f.output, sink.FolderOptions{
		Lanes:     p.Lanes(),
		Rate:      p.Info().Rate,
		Frequency: p.Info().Frequency,
		Force:     f.force,
		Inputs:    inputs,
	})
	if err != nil {
		return err
	}
	report, err := run(cmd.Context(), cmd, p, withProgress(p, folder)...)
	return cmp.Or(err, report.Save(folder.ReportPath()))
}
