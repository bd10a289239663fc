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

// leadIn remembers the latest frames of all lanes.
type leadIn struct {
	frames int64
	blocks []*dsp.Block // copies, oldest first
	pool   dsp.Pool
}

func newLeadIn(lanes, frames int) *leadIn {
	return &leadIn{frames: int64(min(frames, leadInBytes/(lanes*dsp.CF32.Size())))}
}

// add remembers a block, and forgets what is too old to lead in to it.
func (l *leadIn) add(b *dsp.Block) {
	old := 0
	for ; old < len(l.blocks) && l.blocks[old].End() <= b.Start-l.frames; old++ {
		l.blocks[old].Release()
	}
	kept := l.pool.Get(b.Layout, b.Start, b.Len())
	copy(kept.Data, b.Data)
	l.blocks = append(slices.Delete(l.blocks, 0, old), kept)
}
