package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/stream"
)

func (f *pipelineFlags) registerScan(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.scan, "scan", false, "find the occupied channels, and separate each by itself\n(default with one antenna; --scan=false turns it off)")
	cmd.Flags().Lookup("sources").Usage = "number of lanes, which a scan may have more of than channels\n(default: as many as channels)"
}

// buildFor is build for an input. One antenna can part stations by frequency alone, so it is scanned unless the user has
// asked for something else.
func (f *pipelineFlags) buildFor(cmd *cobra.Command, in *input) (stream.Runner, error) {
	if cancel, _ := cmd.Flags().GetBool("cancel"); cancel && f.scan {
		return nil, errors.New("--cancel gives the whole band on one lane, and --scan gives its stations: choose one")
	}
	if !cmd.Flags().Changed("scan") {
		f.scan = in.Info().Layout.Channels == 1 && in.band == in.Array
	}
	return f.build(in.band)
}

func scans(p stream.Runner) bool {
	_, ok := p.(*stream.Scan)
	return ok
}
