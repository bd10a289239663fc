package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/ica"
)

// methodFlags name the parts of an algorithm. With none, the method is automatic.
type methodFlags struct{ ica.Method }

func (f *methodFlags) register(cmd *cobra.Command) {
	nameFlag(cmd, "contrast", &f.Contrast, ica.ParseContrast, ica.ContrastNames())
	nameFlag(cmd, "update", &f.Update, ica.ParseUpdate, ica.UpdateNames())
	nameFlag(cmd, "orthogonalize", &f.Orthogonalization, ica.ParseOrthogonalization, ica.OrthogonalizationNames())
}

// nameFlag adds a flag that takes one of the names, which the shell can complete.
func nameFlag[T any](cmd *cobra.Command, flag string, part *T, parse func(string) (T, error), names []string) {
	usage := "run one method only, with this `NAME` (default: automatic):\n" + strings.Join(names, ", ")
	cmd.Flags().Func(flag, usage, func(name string) (err error) {
		*part, err = parse(name)
		return err
	})
	completeFlag(cmd, flag, names)
}
