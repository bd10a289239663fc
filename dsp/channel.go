package dsp

import (
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// SetChannels fills the block's frames from a row of samples for each channel, in the block's format. The rows begin pitch
// bytes apart.
func (b *Block) SetChannels(rows []byte, pitch int) {
	b.Layout.shuffles().join.Apply(b.Data, rows, pitch)
}

// Channel copies one channel out of the block's frames into dst, in the block's format.
func (b *Block) Channel(dst []byte, channel int) {
	size := b.Layout.Format.Size()
	b.Layout.shuffles().take.Apply(dst[:b.Len()*size], b.Data[min(channel*size, len(b.Data)):], 0)
}

// Rows decodes each of the block's channels.
func (b *Block) Rows() [][]complex64 {
	raw, z := make([]byte, b.Len()*b.Layout.Format.Size()), make([][]complex64, b.Layout.Channels)
	for channel := range z {
		z[channel] = make([]complex64, b.Len())
		b.Channel(raw, channel)
		b.Layout.Format.Decode(z[channel], raw)
	}
	return z
}

// shuffles move samples between frames and rows.
type shuffles struct{ take, join *vec.Shuffle }

var knownShuffles [len(formats)][MaxChannels + 1]atomic.Pointer[shuffles]

func (l Layout) shuffles() *shuffles {
	known := &knownShuffles[l.Format][l.Channels]
	if known.Load() == nil {
		size, picks := l.Format.Size(), make([]vec.Pick, l.FrameSize())
		for i := range picks {
			picks[i] = vec.Pick{Row: i / size, Byte: i % size}
		}
		known.Store(&shuffles{take: vec.NewShuffle(len(picks), picks[:size]), join: vec.NewShuffle(size, picks)})
	}
	return known.Load()
}
