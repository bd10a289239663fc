package stream

import (
	"fmt"
	"math"
	"strconv"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/hw"
)

// Tune returns the band that lies offset Hz from a source's centre, at a rate of one to two times its bandwidth. Its time
// 0 is the source's. Closing it closes the source.
func Tune(source hw.Source, offset, bandwidth float64) (hw.Source, error) {
	in := source.Info()
	if err := checkBand(in, offset, bandwidth); err != nil {
		return nil, err
	}
	team := newTuners(in, offset/in.Rate, bandwidth/in.Rate)
	out, step := in, int64(team.all[0].Decimation())
	out.Layout.Format, out.Rate, out.Samples = dsp.CF32, in.Rate/float64(step), (in.Samples+step-1)/step
	if in.Frequency != 0 {
		out.Frequency += offset
	}
	filtering := Filtering{Input: in, Offset: offset, Bandwidth: bandwidth}
	return &filtered{source: source, info: out, filter: team, filtering: filtering}, nil
}

func checkBand(in hw.Info, offset, bandwidth float64) error {
	span := func(centre, width float64) string { return Hertz(centre-width/2) + " to " + Hertz(centre+width/2) }
	if least := math.Ceil(channelize.Narrowest * in.Rate); !(bandwidth >= least) {
		return fmt.Errorf("a bandwidth of %s is too narrow: at this sample rate, give at least %s", Hertz(bandwidth), Hertz(least))
	}
	if !(math.Abs(offset)+bandwidth/2 <= in.Rate/2) {
		return fmt.Errorf("%s is not within the input's band, which is %s: change --tune or --bandwidth", span(in.Frequency+offset, bandwidth), span(in.Frequency, in.Rate))
	}
	return nil
}

// Hertz writes a frequency for a person, to the nearest Hz.
func Hertz(hz float64) string {
	scale, unit := 1.0, " Hz"
	if math.Abs(hz) >= 1e6 {
		scale, unit = 1e6, " MHz"
	} else if math.Abs(hz) >= 1e3 {
		scale, unit = 1e3, " kHz"
	}
	return strconv.FormatFloat(math.Round(hz)/scale, 'f', -1, 64) + unit
}
