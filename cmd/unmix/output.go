package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/audio"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/disk"
	"github.com/unmix-sdr/unmix/stream/report"
	"github.com/unmix-sdr/unmix/stream/sink"
)

// pipeBacklog is the seconds of a live stream that wait for a pipe's reader: few, since it stays that late once behind.
const pipeBacklog = 2

// writableFormats are the sample types that can be written, under the names of most programs and of SigMF.
var writableFormats = map[string]dsp.Format{
	"cf32": dsp.CF32, "cs16": dsp.CI16, "ci16": dsp.CI16, "cs8": dsp.CI8, "ci8": dsp.CI8, "cu8": dsp.CU8,
}

// outputFlags say where the lanes go, and in what form. With none, they go nowhere.
type outputFlags struct {
	path   string
	only   count
	force  bool
	format *sink.Encoding // nil unless named
	demod  audio.Mode
}

func (f *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to the folder `DIR`, or with - to standard output")
	cmd.Flags().Var(&f.only, "only", "with -o -, write only lane N, counted from 1")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the results of an earlier run in the folder")
	encodings := map[string]*sink.Encoding{"wav": {Format: dsp.CI16, WAV: true}}
	for name, format := range writableFormats {
		encodings[name] = &sink.Encoding{Format: format}
	}
	choiceFlag(cmd, "out-format", "write the lanes as this `TYPE` (default: cf32)", &f.format, encodings)
	modes := map[string]audio.Mode{}
	for _, mode := range audio.Modes() {
		modes[string(mode)] = mode
	}
	choiceFlag(cmd, "demod", "write the lanes as 48 kHz audio of this `MODE`: WAV files, or 16-bit PCM with -o -", &f.demod, modes)
}

func (f *outputFlags) check() error {
	switch {
	case f.only > 0 && f.path != "-":
		return errors.New("--only picks the lane for -o -; a folder gets a file for each lane, so leave it out")
	case f.path == "" && (f.format != nil || f.demod != ""):
		return errors.New("--out-format and --demod say what -o writes: add -o DIR for a folder, or -o - for standard output")
	case f.demod != "" && f.format != nil && !f.format.WAV:
		return errors.New("--demod gives 16-bit audio: leave out --out-format, or make it wav for a header on the pipe")
	}
	return nil
}

func (f *outputFlags) encoding(p stream.Runner) (e sink.Encoding) {
	if f.format != nil {
		e = *f.format
	}
	e.Demod = f.demod
	e.Blind = p.Info().Layout.Channels == 1 && !scans(p) // it takes a second antenna, or a scan, to tell a station from noise
	return e
}

func (f *outputFlags) checkRate(p stream.Runner) error {
	if rate := p.Info().Rate; f.demod != "" && (rate < audio.MinRate || rate > audio.MaxRate) {
		return fmt.Errorf("--demod takes %.0f to %.0f samples a second, and the lanes have %g: check --rate and --bandwidth",
			audio.MinRate, audio.MaxRate, rate)
	}
	return nil
}

// admit refuses a later take that the output could not carry after the first. A pipe cannot say that its form has changed.
func (f *outputFlags) admit(first, next stream.Runner) error {
	header, rate := f.format != nil && f.format.WAV, f.demod == "" && next.Info().Rate != first.Info().Rate
	if f.path == "-" && (header || rate || next.Lanes() != first.Lanes()) {
		return errors.New("the program that reads the lanes could not follow that change: start unmix again with it")
	}
	return f.checkRate(next)
}

// toPipe runs a pipeline into standard output, which may not be one of the inputs, and into any other sinks. The run ends
// with the pipe's reader, unless it is to outlast it.
func (f *outputFlags) toPipe(ctx context.Context, cmd *cobra.Command, p stream.Runner, inputs []string, outlast bool, others ...stream.Sink) error {
	if int(f.only) > p.Lanes() {
		return fmt.Errorf("--only %d is past the last lane, which is %d: choose one up to that", f.only, p.Lanes())
	}
	pipe, err := sink.NewPipe(cmd.OutOrStdout(), sink.PipeOptions{
		Encoding: f.encoding(p), Lanes: p.Lanes(), Rate: p.Info().Rate, Only: int(f.only), Inputs: inputs,
	})
	if err != nil {
		return err
	}
	backlog := int(pipeBacklog*p.Info().Rate) + p.Snapshot().LookAhead // which may all come at once
	out, lost := unhurried(p, pipe, sink.QueueOptions{
		Bytes: min(backlog*p.Lanes()*dsp.CF32.Size(), sink.MaxQueue),
		Hurry: ctx,
		Failed: func(err error) error {
			if errors.Is(err, stream.ErrEnough) && outlast {
				return nil
			}
			return err
		},
	})
	written := func() report.Output { return report.Output{Lost: lost(), Clipped: pipe.Clipped()} }
	_, err = run(ctx, cmd, p, written, append(others, out)...)
	return err
}

func (f *outputFlags) newFolder(dir string, p stream.Runner, inputs []string) (*sink.Folder, error) {
	return sink.NewFolder(dir, sink.FolderOptions{
		Encoding:  f.encoding(p),
		Lanes:     p.Lanes(),
		Rate:      p.Info().Rate,
		Frequency: p.Info().Frequency,
		Scan:      scans(p),
		Force:     f.force,
		Inputs:    inputs,
	})
}

// toFolder runs a recording into the folder. A live stream has a recorder instead.
func (f *outputFlags) toFolder(ctx context.Context, cmd *cobra.Command, p stream.Runner, inputs []string) error {
	folder, err := f.newFolder(f.path, p, inputs)
	if err != nil {
		return err
	}
	found, err := run(ctx, cmd, p, func() report.Output { return report.Output{Clipped: folder.Clipped()} }, folder)
	if disk.IsFull(err) {
		found.Output.Full, err = true, noRoom(err)
	}
	if saveErr := found.Save(folder.ReportPath()); saveErr != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return saveErr
	}
	return err
}

// unhurried puts an output behind a queue if the source cannot wait for it, and returns how to ask what it has lost.
func unhurried(p stream.Runner, out stream.Sink, o sink.QueueOptions) (_ stream.Sink, lost func() int64) {
	if !p.Info().Live {
		return out, func() int64 { return 0 }
	}
	queue := sink.NewQueue(out, o)
	return queue.Sink(), queue.Lost
}

// noRoom explains a full disk.
func noRoom(err error) error {
	return fmt.Errorf("%w, so writing stopped; what was written is whole. Make room, or write to another disk", err)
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
