package ica

import (
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
)

// Scratch is the several megabytes that a Learner needs only during a call. Learners that share one take as many sets of
// it as run at once. The zero value is ready.
type Scratch struct {
	mu   sync.Mutex
	free []*tiles
}

// tiles stand in for a Learner's own, none of which keeps anything from one step to the next.
type tiles struct {
	walkers [2][10]dsp.Tile
	halves  [2]dsp.Tile
}

func (s *Scratch) lend(l *Learner) (t *tiles) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.free) - 1; last >= 0 {
		t, s.free = s.free[last], s.free[:last]
	} else {
		t = new(tiles)
	}
	t.swap(l)
	return t
}

func (s *Scratch) takeBack(l *Learner, t *tiles) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.swap(l)
	s.free = append(s.free, t)
}

func (t *tiles) swap(l *Learner) {
	for k, w := range [2]*walker{l.walker, l.scout} {
		sample, fitter := &w.run.sample, &w.run.fitter
		for i, tile := range [len(t.walkers[k])]*dsp.Tile{
			&w.reader.y, &w.reader.x, &w.run.y, &sample.x, &sample.snippets, &sample.spectrogram,
			&fitter.z, &fitter.subset, &fitter.fader.z, &fitter.fader.out,
		} {
			*tile, t.walkers[k][i] = t.walkers[k][i], *tile
		}
		l.series.halves[k].y, t.halves[k] = t.halves[k], l.series.halves[k].y
	}
}
