package array

import (
	"cmp"
	"fmt"
	"log/slog"
	"strconv"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// Describe returns what one or more sources make side by side, or why they make no array.
func Describe(sources []hw.Info) (hw.Info, error) {
	all, shortest, longest := sources[0], sources[0], sources[0]
	for _, s := range sources[1:] {
		all.Name += ", " + s.Name
		all.Frequency = cmp.Or(all.Frequency, s.Frequency)
		all.Live, all.Coherent = all.Live || s.Live, false
		all.Layout.Channels += s.Layout.Channels
		if s.Layout.Format != all.Layout.Format {
			all.Layout.Format = dsp.CF32
		}
		if s.Samples < shortest.Samples {
			shortest = s
		}
		if s.Samples > longest.Samples {
			longest = s
		}

		switch {
		case s.Rate != all.Rate:
			return hw.Info{}, fmt.Errorf("%s: the sample rate is %s, but that of %s is %s: an array has one rate, which --rate can set",
				s.Name, hertz(s.Rate), sources[0].Name, hertz(all.Rate))
		case s.Frequency != 0 && s.Frequency != all.Frequency:
			return hw.Info{}, fmt.Errorf("%s: tuned to %s, but the inputs before it to %s: an array has one frequency, which --frequency can set",
				s.Name, hertz(s.Frequency), hertz(all.Frequency))
		case all.Layout.Channels > dsp.MaxChannels:
			return hw.Info{}, fmt.Errorf("%s: makes %d channels in all, but unmix takes at most %d", s.Name, all.Layout.Channels, dsp.MaxChannels)
		}
	}
	if all.Samples = shortest.Samples; all.Samples > 0 && all.Samples < longest.Samples {
		slog.Warn("the inputs differ in length, so all are cut to the shortest", "shortest", shortest.Name, "samples", all.Samples)
	}
	return all, nil
}

func hertz(v float64) string {
	if v == 0 {
		return "unknown"
	}
	return strconv.FormatFloat(v, 'f', -1, 64) + " Hz"
}
