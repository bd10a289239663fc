package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/stream"
)

// bandFlags say what is done across the band before separation.
type bandFlags struct {
	tune      *hertz // nil until set
	relative  bool   // tune is counted from the centre
	bandwidth hertz
	cancel    bool
}

func (f *bandFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("tune", "separate only the channel at this frequency in `HZ`, or with a sign, as in -25k,\nthis far from the centre; needs --bandwidth", f.setTune)
	flags.Var(&f.bandwidth, "bandwidth", "width of the channel, such as 12.5k (alone, it tunes to the centre)")
	flags.BoolVar(&f.cancel, "cancel", false, "give one lane: the whole band, with the local noise taken out")
}

func (f *bandFlags) setTune(text string) error {
	number, below := strings.CutPrefix(text, "-")
	f.tune, f.relative = new(hertz), below || strings.HasPrefix(text, "+") || text == "0"
	if strings.TrimPrefix(number, "+") == "0" {
		return nil
	}
	err := f.tune.Set(number)
	if below {
		*f.tune = -*f.tune
	}
	return err
}

func (f *bandFlags) check() error {
	switch {
	case f.cancel && (f.tune != nil || f.bandwidth > 0):
		return errors.New("--cancel works on the whole band: leave out --tune and --bandwidth")
	case f.tune != nil && f.bandwidth == 0:
		return errors.New("--tune needs the channel's width: add --bandwidth, such as --bandwidth 25k")
	}
	return nil
}

// mode returns what the flags ask of a source.
func (f *bandFlags) mode(source hw.Info) stream.Mode {
	m := stream.Mode{Bandwidth: float64(f.bandwidth), Cancel: f.cancel}
	if f.tune != nil {
		if m.Offset = float64(*f.tune); !f.relative {
			m.Offset -= source.Frequency
		}
	}
	return m
}
