package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/sink"
)

// outputFlags say where the lanes go. With none, they go nowhere.
type outputFlags struct {
	path  string
	only  count
	force bool
}

func (f *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to the folder `DIR`, or with - to standard output")
	cmd.Flags().Var(&f.only, "only", "with -o -, write only lane N, counted from 1")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the results of an earlier run in the folder")
}

func (f *outputFlags) check() error {
	if f.only > 0 && f.path != "-" {
		return errors.New("--only picks the lane for -o -; a folder gets a file for each lane")
	}
	return nil
}

// write runs a pipeline into the output, which may not be one of the input files, and into any other sinks.
func (f *outputFlags) write(ctx context.Context, cmd *cobra.Command, p stream.Runner, inputs []string, others ...stream.Sink) error {
	switch f.path {
	case "":
		_, err := run(ctx, cmd, p, others...)
		return err
	case "-":
		return f.toPipe(ctx, cmd, p, inputs, others)
	default:
		return f.toFolder(ctx, cmd, p, inputs, others)
	}
}

func (f *outputFlags) toPipe(ctx context.Context, cmd *cobra.Command, p stream.Runner, inputs []string, others []stream.Sink) error {
	if int(f.only) > p.Lanes() {
		return fmt.Errorf("--only %d is past the last lane, which is %d", f.only, p.Lanes())
	}
	pipe, err := sink.NewPipe(cmd.OutOrStdout(), sink.PipeOptions{Only: int(f.only), Inputs: inputs})
	if err != nil {
		return err
	}
	_, err = run(ctx, cmd, p, append(others, pipe)...)
	return err
}

func (f *outputFlags) toFolder(ctx context.Context, cmd *cobra.Command, p stream.Runner, inputs []string, others []stream.Sink) error {
	folder, err := sink.NewFolder(f.path, sink.FolderOptions{
		Lanes:     p.Lanes(),
		Rate:      p.Info().Rate,
		Frequency: p.Info().Frequency,
		Scan:      scans(p),
		Force:     f.force,
		Inputs:    inputs,
	})
	if err != nil {
		return err
	}
	report, err := run(ctx, cmd, p, append(others, folder)...)
	if saveErr := report.Save(folder.ReportPath()); saveErr != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return saveErr
	}
	return err
}

// checkOutput refuses to replace a file unless forced, and an input even then.
func checkOutput(path string, inputs []string, force bool) error {
	if existing, err := os.Stat(path); err == nil {
		if err := sink.Protect(inputs, existing); err != nil {
			return err
		}
		if !force {
			return fmt.Errorf("%s exists: choose another name, or add --force to replace it", path)
		}
	}
	return nil
}
