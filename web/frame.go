package web

import (
	"encoding/binary"
	"encoding/json"
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/report"
)

const (
	maxPoints    = 1024     // in one trace
	sampleBudget = 12 << 10 // bytes for all the traces of a frame
	steeringCost = 4        // bytes of that budget which a station gives up for each antenna
	silence      = 1e-30    // the least peak, so that its inverse is finite
)

// header is the JSON part of a frame. docs/scope.md describes the format, and page/frame.js reads it.
type header struct {
	Name      string  `json:"name"`
	Kind      string  `json:"kind"`
	Rate      float64 `json:"rate"`
	Frequency float64 `json:"frequency"`
	Samples   int64   `json:"samples"`
	Lost      int64   `json:"lost"`
	Invalid   int64   `json:"invalid"`
	Clipped   int64   `json:"clipped"`
	Zeros     int64   `json:"zeros"`
	Replay    bool    `json:"replay"`

	Alignment *report.Alignment `json:"alignment,omitempty"`

	Start    int64   `json:"start"`
	Points   int     `json:"points"`
	Antennas []trace `json:"antennas"`
	Stations []trace `json:"stations"`
}

// trace describes the points of one antenna or station.
type trace struct {
	ID   int     `json:"id"`
	Lane int     `json:"lane,omitempty"` // from 1, as in the names of the output files
	Peak float32 `json:"peak"`           // what 127 stands for, against full scale

	Frequency *float64    `json:"frequency,omitempty"` // Hz, in a scan
	SINR      *float64    `json:"sinr,omitempty"`
	Verdict   ica.Verdict `json:"verdict,omitempty"`
	Steering  []byte      `json:"steering,omitempty"` // CI8
}

func stationTrace(s ica.Station, peak float32) trace {
	steering, packed := make([]complex64, len(s.Steering)), make([]byte, len(s.Steering)*dsp.CI8.Size())
	for i, a := range s.Steering {
		steering[i] = complex64(a)
	}
	dsp.CI8.Encode(packed, steering)
	return trace{ID: s.ID, Lane: s.Lane + 1, Peak: peak, SINR: new(finite(math.Round(10*s.SINR) / 10)), Verdict: s.Verdict, Steering: packed}
}

// encode makes a frame. Each stands alone, so a viewer may miss any.
func encode(s *stream.State) []byte {
	h := header{
		Name: s.Source.Name, Kind: s.Source.Kind, Rate: finite(s.Source.Rate), Frequency: finite(s.Source.Frequency),
		Samples: s.In + s.Missing, Lost: s.Dropped + s.Missing,
		Invalid: s.Flaws.Invalid, Clipped: s.Flaws.Clipped, Zeros: s.Flaws.Zeros,
		Replay: s.Source.Replayed, Alignment: report.AlignmentOf(s.Alignment),
		Antennas: []trace{}, Stations: []trace{},
	}
	var points []byte
	if e := s.Excerpt; e != nil {
		traces := len(e.Antennas) + len(e.Stations)
		budget := sampleBudget - len(e.Stations)*len(e.Antennas)*steeringCost
		h.Start, h.Points = e.Start, min(len(e.Antennas[0]), maxPoints, budget/dsp.CI8.Size()/traces)
		scratch := make([]complex64, h.Points)
		add := func(samples []complex64) (peak float32) {
			peak = normalise(thin(scratch, samples))
			points = append(points, make([]byte, h.Points*dsp.CI8.Size())...)
			dsp.CI8.Encode(points[len(points)-h.Points*dsp.CI8.Size():], scratch)
			return peak
		}
		for i, samples := range e.Antennas {
			h.Antennas = append(h.Antennas, trace{ID: i + 1, Peak: add(samples)})
		}
		for i, station := range e.Stations {
			h.Stations = append(h.Stations, stationTrace(station, add(e.Samples(i))))
			if e.Channels != nil {
				h.Stations[i].Frequency = new(finite(math.Round(e.Channels[i].Frequency)))
			}
		}
	}
	text, _ := json.Marshal(h) // fails only for a number that is not finite
	frame := binary.LittleEndian.AppendUint32(nil, uint32(len(text)))
	return append(append(frame, text...), points...)
}

// thin fills dst with samples from all over src, and returns it. Steps of the golden ratio cover src evenly and, unlike
// a fixed stride, fall in step with no symbol rate or carrier.
func thin(dst, src []complex64) []complex64 {
	for k := range dst {
		_, at := math.Modf(float64(k) * math.Phi)
		dst[k] = src[int(at*float64(len(src)))]
	}
	return dst
}

// normalise zeroes any damage in z, scales its largest I or Q to the limit of CI8, and returns what that was.
func normalise(z []complex64) (peak float32) {
	x := dsp.Floats(z)
	vec.Blank(x, x, dsp.Absurd)
	peak = max(vec.Peak(x), silence)
	vec.Affine(x, x, dsp.CI8.Limit()/peak, 0)
	return peak
}

// finite returns x, or zero if JSON has no way to write it.
func finite(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}
