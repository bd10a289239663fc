package web

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/report"
)

const (
	frameBudget = 15_500 // bytes
	maxPoints   = 1024   // in one trace
	bandBins    = 1024
	stationBins = 64
)

// header is the JSON part of a frame. docs/api.md describes the format, and page/frame.js reads it.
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
	Take      int     `json:"take"`
	Load      float64 `json:"load"`
	Latency   float64 `json:"latency"`

	Alignment *report.Alignment `json:"alignment,omitempty"`
	Removed   *float64          `json:"noise_removed_db,omitempty"`
	Settings  settings          `json:"settings"`
	Demo      []sim.Actor       `json:"demo,omitempty"`
	Band      band              `json:"band"`

	Start    int64     `json:"start"`
	Points   int       `json:"points"`
	Antennas []trace   `json:"antennas"`
	Stations []station `json:"stations"`
}

// band describes the input's spectrum.
type band struct {
	Rate float64 `json:"rate"`
	Bins int     `json:"bins"`
	Top  float64 `json:"top"` // dBFS
}

// trace describes the raw points of one antenna or station.
type trace struct {
	ID   int     `json:"id"`
	Peak float32 `json:"peak"` // what 127 stands for, against full scale
}

type station struct {
	trace
	Lane      int         `json:"lane"`                // from 1, as in the names of the output files
	Frequency *float64    `json:"frequency,omitempty"` // of its channel, in a scan
	SINR      float64     `json:"sinr"`
	Verdict   ica.Verdict `json:"verdict"`
	Steering  []byte      `json:"steering"` // CI8

	Modulation symbol.Modulation `json:"modulation"`
	Offset     float64           `json:"offset"` // Hz from the centre of what is separated
	Bandwidth  float64           `json:"bandwidth"`
	Span       float64           `json:"span"` // Hz in its spectrum
	Baud       float64           `json:"baud,omitempty"`
	EVM        float64           `json:"evm,omitempty"`
	Locked     bool              `json:"locked"`
	Shape      string            `json:"shape,omitempty"`
}

// encode makes a frame. Each stands alone, so a viewer may miss any. One goroutine calls it at a time.
func (s *Scope) encode() []byte {
	s.watchedAt.Store(new(time.Now()))
	s.frames++
	state, status, gallery := s.receiver.Runner().Snapshot(), s.receiver.Status(), s.gallery.Load()
	h := s.describe(state, status)
	h.Take = gallery.take

	var antennas [][]complex64
	var spectrum []byte
	if input := s.glimpse.take(); input != nil {
		h.Start, antennas = input.Start, input.Rows()
		spectrum, h.Band.Top = appendSpectrum(nil, s.band.Powers(antennas[0], bandBins))
		h.Band.Bins = bandBins
	}
	if e := state.Excerpt; e != nil && status.Bandwidth > 0 {
		h.Start, antennas = e.Start, e.Antennas
	}
	stations := gallery.show(s.frames, state.Out+state.Dropped+state.Missing, state.Source.Rate)

	const plain, perAntenna, perStation, perPair = 1100, 40, 280 + stationBins, 3 // bytes that are not points, at most
	if traces := len(antennas) + 2*len(stations); traces > 0 {
		rest := frameBudget - plain - bandBins - len(antennas)*perAntenna - len(stations)*(perStation+perPair*len(antennas))
		h.Points = min(rest/dsp.CI8.Size()/traces, maxPoints)
	}
	plots := plotter{points: make([]complex64, h.Points), frame: s.frames}
	for i, samples := range antennas {
		h.Antennas = append(h.Antennas, trace{i + 1, plots.addRaw(samples)})
	}
	for _, l := range stations {
		h.Stations = append(h.Stations, describeStation(l, plots.addRaw(l.raw), state.Source.Frequency, status.Scan))
	}
	for i, l := range stations {
		h.Stations[i].Shape = plots.addShape(l.Reading)
		plots.data = append(plots.data, l.spectrum...)
	}
	text, _ := json.Marshal(h) // fails only for a number that is not finite
	frame := append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)
	return append(append(frame, plots.data...), spectrum...)
}

// headerOf returns the JSON of a frame.
func headerOf(frame []byte) []byte { return frame[4:][:binary.LittleEndian.Uint32(frame)] }

func (s *Scope) describe(state *stream.State, status stream.Status) header {
	source := state.Source
	h := header{
		Name: fmt.Sprintf("%.80s", source.Name), Kind: source.Kind, Rate: source.Rate, Frequency: source.Frequency,
		Samples: state.In + state.Missing, Lost: state.Dropped + state.Missing,
		Invalid: state.Flaws.Invalid, Clipped: state.Flaws.Clipped, Zeros: state.Flaws.Zeros,
		Replay: source.Replayed, Load: rounded(s.load.share(), 3), Latency: rounded(float64(state.In-state.Out-state.Dropped)/source.Rate, 4),
		Alignment: report.AlignmentOf(state.Alignment), Settings: s.settings(state, status), Band: band{Rate: status.Input.Rate},
		Antennas: []trace{}, Stations: []station{},
	}
	if f := state.Filtering; f != nil && f.Cancelled {
		h.Removed = new(rounded(f.Removed, 1))
	}
	if s.controls.Show != nil {
		h.Demo = s.controls.Show.Cast()
	}
	return h
}

func describeStation(l likeness, peak float32, centre float64, scanned bool) station {
	steering, rate := make([]complex64, len(l.Steering)), l.channel.Rate
	for i, a := range l.Steering {
		steering[i] = complex64(a)
	}
	s := station{
		trace: trace{l.ID, peak}, Lane: l.Lane + 1, SINR: rounded(l.SINR, 1), Verdict: l.Verdict, Steering: appendCI8(nil, steering),
		Modulation: l.Modulation, Offset: rounded(l.channel.Frequency-centre+l.Offset*rate, 0), Bandwidth: rounded(l.Bandwidth*rate, 0),
		Span: rounded(l.span*rate, 0), Baud: rounded(l.Rate*rate, 1), EVM: rounded(l.EVM, 4), Locked: l.Locked,
	}
	if scanned {
		s.Frequency = new(rounded(l.channel.Frequency, 0))
	}
	return s
}

// rounded returns x to so many decimals, or zero if JSON has no way to write it.
func rounded(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	if x = math.Round(x*scale) / scale; math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}
