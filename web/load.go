package web

import (
	"runtime"
	"time"
)

// load measures the share of all the cores that the process takes.
type load struct {
	at     time.Time
	spent  time.Duration
	latest float64
}

func (l *load) share() float64 {
	if elapsed := time.Since(l.at); elapsed > time.Second/2 {
		spent := processorTime()
		if !l.at.IsZero() {
			l.latest = (spent - l.spent).Seconds() / elapsed.Seconds() / float64(runtime.GOMAXPROCS(0))
		}
		l.at, l.spent = time.Now(), spent
	}
	return l.latest
}
