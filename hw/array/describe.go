package array

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strconv"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// Describe returns what one or more sources make side by side, within the options' duration, or why they make no array.
func Describe(sources []hw.Info, o Options) (hw.Info, error) {
	all := sources[0]
	for _, s := range sources[1:] {
		all.Name += ", " + s.Name
		all.Frequency = cmp.Or(all.Frequency, s.Frequency)
		all.Live, all.Coherent = all.Live || s.Live, false
		all.Layout.Channels += s.Layout.Channels
		if s.Layout.Format != all.Layout.Format {
			all.Layout.Format = dsp.CF32
		}
		if s.Stored != all.Stored {
			all.Stored = ""
		}
		all.Samples, all.Length = min(all.Samples, s.Samples), min(all.Length, s.Length)

		switch {
		case s.Rate != all.Rate:
			return hw.Info{}, fmt.Errorf("%s: the sample rate is %s, but that of %s is %s: an array has one rate, which --rate can set",
				s.Name, hertz(s.Rate), sources[0].Name, hertz(all.Rate))
		case s.Frequency != 0 && s.Frequency != all.Frequency:
			return hw.Info{}, fmt.Errorf("%s: tuned to %s, but the inputs before it to %s: an array has one frequency, which --frequency can set",
				s.Name, hertz(s.Frequency), hertz(all.Frequency))
		case all.Layout.Channels > dsp.MaxChannels:
			return hw.Info{}, fmt.Errorf("%s: makes %d channels in all, but unmix takes at most %d: name fewer inputs", s.Name, all.Layout.Channels, dsp.MaxChannels)
		}
	}
	warnOfLengths(sources)
	if o.Duration > 0 {
		if all.Rate == 0 {
			return hw.Info{}, fmt.Errorf("%s: --duration needs the sample rate: give it with --rate", all.Name)
		}
		end := o.end(all.Rate)
		all.Samples = min(cmp.Or(all.Samples, end), end)
	}
	return all, nil
}

func warnOfLengths(sources []hw.Info) {
	byLength := func(a, b hw.Info) int {
		return cmp.Or(cmp.Compare(a.Length, b.Length), cmp.Compare(a.Samples, b.Samples))
	}
	shortest := slices.MinFunc(sources, byLength)
	if byLength(shortest, hw.Info{}) > 0 && byLength(shortest, slices.MaxFunc(sources, byLength)) < 0 {
		slog.Warn("the inputs differ in length, so all are cut to the shortest", "shortest", shortest.Name, "length", shortest.Length)
	}
}

func hertz(v float64) string {
	if v == 0 {
		return "unknown"
	}
	return strconv.FormatFloat(v, 'f', -1, 64) + " Hz"
}
