// Unmix separates radio stations that share a frequency, blind, from two or more antennas.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// version overrides the module's own: go build -ldflags "-X main.version=v1.2.3".
var version string

var commands = []func() *cobra.Command{
	newDemoCommand, newSeparateCommand, newLiveCommand, newRecordCommand, newDevicesCommand,
	newAnalyzeCommand, newSynthCommand, newInfoCommand, newBenchCommand,
}

func main() {
	go prepareHeap()
	log.SetFlags(0) // warnings from slog, too, are lines like any other
	log.SetPrefix("unmix: ")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)   // the first signal finishes the files; a second one kills
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error that a sink can see
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		log.Fatal(err)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "unmix",
		Short: "Separate radio stations that share a frequency",
		Long: `Unmix separates radio stations that share a frequency, from two or more antennas.
It needs no array geometry, calibration or knowledge of the modulation.`,
		Example: `  unmix demo
  unmix live rtl:0 rtl:1 -f 433.92M
  unmix separate array.sigmf-meta -o stations`,
		Version:            buildVersion(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true, // they take several lines
	}
	root.SetFlagErrorFunc(usageError)
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// usageError points from a mistake on the command line to the help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}

// say prints a line for the user. Standard output is kept for results.
func say(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
}

// giveUp ends a process that has been interrupted and is still running soon after. It is for work that cannot be cancelled,
// such as a write to standard output, and that leaves no file to finish.
func giveUp() {
	time.Sleep(grace + grace/2)
	log.Fatal("interrupted")
}
