package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/report"
	"github.com/unmix-sdr/unmix/web"
)

// pipelineFlags shape the separation, in every command that has an input.
type pipelineFlags struct {
	sources count
	method  methodFlags
	latency time.Duration // only where there is a stream
	scan    bool          // likewise
}

func (f *pipelineFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.sources, "sources", "number of lanes (default: as many as channels)")
	f.method.register(cmd)
}

func (f *pipelineFlags) check(info hw.Info) error {
	if int(f.sources) > info.Layout.Channels {
		return fmt.Errorf("--sources %d needs as many antennas, and %s has %d", f.sources, info.Name, info.Layout.Channels)
	}
	return nil
}

func (f *pipelineFlags) build(source hw.Source) (stream.Runner, error) {
	o := stream.Options{Lanes: int(f.sources), Method: f.method.Method, Latency: f.latency}
	if f.scan {
		return stream.NewScan(source, o)
	}
	if err := f.check(source.Info()); err != nil {
		return nil, err
	}
	return stream.New(source, o)
}

// run runs a pipeline into its sinks, and prints what it found. There is a report even if there is an error.
func run(ctx context.Context, cmd *cobra.Command, p stream.Runner, sinks ...stream.Sink) (*report.Report, error) {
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
	found := log.Report(p.Counts())
	if scans(p) {
		found.Scan = &report.Scan{Passed: p.Counts().Passed}
	}
	found.Alignment = report.AlignmentOf(p.Alignment())
	found.Through(p.Filtering())
	fmt.Fprint(cmd.ErrOrStderr(), found.Table(), advice())
	return found, err
}

// scopeFlags say where the scope is served.
type scopeFlags struct{ listen string }

func (f *scopeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.listen, "listen", web.DefaultAddr, "serve the scope on this loopback `HOST:PORT`; port 0 picks a free one")
}

// watch runs a pipeline into the scope and the output, until its source ends or the user stops it.
func (f *scopeFlags) watch(cmd *cobra.Command, p stream.Runner, output outputFlags, inputs []string) error {
	server, err := web.Listen(f.listen, p)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	say(cmd, "The scope is at %s (Ctrl-C stops)", server.URL())

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ctx) })
	group.Go(func() error {
		defer stop()
		if err := output.write(ctx, cmd, p, inputs); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	})
	return group.Wait()
}
