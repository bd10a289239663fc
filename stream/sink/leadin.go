package sink

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
)

// The most of the past that is kept for lanes that have yet to carry a station.
const (
	leadInFrames = 1 << 19
	leadInBytes  = 32 << 20 // over all lanes
	narrowLeadIn = 1 << 15  // frames, for each of the many channels of a scan
)

// leadIn remembers the latest frames of one of several lanes.
type leadIn struct {
	frames int64
	blocks []*dsp.Block // copies, oldest first
	pool   dsp.Pool
}

func newLeadIn(lanes, frames int) *leadIn {
	return &leadIn{frames: int64(min(frames, leadInBytes/(lanes*dsp.CF32.Size())))}
}

// add remembers a lane of a block, and forgets what is too old to lead in to it.
func (l *leadIn) add(b *dsp.Block, lane int) {
	old := 0
	for ; old < len(l.blocks) && l.blocks[old].End() <= b.Start-l.frames; old++ {
		l.blocks[old].Release()
	}
	kept := l.pool.Get(dsp.Layout{Format: dsp.CF32, Channels: 1}, b.Start, b.Len())
	b.Channel(kept.Data, lane)
	l.blocks = append(slices.Delete(l.blocks, 0, old), kept)
}
