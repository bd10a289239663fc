package report

import (
	"fmt"
	"math"
	"strconv"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// These bound the memory of snapshots, at 20 MB.
const (
	maxSnapshots = 64 // being gathered; further stations wait their turn
	maxUnread    = 16 // gathered, and waiting for the analyzer
)

// Signal is how a station is modulated.
type Signal struct {
	Modulation symbol.Modulation `json:"modulation"`
	Offset     *float64          `json:"offset_hz,omitempty"` // from the input's centre
	Occupied   float64           `json:"occupied_hz,omitempty"`
	SymbolRate float64           `json:"symbol_rate,omitempty"`
	Locked     bool              `json:"locked"`
	EVM        *float64          `json:"evm_db,omitempty"`
}

// signalOf describes a reading of a channel, in a band with the given centre.
func signalOf(r symbol.Reading, channel *stream.Channel, centre float64) Signal {
	s := Signal{
		Modulation: r.Modulation, Locked: r.Locked,
		Occupied: rounded(r.Bandwidth*channel.Rate, 1), SymbolRate: rounded(r.Rate*channel.Rate, 2),
	}
	if r.Bandwidth > 0 {
		s.Offset = new(rounded(channel.Frequency-centre+r.Offset*channel.Rate, 1))
	}
	if r.EVM > 0 {
		s.EVM = new(rounded(20*math.Log10(r.EVM), 2))
	}
	return s
}

// cells returns the modulation, symbol rate and EVM for the table.
func (s Signal) cells() []string {
	cells := []string{string(s.Modulation), "-", "-"}
	if s.SymbolRate > 0 {
		prefix := max(0, min(2, int(math.Log10(s.SymbolRate))/3))
		cells[1] = strconv.FormatFloat(s.SymbolRate/math.Pow10(3*prefix), 'g', 4, 64) + []string{" Bd", " kBd", " MBd"}[prefix]
	}
	if s.EVM != nil {
		cells[2] = fmt.Sprintf("%.1f dB", *s.EVM)
	}
	return cells
}

// A snapshot is consecutive samples of a station.
type snapshot struct {
	block     *dsp.Block
	samples   []complex64 // in the block
	channel   *stream.Channel
	end       int64 // in the channel's frames
	separated bool  // when it began
}

// worth ranks snapshots: any of a separated station that is long enough to read, then the longer.
func worth(samples int, separated bool) int {
	if separated {
		return samples * 2 * symbol.Ample / symbol.Least
	}
	return samples
}

// listen adds to a station's snapshot. A steady station is read once. One that began mixed, or with a short burst, is
// read again when a snapshot is worth twice as much, so a few times at most.
func (l *Log) listen(v *stream.Voice) {
	h, separated := l.stations[v.ID], v.Verdict == ica.Separated
	if h == nil {
		return
	}
	if s := l.snapshots[h]; s != nil && (s.channel != v.Channel || s.end != v.Start || separated && !s.separated) {
		l.read(h)
	}
	s := l.snapshots[h]
	if s == nil {
		if worth(symbol.Ample, separated) < 2*h.worth || !l.makeRoom(v.Start*int64(v.Channel.Decimation)) {
			return
		}
		s = &snapshot{block: l.pool.Get(dsp.Layout{Channels: 1}, 0, symbol.Ample), channel: v.Channel, separated: separated}
		s.samples = s.block.Samples()[:0]
		l.snapshots[h] = s
	}
	wanted := *v
	wanted.End = min(v.End, v.Start+int64(symbol.Ample-len(s.samples)))
	s.samples, s.end = wanted.Append(s.samples), v.End
	if len(s.samples) >= symbol.Ample {
		l.read(h)
	}
}

// makeRoom reads the snapshots of stations that left before a frame of the input, and reports whether another fits.
func (l *Log) makeRoom(now int64) bool {
	for h, s := range l.snapshots {
		if (s.end+1)*int64(s.channel.Decimation) < now {
			l.read(h)
		}
	}
	return len(l.snapshots) < maxSnapshots
}

// read ends a station's snapshot. Analysing it takes a millisecond, for which the sinks do not wait.
func (l *Log) read(h *history) {
	s := l.snapshots[h]
	delete(l.snapshots, h)
	w := worth(len(s.samples), s.separated)
	if len(s.samples) < symbol.Least || w < 2*h.worth {
		s.block.Release()
		return
	}
	l.unread <- struct{}{}
	h.worth, h.signal = w, sync.OnceValue(func() Signal {
		l.analyzing.Lock()
		defer func() { s.block.Release(); <-l.unread; l.analyzing.Unlock() }()
		return signalOf(l.analyzer.Read(s.samples), s.channel, l.source.Frequency)
	})
	go h.signal()
}
