package stream

import (
	"errors"

	"github.com/unmix-sdr/unmix/hw"
)

// Mode says what is separated of a source, and how. The zero value separates its whole band.
type Mode struct {
	Options
	Offset    float64 // Hz from the source's centre to the tuned band's
	Bandwidth float64 // Hz; 0 unless tuned
	Scan      bool
	Cancel    bool
}

// Filter returns what is to be separated of a source. Closing it closes the source.
func (m Mode) Filter(source hw.Source) (hw.Source, error) {
	switch {
	case m.Cancel && (m.Scan || m.Bandwidth != 0):
		return nil, errors.New("cancelling gives the whole band on one lane, so it goes with neither scanning nor tuning")
	case m.Cancel:
		return Cancel(source)
	case m.Bandwidth != 0:
		return Tune(source, m.Offset, m.Bandwidth)
	}
	return source, nil
}

// Separate prepares to separate what Filter has returned.
func (m Mode) Separate(band hw.Source) (Runner, error) {
	if m.Scan {
		return NewScan(band, m.Options)
	}
	m.Lanes = min(m.Lanes, band.Info().Layout.Channels)
	return New(band, m.Options)
}
