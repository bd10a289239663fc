// Package report gathers what a run heard, for report.json and the closing table.
package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

const (
	version     = 1    // of the JSON; it changes only when a key loses its meaning
	maxStations = 4096 // bounds the memory of a long run
)

// Report is the content of report.json. Times are frame indices of the input.
type Report struct {
	Version   int        `json:"version"`
	Input     Input      `json:"input"`
	Method    Method     `json:"method"`
	Lanes     int        `json:"lanes"`
	Samples   int64      `json:"samples"` // separated, on each channel
	Dropped   int64      `json:"dropped"` // read, but thrown away for lack of time
	Missing   int64      `json:"missing"` // in the input's own gaps
	Flaws     Flaws      `json:"flaws"`
	Output    Output     `json:"output"`
	Alignment *Alignment `json:"alignment,omitempty"`
	Tuned     *Tuned     `json:"tuned,omitempty"`
	Removed   *float64   `json:"noise_removed_db,omitempty"`
	Scan      *Scan      `json:"scan,omitempty"`
	Stations  []Station  `json:"stations"`
	Truncated bool       `json:"truncated,omitempty"` // there were more stations than a report holds
}

// Output says what the folder or the pipe did not get as it was.
type Output struct {
	Lost    int64 `json:"lost"`           // separated, but not written: it fell behind a live input, or its disk was full
	Clipped int64 `json:"clipped_values"` // too large for its sample type
	Full    bool  `json:"disk_full,omitempty"`
}

// Scan says how a scan went.
type Scan struct {
	Passed int `json:"channels_passed_over"` // not followed, because the limit was reached
}

// Flaws is ica.Flaws, with its names in JSON.
type Flaws struct {
	Invalid int64 `json:"invalid_values"`
	Clipped int64 `json:"clipped_values"`
	Zeros   int64 `json:"zero_samples"`
}

// Input describes what was separated.
type Input struct {
	Name      string  `json:"name"`
	Format    string  `json:"format"`
	Channels  int     `json:"channels"`
	Rate      float64 `json:"sample_rate"`
	Frequency float64 `json:"frequency"`
}

// InputOf describes a source.
func InputOf(source hw.Info) Input {
	return Input{source.Name, source.Kind, source.Layout.Channels, source.Rate, source.Frequency}
}

// Method names the parts of the algorithm that ran.
type Method struct {
	Contrast          string `json:"contrast"`
	Update            string `json:"update"`
	Orthogonalization string `json:"orthogonalization"`
}

// MethodOf describes a method.
func MethodOf(m ica.Method) (names Method) {
	names.Contrast, names.Update, names.Orthogonalization = m.Names()
	return names
}

// Log is a stream.PartSink that follows the stations, in bounded memory.
type Log struct {
	source    hw.Info
	method    ica.Method
	lanes     int
	stations  map[int]*history // by ID
	truncated bool

	voices    stream.PartSink // calls listen
	snapshots map[*history]*snapshot
	pool      dsp.Pool      // of the snapshots
	unread    chan struct{} // a token for each that awaits the analyzer
	analyzing sync.Mutex
	analyzer  symbol.Analyzer
}

// NewLog returns an empty Log for a source that is separated into the given number of lanes.
func NewLog(source hw.Info, method ica.Method, lanes int) *Log {
	l := &Log{source: source, method: method, lanes: lanes, stations: map[int]*history{}, snapshots: map[*history]*snapshot{}}
	l.voices, l.unread = stream.ByStation(source, l.listen), make(chan struct{}, maxUnread)
	return l
}

// Write notes the stations that are on, and listens to them unless lanes is nil.
func (l *Log) Write(lanes *dsp.Block, spans []ica.Span) error {
	for _, span := range spans {
		for _, station := range span.Stations {
			l.add(station, nil, Interval{span.Start, span.End})
		}
	}
	if lanes == nil {
		return nil
	}
	return l.voices.Write(lanes, spans)
}

// WritePart notes the stations that are on in one channel.
func (l *Log) WritePart(p *stream.Part) error {
	for _, station := range p.Stations {
		station.Lane = p.Lane(station)
		l.add(station, p.Channel, Interval{p.Start, p.End})
	}
	return l.voices.WritePart(p)
}

func (l *Log) add(station ica.Station, channel *stream.Channel, on Interval) {
	h := l.stations[station.ID]
	if h == nil {
		if len(l.stations) == maxStations {
			l.truncated = true
			return
		}
		h = &history{channel: channel, signal: func() Signal { return Signal{Modulation: symbol.Unknown} }}
		l.stations[station.ID] = h
	}
	h.add(station, on)
}

// Forget does nothing: a report outlasts its channels.
func (*Log) Forget(*stream.Channel) error { return nil }

// Close does nothing: the Log is read afterwards.
func (*Log) Close() error { return nil }

// Report sums up a run that has ended.
func (l *Log) Report(counts stream.Counts) *Report {
	for h := range l.snapshots {
		l.read(h)
	}
	r := &Report{
		Version:   version,
		Input:     InputOf(l.source),
		Method:    MethodOf(l.method),
		Lanes:     l.lanes,
		Samples:   counts.Out,
		Dropped:   counts.Dropped,
		Missing:   counts.Missing,
		Flaws:     Flaws(counts.Flaws),
		Stations:  []Station{},
		Truncated: l.truncated,
	}
	for _, id := range slices.Sorted(maps.Keys(l.stations)) {
		r.Stations = append(r.Stations, l.stations[id].summary())
	}
	return r
}

// Save writes the report as JSON.
func (r *Report) Save(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}

// rounded returns v to the given number of decimals, or 0 if JSON cannot hold it.
func rounded(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	if v = math.Round(v*scale) / scale; math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	return cmp.Or(v, 0) // never −0
}
