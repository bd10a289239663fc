package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/web"
)

func newLiveCommand() *cobra.Command {
	var (
		input    inputFlags
		pipeline pipelineFlags
		outputs  watchFlags
	)
	cmd := &cobra.Command{
		Use:   "live INPUT...",
		Short: "Separate radios as they receive, or a recording at its own pace",
		Long: `Live separates samples as they arrive, and serves the scope. With -o it also writes the
lanes, as separate does. Receivers that are not coherent are aligned by what they hear.

` + inputHelp,
		Example: `  unmix live kraken://krakensdr.local -f 433.92M
  unmix live rtl:0 rtl:1 -f 433.92M -g 30 -o stations --duration 1m
  unmix live array.sigmf-meta --loop --listen 127.0.0.1:9000`,
		Args: needInput,
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := cmp.Or(outputs.output.check(), pipeline.check()); err != nil {
				return err
			}
			source, err := input.open(cmd.Context(), names)
			if err != nil {
				return err
			}
			defer source.Close()
			receiver, err := pipeline.receiver(cmd, source, input.files)
			if err != nil {
				return err
			}
			if source.Info().Length > 0 {
				receiver.Reopen = func(at time.Duration, loop bool) (hw.Source, error) {
					again := input
					again.files.Start, again.files.Loop = at, loop
					return again.open(cmd.Context(), names)
				}
			}
			return outputs.watch(cmd, receiver, web.Controls{Gains: input.radio.Gains}, source.files)
		},
	}
	input.files.Live = true
	input.register(cmd)
	input.registerAlign(cmd)
	input.registerRadio(cmd)
	pipeline.registerStream(cmd)
	outputs.register(cmd)
	cmd.Flags().BoolVar(&input.files.Loop, "loop", false, "start a recording again at its end, until stopped")
	return cmd
}
