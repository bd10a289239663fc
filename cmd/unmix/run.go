package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/report"
)

// run runs a pipeline into its sinks, and prints what it found. There is a report even if there is an error.
// Once the sinks are closed it asks written, unless that is nil, how the output fared.
func run(ctx context.Context, cmd *cobra.Command, p stream.Runner, written func() report.Output, sinks ...stream.Sink) (*report.Report, error) {
	switch alone := p.Info().Layout.Channels == 1; {
	case alone && scans(p):
		say(cmd, "One antenna parts stations by frequency: those on the very same frequency need a second antenna.")
	case alone && p.Filtering() == nil:
		say(cmd, "One channel passes through as it is: parting stations on one frequency needs two antennas.")
	}
	log := report.NewLog(p.Info(), p.Method(), p.Lanes())
	advice := func() string { return "" }
	if !scans(p) {
		advisor := newAdvisor(p.Snapshot)
		sinks, advice = append(sinks, advisor), advisor.advice
	}
	stop := showProgress(p)
	err := p.Run(ctx, append(sinks, log)...)
	stop()
	found := summarize(log, p, written)
	fmt.Fprint(cmd.ErrOrStderr(), found.Table(), advice())
	return found, err
}

// summarize reports on a pipeline so far.
func summarize(log *report.Log, p stream.Runner, written func() report.Output) *report.Report {
	found := log.Report(p.Counts())
	if scans(p) {
		found.Scan = &report.Scan{Passed: p.Counts().Passed}
	}
	if written != nil {
		found.Output = written()
	}
	found.Alignment = report.AlignmentOf(p.Alignment())
	found.Through(p.Filtering())
	return found
}
