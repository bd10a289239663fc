package main

import (
	"fmt"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// advisor is a sink that notices when a whole band holds more than the antennas can part.
type advisor struct {
	snapshot func() *stream.State
	mixed    bool
	most     int // stations on at once
}

// newAdvisor asks the pipeline for an excerpt of its first frames.
func newAdvisor(snapshot func() *stream.State) *advisor {
	snapshot()
	return &advisor{snapshot: snapshot}
}

// Write asks for another excerpt whenever the band is busier than it has been.
func (a *advisor) Write(_ *dsp.Block, spans []ica.Span) error {
	for _, span := range spans {
		mixed := a.mixed || slices.ContainsFunc(span.Stations, func(s ica.Station) bool { return s.Verdict == ica.Mixed })
		if mixed != a.mixed || len(span.Stations) > a.most {
			a.mixed, a.most = mixed, max(a.most, len(span.Stations))
			a.snapshot()
		}
	}
	return nil
}

func (*advisor) Close() error { return nil }

// advice returns a line that names the flag that fits, or nothing.
func (a *advisor) advice() string {
	state := a.snapshot()
	antennas := state.Source.Layout.Channels
	if state.Filtering != nil || state.Excerpt == nil || antennas < 2 {
		return ""
	}
	switch band, full := channelize.SurveyOf(state.Excerpt.Antennas), a.mixed || a.most == antennas; {
	case band.Signals > antennas || band.Signals > 1 && a.mixed:
		return fmt.Sprintf("This band has more signals than antennas, on %d frequencies. Add --scan to separate them all,\n"+
			"or --tune HZ --bandwidth HZ for one.\n", band.Signals)
	case band.Signals > 1 && full:
		return fmt.Sprintf("Every antenna is in use, and this band has signals on %d frequencies. --scan may find more stations.\n", band.Signals)
	case band.Noisy && (full || a.most == 1):
		return "Something fills this whole band. If it is local noise, add --cancel to take it out.\n"
	}
	return ""
}
