package main

import (
	"cmp"

	"github.com/spf13/cobra"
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
			receiver, err := pipeline.receiver(cmd, source)
			if err != nil {
				return err
			}
			return outputs.watch(cmd, receiver, source.files)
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
