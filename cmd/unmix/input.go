package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/array"
	"github.com/unmix-sdr/unmix/hw/replay"
)

// inputFlags say how to read the inputs. Flags override what a file says.
type inputFlags struct {
	files replay.Options
	array array.Options
}

// input is the open inputs, as one array.
type input struct {
	*array.Array
	files []string // that no output may replace
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.VarP((*hertz)(&f.files.Rate), "rate", "s", "sample rate, such as 2.4M or 250k (default: the input's own)")
	flags.VarP((*hertz)(&f.files.Frequency), "frequency", "f", "centre frequency, such as 433.92M (default: the input's own)")
	flags.Var((*count)(&f.files.Channels), "channels", "number of interleaved channels in an input with no header")
	choiceFlag(cmd, "format", "sample `TYPE` of an input with no header", &f.files.Format,
		map[string]*dsp.Format{"cu8": new(dsp.CU8), "ci8": new(dsp.CI8), "cs8": new(dsp.CI8), "ci16": new(dsp.CI16), "cs16": new(dsp.CI16), "cf32": new(dsp.CF32)})
}

func (f *inputFlags) registerAlign(cmd *cobra.Command) {
	choiceFlag(cmd, "align", "`WHEN` to align the receivers (default: auto, unless they are one coherent input)", &f.array.Align,
		map[string]array.Mode{"auto": array.Auto, "on": array.On, "off": array.Off})
}

func (f *inputFlags) open(_ context.Context, names []string) (*input, error) {
	if err := f.checkFiles(names); err != nil {
		return nil, err
	}
	sources, files, err := replay.Open(names, f.files)
	if err != nil {
		return nil, err
	}
	joined, err := array.New(sources, f.array)
	return &input{joined, files}, err
}

// describe returns what recordings hold, side by side.
func (f *inputFlags) describe(paths []string) (hw.Info, error) {
	if err := f.checkFiles(paths); err != nil {
		return hw.Info{}, err
	}
	infos, err := replay.Describe(paths, f.files)
	if err != nil {
		return hw.Info{}, err
	}
	return array.Describe(infos)
}

func (f *inputFlags) checkFiles(paths []string) error {
	if (f.files.Format != nil || f.files.Channels > 0) && !slices.Contains(paths, replay.Stdin) {
		return errors.New("--format and --channels are for an input with no header, such as -: a recording says what it holds")
	}
	return nil
}

func needInput(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return usageError(cmd, errors.New("name a recording"))
	}
	return nil
}
