package stream

import (
	"fmt"
	"math"
	"time"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
)

const (
	liveLatency = 100 * time.Millisecond
	liveStall   = 320 * time.Millisecond // that a live source's queue rides out

	// A frame waits for the rest of its block, then for the look-ahead, then for the block in which that ends. So two
	// blocks count against a latency, and each may take one of its shares.
	shares       = 16
	leastLatency = ica.MinLookAhead * shares / (shares - 2) // frames
)

// timing is how a latency is spent.
type timing struct {
	lookAhead int // frames, at most
	queue     int // blocks between the source and the learner
}

// fitLatency shortens the source's blocks and the look-ahead until they fit in a latency, which is 0 for the default.
func fitLatency(source hw.Source, latency time.Duration) (timing, error) {
	info := source.Info()
	framesIn := func(d time.Duration) int { return int(min(info.Rate*float64(d)/float64(time.Second), math.MaxInt32)) }
	frames := framesIn(latency)
	switch {
	case latency == 0 && info.Live:
		frames = max(framesIn(liveLatency), leastLatency)
	case latency == 0:
		frames = math.MaxInt32
	case frames < leastLatency:
		least := time.Duration(math.Ceil(leastLatency*1e6/info.Rate)) * time.Microsecond
		return timing{}, fmt.Errorf("a latency of %v is too short to learn in: at this sample rate, give at least %v", latency, least)
	}

	block := frames / shares
	if divisible, ok := source.(hw.Divisible); ok {
		block = divisible.LimitBlocks(block)
	}
	t := timing{lookAhead: frames - 2*block, queue: readAhead}
	if info.Live {
		t.queue = min(max(framesIn(liveStall)/block, leastLiveReadAhead), mostLiveReadAhead)
	}
	return t, nil
}
