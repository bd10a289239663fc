package stream

import (
	"sync"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
)

// excerptFrames is the length of an Excerpt, unless the look-ahead is shorter.
const excerptFrames = 1 << 13

// Counts is a tally of frames. When a run has ended well, In = Out + Dropped.
type Counts struct {
	In      int64     // read from the source
	Out     int64     // written to the sinks
	Dropped int64     // read from a live source or before a cancellation, but thrown away for lack of time
	Missing int64     // never delivered: the source's own gaps
	Flaws   ica.Flaws // of the input, in the frames written
	Passed  int       // channels that a Scan did not follow, being at its limit
}

// State is a Runner at one moment. Neither it nor anything it points to is ever modified.
type State struct {
	Source    hw.Info
	Lanes     int
	LookAhead int // frames
	Frozen    bool
	Counts
	Alignment *align.Status // nil unless receivers are being aligned
	Filtering *Filtering    // nil unless the source is tuned, or its noise cancelled
	Stations  []ica.Station // on at the last frame written, in order of lane; nil in a Scan
	Excerpt   *Excerpt      // nil until there is one; the same pointer until there is a newer
}

// Excerpt is a run of consecutive frames, before and after separation.
type Excerpt struct {
	Start    int64         // index of the first frame
	Antennas [][]complex64 // a row for each channel, as received: a damaged recording may hold NaN
	Lanes    [][]complex64 // a row for each lane
	Stations []ica.Station // on at the last frame, in order of lane
}

// monitor keeps the State. The stream only copies bytes for it; the watchers do the decoding.
type monitor struct {
	source hw.Source
	frozen atomic.Bool

	mu      sync.Mutex
	state   State
	wanted  bool            // a watcher has asked since the last excerpt
	excerpt func() *Excerpt // decodes the last excerpt, once

	antennas, lanes *dsp.Block // the excerpt being gathered; the writer's alone
}

func newMonitor(source hw.Source, state State) *monitor {
	return &monitor{source: source, state: state, excerpt: func() *Excerpt { return nil }}
}

// current returns the state, without an excerpt.
func (m *monitor) current() State {
	m.mu.Lock()
	state := m.state
	m.mu.Unlock()
	state.Frozen = m.frozen.Load()
	status, clipped := alignmentOf(m.source)
	state.Alignment, state.Flaws.Clipped = status, state.Flaws.Clipped+clipped
	if source, ok := m.source.(interface{ Filtering() *Filtering }); ok {
		state.Filtering = source.Filtering()
		state.Flaws.Add(ica.Flaws{Clipped: state.Filtering.Flaws.Clipped, Invalid: state.Filtering.Flaws.Invalid})
	}
	return state
}

func (m *monitor) snapshot() *State {
	m.mu.Lock()
	excerpt := m.excerpt
	m.wanted = true
	m.mu.Unlock()
	state := m.current()
	state.Excerpt = excerpt()
	return &state
}

// received counts a block from the source, and the frames that were missing before it.
func (m *monitor) received(b *dsp.Block, missing int64, dropped bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.In += int64(b.Len())
	m.state.Missing += missing
	if dropped {
		m.state.Dropped += int64(b.Len())
	}
}

// dropRest counts all that has not been written as dropped.
func (m *monitor) dropRest() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.Dropped = m.state.In - m.state.Out
}

// written counts a block that the sinks have taken, and copies from it if a watcher is waiting.
func (m *monitor) written(antennas, lanes *dsp.Block, spans []ica.Span, flaws ica.Flaws) {
	m.mu.Lock()
	m.state.Out += int64(lanes.Len())
	m.state.Flaws.Add(flaws)
	m.state.Stations = stationsAt(spans, lanes.End()-1)
	wanted := m.wanted
	m.mu.Unlock()
	if wanted {
		m.gather(antennas, lanes, spans)
	}
}

func (m *monitor) gather(antennas, lanes *dsp.Block, spans []ica.Span) {
	length := min(excerptFrames, m.state.LookAhead)
	if m.lanes == nil || m.lanes.End() != lanes.Start {
		m.antennas, m.lanes = emptyLike(antennas, length), emptyLike(lanes, length)
	}
	n := min(lanes.Len(), length-m.lanes.Len())
	m.antennas.Data = append(m.antennas.Data, antennas.Frames(0, n)...)
	m.lanes.Data = append(m.lanes.Data, lanes.Frames(0, n)...)
	if m.lanes.Len() < length {
		return
	}
	excerpt := decodeOnce(m.antennas, m.lanes, stationsAt(spans, m.lanes.End()-1))
	m.antennas, m.lanes = nil, nil
	m.publish(excerpt)
}

// scanned counts the frames of a sweep that the sinks have taken.
func (m *monitor) scanned(r reach) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.Out += r.end - r.start
	m.state.Flaws, m.state.Passed = ica.Flaws{Clipped: r.flaws.Clipped, Invalid: r.flaws.Invalid}, r.passed
}

func (m *monitor) publish(excerpt func() *Excerpt) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.excerpt, m.wanted = excerpt, false
}

// emptyLike returns an empty block that starts where b does, with room for the given number of frames.
func emptyLike(b *dsp.Block, frames int) *dsp.Block {
	return &dsp.Block{Start: b.Start, Layout: b.Layout, Data: make([]byte, 0, frames*b.Layout.FrameSize())}
}

func decodeOnce(antennas, lanes *dsp.Block, stations []ica.Station) func() *Excerpt {
	return sync.OnceValue(func() *Excerpt {
		return &Excerpt{Start: lanes.Start, Antennas: antennas.Rows(), Lanes: lanes.Rows(), Stations: stations}
	})
}

func stationsAt(spans []ica.Span, frame int64) []ica.Station {
	for _, span := range spans {
		if span.Start <= frame && frame < span.End {
			return span.Stations
		}
	}
	return nil
}
