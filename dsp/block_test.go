package dsp_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
)

var stereo = dsp.Layout{Format: dsp.CF32, Channels: 2}

func TestBlockCountsFrames(t *testing.T) {
	b := new(dsp.Pool).Get(stereo, 100, 5)
	if b.Len() != 5 || b.End() != 105 || len(b.Samples()) != 10 {
		t.Fatalf("%d frames of %d samples end at %d", b.Len(), len(b.Samples()), b.End())
	}
	want := []complex64{1, 2i, 3, 4i}
	copy(b.Samples()[2:], want)
	if got := b.Frames(1, 3); !bytes.Equal(got, dsp.Bytes(want)) {
		t.Errorf("frames 1 and 2 are % x", got)
	}
}

func TestOnlyFloatBlocksHaveSamples(t *testing.T) {
	requirePanic(t, func() { new(dsp.Pool).Get(dsp.Layout{Format: dsp.CI16, Channels: 2}, 0, 1).Samples() })
}

func TestLastHolderRecycles(t *testing.T) {
	var recycled atomic.Int32
	b := &dsp.Block{Recycle: func(*dsp.Block) { recycled.Add(1) }}
	for round := range int32(3) {
		var holders sync.WaitGroup
		for range 8 {
			holders.Go(b.Retain().Release)
		}
		holders.Wait()
		before := recycled.Load()
		b.Release()
		if after := recycled.Load(); before != round || after != round+1 {
			t.Fatalf("round %d: recycled %d times before the last release, and %d after", round, before, after)
		}
	}
}

func TestPoolReusesTheLastBlockReturned(t *testing.T) {
	var pool dsp.Pool
	first, second := pool.Get(stereo, 0, 4), pool.Get(stereo, 4, 4)
	first.Release()
	second.Release()
	layout := dsp.Layout{Format: dsp.CU8, Channels: 3}
	if b := pool.Get(layout, 8, 101); b != second || b.Layout != layout || b.Start != 8 || b.Len() != 101 {
		t.Errorf("got %d frames of %v from %d; reused the last: %t", b.Len(), b.Layout, b.Start, b == second)
	}
	if n := testing.AllocsPerRun(10, func() { pool.Get(stereo, 0, 4).Release() }); n != 0 {
		t.Errorf("%g allocations a block", n)
	}
}

func TestPoolLendsABlockToOneHolder(t *testing.T) {
	var pool dsp.Pool
	var users sync.WaitGroup
	for user := range int64(4) {
		users.Go(func() {
			for range 1000 {
				b := pool.Get(stereo, user, 1)
				if b.Start != user {
					t.Error("two users hold one block")
				}
				b.Release()
			}
		})
	}
	users.Wait()
}

func TestChannelsInterleave(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, f := range allFormats {
		for channels := 1; channels <= dsp.MaxChannels; channels++ {
			for _, frames := range []int{0, 1, 7, 333} {
				b, size := new(dsp.Pool).Get(dsp.Layout{Format: f, Channels: channels}, 0, frames), f.Size()
				rows := make([]byte, len(b.Data))
				_, _ = random.Read(rows)
				b.SetChannels(rows, frames*size)
				for c := range channels {
					var interleaved []byte
					for i := range frames {
						interleaved = append(interleaved, b.Frames(i, i+1)[c*size:][:size]...)
					}
					want, got := rows[c*frames*size:][:frames*size], make([]byte, frames*size)
					if b.Channel(got, c); !bytes.Equal(interleaved, want) || !bytes.Equal(got, want) {
						t.Fatalf("%s channel %d of %d: set % x, the frames hold % x, got % x", f, c, channels, want, interleaved, got)
					}
				}
			}
		}
	}
}

func BenchmarkChannels(b *testing.B) {
	const frames = 4096
	for _, layout := range []dsp.Layout{{Format: dsp.CU8, Channels: 2}, {Format: dsp.CU8, Channels: 5}, {Format: dsp.CF32, Channels: 2}, {Format: dsp.CF32, Channels: 5}, {Format: dsp.CF32, Channels: 16}} {
		block, rows := new(dsp.Pool).Get(layout, 0, frames), make([]byte, frames*layout.FrameSize())
		b.Run(fmt.Sprint("take/", layout), func(b *testing.B) {
			for b.SetBytes(int64(frames * layout.Format.Size())); b.Loop(); {
				block.Channel(rows, 1)
			}
		})
		b.Run(fmt.Sprint("join/", layout), func(b *testing.B) {
			for b.SetBytes(int64(len(rows))); b.Loop(); {
				block.SetChannels(rows, frames*layout.Format.Size())
			}
		})
	}
}
func requirePanic(t *testing.T, f func()) {
	t.Helper()
	defer func() {
		if recover() == nil {
			t.Error("did not panic")
		}
	}()
	f()
}
