package hwtest

import (
	"bytes"
	"context"
	"log"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/hw"
)

// Driver is the Open function of a package of radios.
type Driver func(context.Context, []string, hw.Settings) ([]hw.Source, error)

// Open opens radios for the length of the test.
func (open Driver) Open(tb testing.TB, s hw.Settings, selectors ...string) []hw.Source {
	tb.Helper()
	sources, err := open(tb.Context(), selectors, s)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := hw.CloseAll(sources); err != nil {
			tb.Error(err)
		}
	})
	return sources
}

// Refuses fails the test unless opening gives a one-line error that holds the given words.
func (open Driver) Refuses(tb testing.TB, words string, s hw.Settings, selectors ...string) {
	tb.Helper()
	sources, err := open(tb.Context(), selectors, s)
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		tb.Errorf("opening %q gives %v, want %q", selectors, err, words)
	}
	_ = hw.CloseAll(sources) // there are none unless the test has failed
}

// Pattern returns samples in which any slip shows.
func Pattern(seed byte) []byte {
	data := make([]byte, 4*50021)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it cannot fail
	return data
}

// Follow reads until the given frame or an error, and fails the test unless each channel holds its radio's samples at
// the index that the block states. It returns the frame reached, and how many before it were in gaps.
func Follow(tb testing.TB, source hw.Source, until int64, radios ...Radio) (end, lost int64, err error) {
	tb.Helper()
	for end < until {
		b, err := source.Read(tb.Context())
		if err != nil {
			return end, lost, err
		}
		size := b.Layout.Format.Size()
		got := make([]byte, b.Len()*size)
		for channel, r := range radios {
			b.Channel(got, channel)
			from := (int(b.Start) + r.Offset) * size % len(r.Samples)
			if !bytes.HasPrefix(bytes.Repeat(r.Samples, 2+len(got)/len(r.Samples))[from:], got) {
				tb.Fatalf("channel %d has the wrong samples from frame %d", channel, b.Start)
			}
		}
		lost, end = lost+b.Start-end, b.End()
		b.Release()
	}
	return end, lost, nil
}

// Warnings collects what is logged during the test. Read it only while nothing can log.
func Warnings(tb testing.TB) *strings.Builder {
	var text strings.Builder
	log.SetOutput(&text)
	tb.Cleanup(func() { log.SetOutput(os.Stderr) })
	return &text
}
