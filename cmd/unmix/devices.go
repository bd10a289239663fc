package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

func newDevicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List the radios that are attached",
		Long: `Devices lists the radios on this machine, each with the input that opens it, and says
what to install for each library that is missing.`,
		Example: `  unmix devices`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, d := range drivers {
				if d.devices == nil {
					continue
				}
				fmt.Fprintln(table, d.title)
				found, err := d.devices()
				for _, device := range found {
					fmt.Fprintf(table, "  %s\t%s\n", device.Input, device.Description)
				}
				if err != nil {
					fmt.Fprintf(table, "  %v\n", err)
				} else if len(found) == 0 {
					fmt.Fprintln(table, "  none found")
				}
			}
			return table.Flush()
		},
	}
}
