package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/replay"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/web"
)

func newDemoCommand() *cobra.Command {
	var (
		flags   pipelineFlags
		outputs watchFlags
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch simulated stations come apart in a browser",
		Long: `Demo simulates stations on one frequency, separates them as it would a radio's, and
serves the scope. It needs no radio and no recording. Two of the stations play tunes,
and the page has buttons to add a jammer, move a station or switch one off.`,
		Example: `  unmix demo
  unmix demo --listen 127.0.0.1:9000`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(outputs.output.check(), flags.check()); err != nil {
				return err
			}
			source, err := sim.NewShow()
			if err != nil {
				return err
			}
			defer source.Close()
			receiver, err := flags.receiver(cmd, hw.Paced(source), replay.Options{})
			if err != nil {
				return err
			}
			return outputs.watch(cmd, receiver, web.Controls{Show: source}, nil)
		},
	}
	flags.registerStream(cmd)
	outputs.register(cmd)
	return cmd
}
