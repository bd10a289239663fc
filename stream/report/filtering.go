package report

import (
	"fmt"
	"strings"

	"github.com/unmix-sdr/unmix/stream"
)

// Tuned is the band that was separated, in Hz.
type Tuned struct {
	Offset    float64 `json:"offset"` // from the input's centre
	Bandwidth float64 `json:"bandwidth"`
	Rate      float64 `json:"sample_rate"`
}

// Through restates a report on a filtered source as one on that source's own input. f may be nil.
func (r *Report) Through(f *stream.Filtering) {
	if f == nil {
		return
	}
	if f.Bandwidth > 0 {
		r.Tuned = &Tuned{f.Offset, f.Bandwidth, r.Input.Rate}
	}
	if f.Cancelled {
		r.Removed = new(rounded(f.Removed, 2))
	}
	step := int64(f.Input.Rate / r.Input.Rate)
	r.Input = InputOf(f.Input)

	counts := []*int64{&r.Samples, &r.Dropped, &r.Missing, &r.Flaws.Zeros, &r.Output.Lost}
	for i := range r.Stations {
		s := &r.Stations[i]
		if s.Offset != nil {
			s.Offset = new(rounded(*s.Offset+f.Offset, 1))
		}
		counts = append(counts, &s.SamplesOn, &s.Bridged)
		for k := range s.On {
			counts = append(counts, &s.On[k].Start, &s.On[k].End)
		}
		for verdict := range s.Verdicts {
			s.Verdicts[verdict] *= step
		}
	}
	for _, count := range counts {
		*count *= step
	}
}

func (r *Report) writeFiltering(text *strings.Builder) {
	if t := r.Tuned; t != nil {
		fmt.Fprintf(text, "Tuned to %s, %s wide; the lanes have %g samples a second.\n",
			stream.Hertz(r.Input.Frequency+t.Offset), stream.Hertz(t.Bandwidth), t.Rate)
	}
	if r.Removed != nil {
		fmt.Fprintf(text, "Noise removed: %.1f dB.\n", *r.Removed)
	}
}
