package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw/array"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/disk"
)

// recordFlags are the options of the record command.
type recordFlags struct {
	input  inputFlags
	output string
	force  bool
}

func newRecordCommand() *cobra.Command {
	var f recordFlags
	cmd := &cobra.Command{
		Use:   "record INPUT... -o NAME",
		Short: "Save what the antennas receive, to separate later",
		Long: `Record saves all channels as they arrive, in the radio's own sample type, as
NAME.sigmf-meta and NAME.sigmf-data. Receivers that are not coherent are marked so, and
are aligned when the recording is separated.

` + inputHelp,
		Example: `  unmix record kraken://krakensdr.local -f 433.92M -o sensors --duration 30s
  unmix record rtl:0 rtl:1 -f 433.92M -g 30 -o pair`,
		Args: needInput,
		RunE: f.record,
	}
	f.input.array.Align = array.Off
	f.input.register(cmd)
	f.input.registerRadio(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write the recording `NAME`")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the recording if it exists")
	return cmd
}

func (f *recordFlags) record(cmd *cobra.Command, names []string) error {
	stem := sigmf.Stem(f.output)
	if stem == "" || stem == "-" || os.IsPathSeparator(stem[len(stem)-1]) {
		return errors.New("name the recording: -o NAME writes NAME.sigmf-meta and NAME.sigmf-data")
	}
	source, err := f.input.open(cmd.Context(), names)
	if err != nil {
		return err
	}
	defer source.Close()
	for _, suffix := range []string{sigmf.MetaSuffix, sigmf.DataSuffix} {
		if err := checkOutput(stem+suffix, source.files, f.force); err != nil {
			return err
		}
	}

	info := source.Info()
	say(cmd, "Recording %s at %s (Ctrl-C stops)", info.Name, quantity(info.Rate/1e6, 12, "MS/s"))
	counts, err := stream.Record(cmd.Context(), source, stem, f.force)
	if counts.Out > 0 {
		say(cmd, "%s%s holds %d samples (%.3f s) of each channel.", stem, sigmf.MetaSuffix, counts.Out, float64(counts.Out)/info.Rate)
	}
	if counts.Missing > 0 {
		say(cmd, "%d samples (%.3f s) were lost, and the gaps are marked.", counts.Missing, float64(counts.Missing)/info.Rate)
	}
	switch {
	case disk.IsFull(err):
		return noRoom(err)
	case err != nil && !errors.Is(err, context.Canceled):
		return err
	case counts.Out == 0:
		return fmt.Errorf("%s: no samples came, so nothing was written: check the input, and let it run longer", info.Name)
	}
	return nil
}
