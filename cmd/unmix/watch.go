package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/web"
)

// watchFlags say where a live stream goes: to the scope, and to any outputs.
type watchFlags struct {
	listen string
	output outputFlags
	ports  portFlags
}

func (f *watchFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.listen, "listen", web.DefaultAddr, "serve the scope on this loopback `HOST:PORT`; port 0 picks a free one")
	f.output.register(cmd)
	f.ports.register(cmd)
}

// watch runs a receiver until its source ends or the user stops it.
func (f *watchFlags) watch(cmd *cobra.Command, receiver *stream.Receiver, inputs []string) error {
	ports, err := f.ports.open(cmd, receiver, f.output.path != "")
	if err != nil {
		return err
	}
	defer ports.close()
	server, err := web.Listen(f.listen, receiver)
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
		err := receiver.Run(func(p stream.Runner) error { return f.output.write(ctx, cmd, p, inputs, ports.sinks(p)...) })
		if errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
	return group.Wait()
}
