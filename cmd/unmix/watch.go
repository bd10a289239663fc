package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/report"
	"github.com/unmix-sdr/unmix/web"
)

// watchFlags say where a live stream goes: to the scope, and to any outputs.
type watchFlags struct {
	listen string
	open   bool
	output outputFlags
	ports  portFlags
}

func (f *watchFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.listen, "listen", web.DefaultAddr, "serve the scope on this `HOST:PORT`; port 0 picks a free one.\nBeyond loopback, the address that is printed holds a secret token")
	cmd.Flags().BoolVar(&f.open, "open", true, "open the scope in a browser, if there is a desktop")
	f.output.register(cmd)
	f.ports.register(cmd)
}

// watch runs a receiver until its source ends or the user stops it.
func (f *watchFlags) watch(cmd *cobra.Command, receiver *stream.Receiver, controls web.Controls, inputs []string) error {
	first := receiver.Runner()
	if err := f.output.checkRate(first); err != nil {
		return err
	}
	receiver.Admit = func(next stream.Runner) error { return f.output.admit(first, next) }
	var folder *recorder
	if f.output.path != "" && f.output.path != "-" {
		folder = &recorder{cmd: cmd, flags: &f.output, inputs: inputs}
		folder.on.Store(true)
		controls.Recorder = folder
	}
	scope := web.NewScope(receiver, controls)
	ports, err := f.ports.open(cmd, receiver, f.output.path != "")
	if err != nil {
		return err
	}
	defer ports.close()
	server, err := web.Listen(f.listen, scope)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	say(cmd, "The scope is at %s (Ctrl-C stops)", server.URL())
	if f.open && server.IsLocal() && hasDesktop() {
		browser.Stdout, browser.Stderr = nil, nil
		go func() { _ = browser.OpenURL(server.URL()) }() // the address has been printed
	}

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	play := func(p stream.Runner) error {
		sinks := append(ports.sinks(p), scope.Sink(p))
		var written func() report.Output
		if f.output.path == "-" {
			return f.output.toPipe(ctx, cmd, p, inputs, len(ports) > 0, sinks...)
		} else if folder != nil {
			if err := folder.attach(p); err != nil {
				return err
			}
			sinks, written = append(sinks, folder), folder.output
		}
		_, err := run(ctx, cmd, p, written, sinks...)
		return err
	}
	group.Go(func() error { return server.Serve(ctx) })
	group.Go(func() error {
		defer stop()
		if err := receiver.Run(play); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	})
	return group.Wait()
}

// hasDesktop reports whether a person at this machine's own screen has typed the command.
func hasDesktop() bool {
	screen := runtime.GOOS != "linux" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	return screen && os.Getenv("SSH_CONNECTION") == "" && term.IsTerminal(int(os.Stderr.Fd()))
}
