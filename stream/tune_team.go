package stream

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/channelize"
	"github.com/unmix-sdr/unmix/hw"
)

const (
	mostTuners = 4
	tunedBatch = 1 << 18 // frames of a recording for each tuner, between their meetings
)

// tuners is a filter whose Tuners take turns at a recording, a core each. Live input waits for no batch, and has one.
type tuners struct {
	all           []*channelize.Tuner
	batch, unread int            // frames
	made          [][]*dsp.Block // by each
	ready         []*dsp.Block   // in order
}

func newTuners(in hw.Info, centre, width float64) *tuners {
	t, n := &tuners{}, 1
	if !in.Live {
		n = min(runtime.GOMAXPROCS(0), mostTuners)
		t.batch = n * tunedBatch
	}
	for turn := range n {
		t.all, t.made = append(t.all, channelize.NewTuner(in.Layout, centre, width)), append(t.made, nil)
		t.all[turn].Share(turn, n)
	}
	return t
}

func (t *tuners) Write(b *dsp.Block) {
	for _, tuner := range t.all {
		tuner.Write(b.Retain())
	}
	t.unread += b.Len()
	b.Release()
}

func (t *tuners) End() {
	for _, tuner := range t.all {
		tuner.End()
	}
	t.batch = 0
}

func (t *tuners) Next() *dsp.Block {
	if len(t.all) == 1 {
		return t.all[0].Next()
	}
	if len(t.ready) == 0 && t.unread >= t.batch {
		t.work()
	}
	if len(t.ready) == 0 {
		return nil
	}
	b := t.ready[0]
	t.ready = slices.Delete(t.ready, 0, 1)
	return b
}

// work tunes all the input so far.
func (t *tuners) work() {
	var group sync.WaitGroup
	var faults [mostTuners]any
	for k, tuner := range t.all {
		group.Go(func() {
			faults[k] = faultOf(func() {
				for b := tuner.Next(); b != nil; b = tuner.Next() {
					t.made[k] = append(t.made[k], b)
				}
			})
		})
	}
	group.Wait()
	for k, blocks := range t.made {
		t.ready, t.made[k], t.unread = append(t.ready, blocks...), blocks[:0], 0
	}
	if fault := cmp.Or(faults[:]...); fault != nil {
		panic(fault)
	}
	slices.SortFunc(t.ready, func(a, b *dsp.Block) int { return cmp.Compare(a.Start, b.Start) })
}

func (t *tuners) Flaws() (sum channelize.Flaws) {
	for _, tuner := range t.all {
		sum.Clipped, sum.Invalid = sum.Clipped+tuner.Flaws().Clipped, sum.Invalid+tuner.Flaws().Invalid
	}
	return sum
}

func (t *tuners) Close() {
	for _, tuner := range t.all {
		tuner.Close()
	}
	for _, b := range t.ready {
		b.Release()
	}
	t.ready = nil
}
