package main

import "github.com/spf13/cobra"

func newLiveCommand() *cobra.Command {
	var (
		input    inputFlags
		pipeline pipelineFlags
		scope    scopeFlags
	)
	cmd := &cobra.Command{
		Use:   "live INPUT...",
		Short: "Watch a recording come apart in a browser, at its own pace",
		Long: `Live plays a recording at its own sample rate, separates it as it arrives, and serves
the scope. Several inputs are the channels of one array, in order.`,
		Example: `  unmix live array.sigmf-meta
  unmix live left.sigmf-meta right.sigmf-meta --loop --listen 127.0.0.1:9000`,
		Args: needInput,
		RunE: func(cmd *cobra.Command, paths []string) error {
			source, err := input.open(cmd.Context(), paths)
			if err != nil {
				return err
			}
			defer source.Close()
			p, err := pipeline.build(source)
			if err != nil {
				return err
			}
			return scope.watch(cmd, p)
		},
	}
	input.files.Live = true
	input.register(cmd)
	input.registerAlign(cmd)
	pipeline.register(cmd)
	latencyFlag(cmd, &pipeline.latency)
	scope.register(cmd)
	cmd.Flags().BoolVar(&input.files.Loop, "loop", false, "start again at the end, until stopped")
	return cmd
}
