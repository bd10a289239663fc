package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/cmd/internal/figure"
	"github.com/unmix-sdr/unmix/cmd/unmix/internal/analysis"
)

// analyzeFlags are the options of the analyze command.
type analyzeFlags struct {
	input         inputFlags
	pipeline      pipelineFlags
	plot          string
	asJSON, force bool
}

func newAnalyzeCommand() *cobra.Command {
	var f analyzeFlags
	cmd := &cobra.Command{
		Use:   "analyze INPUT...",
		Short: "Show why a recording separates, or why not",
		Long: fmt.Sprintf(`Analyze separates the first %d samples of a recording as one batch. It prints the
covariance's eigenvalues, each station's statistics and stability under each nonlinearity,
and a certificate of the point where the separator stopped.`, analysis.MostSamples),
		Example: `  unmix analyze array.sigmf-meta
  unmix analyze array.sigmf-meta --contrast asinh --plot asinh.png
  unmix analyze left.sigmf-meta right.sigmf-meta --json`,
		Args: needInput,
		RunE: f.analyze,
	}
	f.input.register(cmd)
	f.input.registerAlign(cmd)
	f.pipeline.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("sources").Usage = "number of stations (default: as many as are found)"
	flags.BoolVar(&f.asJSON, "json", false, "print a JSON object, with null for what is unbounded")
	flags.StringVar(&f.plot, "plot", "", "draw the objective and the contrast landscapes in `FILE`, a .png or .svg")
	flags.BoolVar(&f.force, "force", false, "replace the plot if it exists")
	return cmd
}

func (f *analyzeFlags) analyze(cmd *cobra.Command, paths []string) error {
	if err := f.pipeline.check(); err != nil {
		return err
	}
	source, err := f.input.open(cmd.Context(), paths)
	if err != nil {
		return err
	}
	defer source.Close()
	mode, err := f.pipeline.mode(cmd, source.Info())
	if err := cmp.Or(err, f.checkPlot(source.files)); err != nil {
		return err
	}
	band, err := mode.Filter(source)
	if err != nil {
		return err
	}
	carryOn := context.AfterFunc(cmd.Context(), giveUp)
	a, err := analysis.Of(cmd.Context(), band, mode.Method, mode.Lanes)
	carryOn()
	if err != nil {
		return err
	}
	if f.asJSON {
		err = printJSON(cmd.OutOrStdout(), a)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), a.Text())
	}
	if err != nil || f.plot == "" {
		return err
	}
	if len(a.Stations) == 0 {
		return errors.New("--plot: there is no station to draw: leave it out, or choose another stretch with --start")
	}
	grid, err := a.Figure()
	if err != nil {
		return err
	}
	return grid.Save(f.plot, f.force)
}

// checkPlot refuses a bad name before any work is done.
func (f *analyzeFlags) checkPlot(inputs []string) error {
	if f.plot == "" {
		return nil
	}
	return cmp.Or(checkOutput(f.plot, inputs, f.force), figure.CheckName(f.plot))
}
