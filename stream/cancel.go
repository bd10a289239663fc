package stream

import (
	"fmt"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/hw"
)

// Cancel returns one channel: a source's whole band, less its local noise. Closing it closes the source.
func Cancel(source hw.Source) (hw.Source, error) {
	in := source.Info()
	if in.Layout.Channels < 2 {
		return nil, fmt.Errorf("cancelling noise needs two antennas or more, and %s has one: name another, or use --scan", in.Name)
	}
	canceller, out := channelize.NewCanceller(in.Layout, in.Rate, in.Live), in
	out.Layout = dsp.Layout{Format: dsp.CF32, Channels: 1}
	return &filtered{
		source: source, info: out, filter: canceller, filtering: Filtering{Input: in, Cancelled: true},
		measure: func(f *Filtering) { f.Removed = canceller.Removed() },
	}, nil
}
