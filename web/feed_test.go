package web

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestViewersShareThirtyFramesASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		f := &feed{encode: func() []byte { calls++; return nil }, epoch: time.Now()}
		time.Sleep(time.Minute)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second-period/2)
		defer cancel()
		var viewers sync.WaitGroup
		for range 20 {
			viewers.Go(func() {
				frames := 0
				for range f.frames(ctx) {
					frames++
				}
				if frames != 30 {
					t.Errorf("a viewer got %d frames in a second", frames)
				}
			})
			time.Sleep(time.Millisecond)
		}
		viewers.Wait()

		time.Sleep(time.Minute)
		if calls != 30 {
			t.Errorf("%d frames were made for one second of watching", calls)
		}
	})
}
