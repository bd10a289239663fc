package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
)

func newInfoCommand() *cobra.Command {
	var (
		input  inputFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "info INPUT...",
		Short: "Say what a recording holds",
		Long: `Info prints a recording's format, channels, sample rate, centre frequency and length.
It reads SigMF, WAV, raw, .sdriq, .npy and .iqf files. Several inputs are described as
the one array that they make.`,
		Example: `  unmix info array.sigmf-meta
  unmix info left.sigmf-meta right.sigmf-meta --json`,
		Args: needInput,
		RunE: func(cmd *cobra.Command, paths []string) error {
			info, err := input.describe(paths)
			if err != nil {
				return err
			}
			if asJSON {
				return printInfoJSON(cmd.OutOrStdout(), info)
			}
			return printInfo(cmd.OutOrStdout(), info)
		},
	}
	input.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object, with null for what is unknown")
	return cmd
}

func printInfo(w io.Writer, info hw.Info) error {
	duration := 0.0
	if info.Rate > 0 {
		duration = float64(info.Samples) / info.Rate
	}
	_, err := fmt.Fprintf(w, `Format       %s, %s
Channels     %d
Sample rate  %s
Frequency    %s
Samples      %s
Duration     %s
`, info.Kind, sampleType(info), info.Layout.Channels, quantity(info.Rate/1e6, 12, "MS/s"),
		quantity(info.Frequency/1e6, 12, "MHz"), quantity(float64(info.Samples), 16, "a channel"), quantity(duration, 6, "s"))
	return err
}

// sampleType returns the type in the files or, if they differ, the one in which they are joined.
func sampleType(info hw.Info) string { return cmp.Or(info.Stored, info.Layout.Format.String()) }

func quantity(v float64, digits int, unit string) string {
	if v == 0 {
		return "unknown"
	}
	return strconv.FormatFloat(v, 'g', digits, 64) + " " + unit
}

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

func printInfoJSON(w io.Writer, info hw.Info) error {
	return printJSON(w, struct {
		Format     string   `json:"format"`
		SampleType string   `json:"sample_type"`
		Channels   int      `json:"channels"`
		Rate       *float64 `json:"sample_rate"`
		Frequency  *float64 `json:"frequency"`
		Samples    *int64   `json:"samples"`
	}{
		info.Kind, sampleType(info), info.Layout.Channels,
		nilIfZero(info.Rate), nilIfZero(info.Frequency), nilIfZero(info.Samples),
	})
}

func nilIfZero[T float64 | int64](v T) *T {
	if v == 0 {
		return nil
	}
	return &v
}
