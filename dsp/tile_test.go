package dsp_test

import (
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
)

// label is a sample that tells where it belongs.
func label(channel, frame int) complex64 { return complex(float32(channel), float32(1000+frame)) }

func labelledTile(channels, n int) (dsp.Tile, []complex64) {
	frames := make([]complex64, channels*n)
	for i := range frames {
		frames[i] = label(i%channels, i/channels)
	}
	var tile dsp.Tile
	tile.Resize(channels, n)
	tile.Load(frames)
	return tile, frames
}

func requireLabels(t *testing.T, tile dsp.Tile, firstChannel, channels, firstFrame, n int) {
	t.Helper()
	if tile.Channels() != channels || tile.Len() != n {
		t.Fatalf("tile is %d × %d, want %d × %d", tile.Channels(), tile.Len(), channels, n)
	}
	for c := range channels {
		re, im := tile.IQ(c)
		for i := range n {
			if got, want := complex(re[i], im[i]), label(firstChannel+c, firstFrame+i); got != want {
				t.Fatalf("channel %d of %d, sample %d of %d: %v, want %v", c, channels, i, n, got, want)
			}
		}
	}
}

func TestTileLoadsAndStoresFrames(t *testing.T) {
	for channels := 1; channels <= dsp.MaxChannels; channels++ {
		for _, n := range []int{0, 1, 7, 8, 33, 515} {
			tile, frames := labelledTile(channels, n)
			requireLabels(t, tile, 0, channels, 0, n)
			stored := make([]complex64, len(frames))
			tile.Store(stored)
			if !slices.Equal(stored, frames) {
				t.Fatalf("%d × %d: stored frames differ from those loaded", channels, n)
			}
		}
	}
}

func TestTileViews(t *testing.T) {
	tile, _ := labelledTile(5, 48)
	requireLabels(t, tile.Slice(3, 48).Select(2, 5), 2, 3, 3, 45)
	requireLabels(t, tile.Select(1, 3).Slice(10, 20).Slice(2, 5), 1, 2, 12, 3)
	requireLabels(t, tile.Slice(48, 48), 0, 5, 48, 0)
	requireLabels(t, tile.Slice(1, 48).Select(5, 5), 5, 0, 1, 47)
	requireLabels(t, dsp.Tile{}.Slice(0, 0), 0, 0, 0, 0)
	requirePanic(t, func() { tile.Slice(0, 20).Slice(0, 21) })
	requirePanic(t, func() { tile.Select(0, 2).Select(1, 3) })
}

func TestTileResizeReusesMemory(t *testing.T) {
	var tile dsp.Tile
	tile.Resize(4, 1024)
	if n := testing.AllocsPerRun(5, func() { tile.Resize(2, 100); tile.Resize(4, 1024) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}
