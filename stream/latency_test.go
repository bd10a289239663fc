package stream_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

func pacedAt(rate float64) hw.Source {
	return hw.Paced(&source{info: hw.Info{Layout: dsp.Layout{Channels: 2}, Rate: rate}})
}

func TestLookAhead(t *testing.T) {
	for _, c := range []struct {
		rate    float64
		latency time.Duration
		want    int
	}{
		{8e3, 0, 1090}, // the least latency, less two blocks of 5 ms
		{250e3, 0, 22500},
		{20e6, 0, ica.DefaultLookAhead},
		{1e6, 10 * time.Millisecond, 8750},
		{1e6, math.MaxInt64, ica.DefaultLookAhead},
	} {
		p, err := stream.New(pacedAt(c.rate), stream.Options{Latency: c.latency})
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Snapshot().LookAhead; got != c.want {
			t.Errorf("%v at %g S/s looks %d frames ahead, want %d", c.latency, c.rate, got, c.want)
		}
	}
}

func TestARefusalNamesTheLeastLatency(t *testing.T) {
	for _, rate := range []float64{8e3, 44100, 1e6, 2.4e6, 61.44e6} {
		try := func(latency time.Duration) error {
			_, err := stream.New(pacedAt(rate), stream.Options{Latency: latency})
			return err
		}
		_, named, _ := strings.Cut(fmt.Sprint(try(1)), "at least ")
		least, err := time.ParseDuration(named)
		if err != nil || try(least) != nil || try(least-time.Microsecond) == nil {
			t.Errorf("at %g S/s, %q is not the least that works", rate, named)
		}
	}
}

// In the bubble computing takes no time, so all of the delay is waiting for frames.
func TestLatencyBoundsTheDelay(t *testing.T) {
	for _, latency := range []time.Duration{12 * time.Millisecond, 100 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			src := newSource(2, 50)
			p, err := stream.New(hw.Paced(src), stream.Options{Latency: latency})
			if err != nil {
				t.Fatal(err)
			}
			began, worst := time.Now(), time.Duration(0)
			run(t.Context(), t, p, src, &sink{each: func(b *dsp.Block) error {
				worst = max(worst, time.Since(began)-time.Duration(b.Start)*time.Second/time.Duration(src.info.Rate))
				return nil
			}}, nil)
			if worst > latency || worst < latency/2 {
				t.Errorf("with a latency of %v, a frame waits up to %v", latency, worst)
			}
		})
	}
}
