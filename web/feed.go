package web

import (
	"context"
	"iter"
	"sync"
	"time"
)

// period is the time from one frame to the next.
const period = time.Second / 30

// feed makes the frames that all viewers share. It has no goroutine or queue: the first viewer to ask in each period
// encodes the frame, so nothing is done while nobody watches, and a slow viewer just asks less often.
type feed struct {
	encode func() []byte
	epoch  time.Time // periods count from here

	mu      sync.Mutex
	frame   []byte
	expires time.Time
}

// frames yields a read-only frame each period until ctx ends.
func (f *feed) frames(ctx context.Context) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			frame, expires := f.current()
			if !yield(frame) {
				return
			}
			select {
			case <-time.After(time.Until(expires)):
			case <-ctx.Done():
				return
			}
		}
	}
}

func (f *feed) current() (frame []byte, expires time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now := time.Now(); !now.Before(f.expires) {
		f.frame = f.encode()
		f.expires = f.epoch.Add(now.Sub(f.epoch).Truncate(period) + period)
	}
	return f.frame, f.expires
}
