package report

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

const (
	maxIntervals = 256  // for each station
	levelLimit   = 1000 // dB either way, past anything that a float32 holds
)

// Station is one transmitter over a whole run.
type Station struct {
	ID       int                   `json:"id"`
	Lanes    []int                 `json:"lanes"` // from 1, in order of first use
	*Band                          // nil unless scanning
	Level    float64               `json:"level_dbfs"` // mean power while on
	SINR     float64               `json:"sinr_db"`    // the estimate's mean while on
	Verdict  ica.Verdict           `json:"verdict"`    // the one that held longest
	Verdicts map[ica.Verdict]int64 `json:"samples_by_verdict"`
	Signal
	Steering  [][2]float64 `json:"steering"` // real and imaginary part at each antenna, when last heard
	SamplesOn int64        `json:"samples_on"`
	On        []Interval   `json:"on"`
	Bridged   int64        `json:"bridged,omitempty"` // On leaves out silences up to this long, to stay short
}

// Band is the channel in which a scan found a station, in Hz.
type Band struct {
	Frequency float64 `json:"frequency"`
	Bandwidth float64 `json:"bandwidth"`
}

// Interval is the frames from Start up to End.
type Interval struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// history accumulates a Station.
type history struct {
	last    ica.Station
	channel *stream.Channel // nil unless scanning
	lanes   []int
	frames  int64
	power   float64 // of last
	energy  float64 // power × frames
	quality stream.Quality
	on      []Interval
	bridged int64
	signal  func() Signal // waits for the analyzer
	worth   int           // of the snapshot that gave the signal
}

func (h *history) add(station ica.Station, on Interval) {
	if h.frames == 0 || station.Level != h.last.Level {
		h.power = math.Exp(min(station.Level, levelLimit) * math.Ln10 / 10)
	}
	h.last = station
	if !slices.Contains(h.lanes, station.Lane+1) {
		h.lanes = append(h.lanes, station.Lane+1)
	}
	frames := on.End - on.Start
	h.frames += frames
	h.quality.Add(station, frames)
	if !math.IsNaN(station.Level) {
		h.energy += float64(frames) * h.power
	}

	h.on = extend(h.on, on, h.bridged)
	for len(h.on) > maxIntervals {
		h.bridged = max(1, 2*h.bridged)
		merged := h.on[:0]
		for _, interval := range h.on {
			merged = extend(merged, interval, h.bridged)
		}
		h.on = merged
	}
}

// extend adds an interval to a list, joining it to the last across a silence of up to bridged frames.
func extend(list []Interval, next Interval, bridged int64) []Interval {
	if n := len(list); n > 0 && next.Start-list[n-1].End <= bridged {
		list[n-1].End = next.End
		return list
	}
	return append(list, next)
}

func (h *history) summary() Station {
	steering := make([][2]float64, len(h.last.Steering))
	for i, a := range h.last.Steering {
		steering[i] = [2]float64{rounded(real(a), 5), rounded(imag(a), 5)}
	}
	var band *Band
	if h.channel != nil {
		band = &Band{rounded(h.channel.Frequency, 1), rounded(h.channel.Bandwidth, 1)}
	}
	return Station{
		Band:      band,
		ID:        h.last.ID,
		Lanes:     h.lanes,
		Level:     rounded(max(10*math.Log10(h.energy/float64(h.frames)), -levelLimit), 2),
		SINR:      rounded(h.quality.SINR(), 2),
		Verdict:   h.quality.Verdict(),
		Verdicts:  h.quality.Frames(),
		Signal:    h.signal(),
		Steering:  steering,
		SamplesOn: h.frames,
		On:        h.on,
		Bridged:   h.bridged,
	}
}
