package main

import (
	"cmp"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/unmix-sdr/unmix/stream"
)

// showProgress draws a bar until stop is called, if the source is not live and standard error is a terminal. A bar that
// cannot be drawn is no reason to stop, so it has no errors.
func showProgress(p stream.Runner) (stop func()) {
	if p.Info().Live || !term.IsTerminal(int(os.Stderr.Fd())) {
		return func() {}
	}
	const unknown = -1
	bar := progressbar.NewOptions64(cmp.Or(p.Info().Samples, unknown),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription("Separating"),
		progressbar.OptionFullWidth(),
		progressbar.OptionClearOnFinish(),
	)
	var drawing sync.WaitGroup
	done := make(chan struct{})
	drawing.Go(func() {
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-tick:
				_ = bar.Set64(p.Counts().Out)
			case <-done:
				_ = bar.Finish()
				return
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}
