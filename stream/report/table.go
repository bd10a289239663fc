package report

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/stream"
)

// The most that a table shows.
const (
	tableStations = 16
	tableAntennas = 8
)

// Table returns the report as lines for a person: the stations, and what was lost or flawed.
func (r *Report) Table() string {
	var text strings.Builder
	r.writeFiltering(&text)
	switch {
	case len(r.Stations) > 0:
		shown := r.longestOn()
		r.writeStations(&text, shown)
		r.writeSteering(&text, shown)
		if len(shown) < len(r.Stations) {
			fmt.Fprintf(&text, "These %d of %d stations were on longest; report.json, from separate -o DIR, lists the rest.\n",
				len(shown), len(r.Stations))
		}
	case (r.Scan != nil || r.Input.Channels > 1 && r.Removed == nil) && r.Samples > 0: // one channel passes through, so silence about it is no finding
		fmt.Fprintf(&text, "No station found in %s: nothing stands out from the noise.\n", r.seconds(r.Samples))
	}
	if r.Truncated {
		fmt.Fprintf(&text, "Only the first %d stations were followed.\n", maxStations)
	}
	if r.Scan != nil && r.Scan.Passed > 0 {
		fmt.Fprintf(&text, "%d channels were passed over, as at most %d are followed at once: scan less of the band with --tune.\n",
			r.Scan.Passed, channelize.MaxChannels)
	}
	if r.Alignment != nil {
		r.Alignment.write(&text)
	}
	r.writeTroubles(&text)
	return text.String()
}

// longestOn returns the stations for the table, in order of ID.
func (r *Report) longestOn() []Station {
	shown := slices.Clone(r.Stations)
	slices.SortStableFunc(shown, func(a, b Station) int { return cmp.Compare(b.SamplesOn, a.SamplesOn) })
	shown = shown[:min(len(shown), tableStations)]
	slices.SortFunc(shown, func(a, b Station) int { return cmp.Compare(a.ID, b.ID) })
	return shown
}

func writeColumns(text *strings.Builder, rows [][]string) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		fmt.Fprint(table, strings.Join(row, "\t"), "\t\n")
	}
	_ = table.Flush() // a Builder cannot fail
}

func (r *Report) writeStations(text *strings.Builder, stations []Station) {
	rows := [][]string{{"Station", "Lane", "Level", "SINR", "Verdict", "From", "To", "On for", "Modulation", "Rate", "EVM"}}
	if stations[0].Band != nil {
		rows[0] = slices.Insert(rows[0], 2, "Frequency", "Bandwidth")
	}
	for _, s := range stations {
		lanes := make([]string, len(s.Lanes))
		for i, lane := range s.Lanes {
			lanes[i] = strconv.Itoa(lane)
		}
		row := []string{strconv.Itoa(s.ID), strings.Join(lanes, ",")}
		if s.Band != nil { // a channel's edges are known to no better than this
			row = append(row, stream.Hertz(100*rounded(s.Frequency/100, 0)), stream.Hertz(100*rounded(s.Bandwidth/100, 0)))
		}
		row = append(row,
			fmt.Sprintf("%.1f dBFS", s.Level), fmt.Sprintf("%.1f dB", s.SINR), string(s.Verdict),
			r.seconds(s.On[0].Start), r.seconds(s.On[len(s.On)-1].End), r.seconds(s.SamplesOn),
		)
		rows = append(rows, append(row, s.cells()...))
	}
	writeColumns(text, rows)
}

// writeSteering gives the gain and phase with which each antenna hears each station.
func (r *Report) writeSteering(text *strings.Builder, stations []Station) {
	if r.Input.Channels == 1 {
		return
	}
	rows := [][]string{{"Station"}}
	for antenna := range min(r.Input.Channels, tableAntennas) {
		rows[0] = append(rows[0], fmt.Sprint("Antenna ", antenna+1))
	}
	if more := r.Input.Channels - tableAntennas; more > 0 {
		rows[0] = append(rows[0], fmt.Sprintf("(%d more)", more))
	}
	for _, s := range stations {
		row := []string{strconv.Itoa(s.ID)}
		for _, a := range s.Steering[:min(len(s.Steering), tableAntennas)] {
			gain, phase := cmplx.Polar(complex(a[0], a[1]))
			row = append(row, fmt.Sprintf("%.2f %4.0f°", gain, rounded(phase*180/math.Pi, 0)))
		}
		rows = append(rows, row)
	}
	text.WriteByte('\n')
	writeColumns(text, rows)
}

func (r *Report) writeTroubles(text *strings.Builder) {
	samples := func(n int64, what string) {
		if n > 0 {
			fmt.Fprintf(text, "%d samples (%s) %s.\n", n, r.seconds(n), what)
		}
	}
	values := func(n int64, what string) {
		if n > 0 {
			fmt.Fprintf(text, "%d of %d I and Q values %s.\n", n, 2*int64(r.Input.Channels)*r.Samples, what)
		}
	}
	samples(r.Dropped, "were dropped: the separator fell behind")
	if r.Output.Full {
		samples(r.Output.Lost, "were not written: the disk was full")
	} else {
		samples(r.Output.Lost, "were not written: the output fell behind")
	}
	samples(r.Missing, "are missing from the input")
	samples(r.Flaws.Zeros, "lie in runs of zeros: check the receiver's link for dropouts, and that its gain is not too low")
	values(r.Flaws.Clipped, "are clipped: lower the gain")
	values(r.Flaws.Invalid, "are NaN, infinite or absurd, and were taken as zero: check the sample type, and what wrote the input")
	if r.Output.Clipped > 0 {
		fmt.Fprintf(text, "%d I and Q values were clipped in the output: --out-format cf32 holds any level.\n", r.Output.Clipped)
	}
}

func (r *Report) seconds(frames int64) string {
	return fmt.Sprintf("%.3f s", float64(frames)/r.Input.Rate)
}
