package main

import (
	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
)

func newDemoCommand() *cobra.Command {
	var (
		flags pipelineFlags
		scope scopeFlags
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch simulated stations come apart in a browser",
		Long: `Demo simulates stations on one frequency, separates them as it would a radio's, and
serves the scope. It needs no radio and no recording.`,
		Example: `  unmix demo
  unmix demo --listen 127.0.0.1:9000`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := sim.New(sim.Demo())
			if err != nil {
				return err
			}
			defer source.Close()
			pipeline, err := flags.build(hw.Paced(source))
			if err != nil {
				return err
			}
			return scope.watch(cmd, pipeline, outputFlags{}, nil)
		},
	}
	flags.method.register(cmd)
	latencyFlag(cmd, &flags.latency)
	scope.register(cmd)
	return cmd
}
