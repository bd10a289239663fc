package report

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Table returns the report as lines for a person: a row for each station, and what was lost.
func (r *Report) Table() string {
	var text strings.Builder
	switch {
	case len(r.Stations) > 0:
		r.writeStations(&text)
	case r.Input.Channels > 1 && r.Samples > 0: // one channel passes through, so silence about it is no finding
		fmt.Fprintf(&text, "No station found in %s: nothing stands out from the noise.\n", r.seconds(r.Samples))
	}
	if r.Truncated {
		fmt.Fprintf(&text, "Only the first %d stations are listed.\n", maxStations)
	}
	if r.Dropped > 0 {
		fmt.Fprintf(&text, "%d samples (%s) were dropped: the separator or an output fell behind.\n",
			r.Dropped, r.seconds(r.Dropped))
	}
	if r.Missing > 0 {
		fmt.Fprintf(&text, "%d samples (%s) are missing from the input.\n", r.Missing, r.seconds(r.Missing))
	}
	return text.String()
}

func (r *Report) writeStations(text *strings.Builder) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "Station\tLane\tLevel\tFrom\tTo\tOn for\t\n")
	for _, s := range r.Stations {
		lanes := make([]string, len(s.Lanes))
		for i, lane := range s.Lanes {
			lanes[i] = strconv.Itoa(lane)
		}
		fmt.Fprintf(table, "%d\t%s\t%.1f dBFS\t%s\t%s\t%s\t\n", s.ID, strings.Join(lanes, ","), s.Level,
			r.seconds(s.On[0].Start), r.seconds(s.On[len(s.On)-1].End), r.seconds(s.SamplesOn))
	}
	_ = table.Flush() // a Builder cannot fail
}

func (r *Report) seconds(frames int64) string {
	return fmt.Sprintf("%.3f s", float64(frames)/r.Input.Rate)
}
