package main

import (
	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/stream"
)

func newDemoCommand() *cobra.Command {
	var (
		method methodFlags
		scope  scopeFlags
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
			pipeline, err := stream.New(hw.Paced(source), stream.Options{Method: method.Method})
			if err != nil {
				return err
			}
			return scope.watch(cmd, pipeline)
		},
	}
	method.register(cmd)
	scope.register(cmd)
	return cmd
}
