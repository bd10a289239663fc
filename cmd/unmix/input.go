package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/array"
	"github.com/unmix-sdr/unmix/hw/replay"
)

// inputFlags say how to read the inputs. Flags override what a file says.
type inputFlags struct {
	files replay.Options
	array array.Options

	takesRadios bool
	radio       hw.Settings // but for the rate and frequency, which are in files
	zmqTags     bool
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
	flags.Var((*count)(&f.files.Channels), "channels", "number of interleaved channels in each input (default: the input's own)")
	types := replay.SampleTypeNames()
	flags.Func("format", "sample `TYPE` (default: the input's own); add _be for big-endian:\n"+strings.Join(types, ", "), func(name string) (err error) {
		f.files.Format, err = replay.ParseSampleType(name)
		return err
	})
	completeFlag(cmd, "format", types)
	flags.Var(&seconds{&f.files.Start, 0}, "start", "begin this far into a recording, such as 90 or 1m30s")
	flags.Var(&seconds{&f.array.Duration, 1}, "duration", "stop after this much signal, such as 30 or 1h (default: at the end)")
}

func (f *inputFlags) registerAlign(cmd *cobra.Command) {
	choiceFlag(cmd, "align", "alignment `MODE` (default: auto, which is on unless the input is coherent)", &f.array.Align,
		map[string]array.Mode{"auto": array.Auto, "on": array.On, "off": array.Off})
}

// open opens the inputs. It changes nothing in f, so it may be called again, as with another f.files.Start.
func (f *inputFlags) open(ctx context.Context, names []string) (_ *input, err error) {
	if err := f.check(names); err != nil {
		return nil, err
	}
	var sources []hw.Source
	var files []string
	if slices.ContainsFunc(names, isRadio) {
		sources, err = f.openRadios(ctx, names)
	} else {
		sources, files, err = replay.Open(names, f.files)
	}
	if err != nil {
		return nil, err
	}
	joined, err := array.New(sources, f.array)
	if err != nil {
		return nil, err
	}
	return &input{joined, files}, nil
}

// describe returns what recordings hold, side by side.
func (f *inputFlags) describe(paths []string) (hw.Info, error) {
	if err := f.check(paths); err != nil {
		return hw.Info{}, err
	}
	infos, err := replay.Describe(paths, f.files)
	if err != nil {
		return hw.Info{}, err
	}
	return array.Describe(infos, f.array)
}

// check refuses inputs that the command does not take, and flags that none of the inputs would heed.
func (f *inputFlags) check(names []string) error {
	var radio, zeroMQ bool
	for _, name := range names {
		switch d, _ := driverOf(name); {
		case d == nil && strings.Contains(name, "://"):
			return fmt.Errorf("%s: the network inputs are rtl_tcp://, kraken:// and zmq://", name)
		case d == nil:
		case !f.takesRadios:
			return fmt.Errorf("%s is a radio: use 'unmix live', or 'unmix record' first (a file of that name is ./%[1]s)", name)
		default:
			radio, zeroMQ = true, zeroMQ || d.scheme == zmqScheme
		}
	}
	switch {
	case (f.files.Format != nil || f.files.Channels > 0) && radio && !zeroMQ:
		return errors.New("--format and --channels are for files, - and zmq://: a radio says what it sends, so leave them out")
	case f.files.Start > 0 && radio:
		return errors.New("--start is for recordings: a radio starts when it is opened, so leave it out")
	case (f.radio.Gains != nil || f.radio.PPM != 0 || f.radio.BiasTee) && !radio:
		return errors.New("--gain, --ppm and --bias-tee are for radios, and none is named: leave them out")
	case f.zmqTags && !zeroMQ:
		return errors.New("--zmq-tags is for a zmq:// input, and none is named: leave it out")
	}
	return nil
}

func needInput(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return usageError(cmd, errors.New("name an input"))
	}
	return nil
}
