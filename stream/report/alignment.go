package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/unmix-sdr/unmix/dsp/align"
)

// Alignment is how the receivers stood at the end of a run.
type Alignment struct {
	State     align.State `json:"state"`
	Receivers []Receiver  `json:"receivers"`
}

// Receiver is align.Offset, with its names in JSON.
type Receiver struct {
	State   align.State `json:"state"`
	Start   float64     `json:"start_offset"`
	Lag     float64     `json:"offset"`
	PPM     float64     `json:"ppm"`
	Carrier float64     `json:"carrier_hz"`
	Slips   int         `json:"slips"`
	Slipped int64       `json:"slipped_samples"`
}

// AlignmentOf describes a status, which is nil if nothing was aligned.
func AlignmentOf(status *align.Status) *Alignment {
	if status == nil {
		return nil
	}
	a := &Alignment{State: status.State, Receivers: []Receiver{}}
	for _, o := range status.Receivers {
		a.Receivers = append(a.Receivers,
			Receiver{o.State, rounded(o.Start, 3), rounded(o.Lag, 3), rounded(o.PPM, 3), rounded(o.Carrier, 2), o.Slips, o.Slipped})
	}
	return a
}

func (a *Alignment) write(text *strings.Builder) {
	rows := [][]string{{"Receiver", "Alignment", "Start offset", "Clock", "Carrier", "Slips"}}
	for i, r := range a.Receivers {
		switch number := strconv.Itoa(i + 1); {
		case i == 0:
			rows = append(rows, []string{number, "reference", "-", "-", "-", "-"})
		case r.State != align.Locked && r.Start == 0:
			rows = append(rows, []string{number, string(r.State), "-", "-", "-", "-"})
		default:
			rows = append(rows, []string{
				number, string(r.State), fmt.Sprintf("%+.2f samples", r.Start),
				fmt.Sprintf("%+.2f ppm", r.PPM), fmt.Sprintf("%+.1f Hz", r.Carrier), strconv.Itoa(r.Slips),
			})
		}
	}
	text.WriteByte('\n')
	writeColumns(text, rows)
	switch a.State {
	case align.Locked:
	case align.Searching:
		text.WriteString("The receivers were not aligned at the end: they had not heard enough in common. A longer run or a stronger station helps.\n")
	case align.Unrelated:
		text.WriteString("These receivers hear nothing in common. Check that each has an antenna and enough gain, that all are on one\n" +
			"frequency with a station on the air, and that they started within a second of each other.\n")
	}
}
