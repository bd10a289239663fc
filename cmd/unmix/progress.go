package main

import (
	"cmp"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// withProgress adds a progress bar to the sinks, if the source is not live and standard error is a terminal.
func withProgress(p *stream.Pipeline, sinks ...stream.Sink) []stream.Sink {
	if p.Info().Live || !term.IsTerminal(int(os.Stderr.Fd())) {
		return sinks
	}
	const unknown = -1
	return append(sinks, progress{progressbar.NewOptions64(cmp.Or(p.Info().Samples, unknown),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription("Separating"),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionFullWidth(),
		progressbar.OptionClearOnFinish(),
	)})
}

// progress is a sink that draws a bar. A bar that cannot be drawn is no reason to stop, so it has no errors.
type progress struct{ bar *progressbar.ProgressBar }

func (p progress) Write(lanes *dsp.Block, _ []ica.Span) error {
	_ = p.bar.Add(lanes.Len())
	return nil
}

func (p progress) Close() error {
	_ = p.bar.Finish()
	return nil
}
