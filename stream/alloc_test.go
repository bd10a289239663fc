package stream_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

// ownAllocations counts the objects allocated so far, less the learner's, which come with each fit and not each block.
func ownAllocations() (n int64) {
	runtime.GC() // brings the profile up to date
	records := make([]runtime.MemProfileRecord, 1<<13)
	count, _ := runtime.MemProfile(records, true)
	for _, r := range records[:count] {
		if !slices.ContainsFunc(r.Stack(), func(pc uintptr) bool { return strings.Contains(runtime.FuncForPC(pc).Name(), "/ica") }) {
			n += r.AllocObjects
		}
	}
	return n
}

func TestNothingIsAllocatedForEachBlock(t *testing.T) {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	allocations := func(blocks int) int64 {
		src := newSource(1, blocks)
		before := ownAllocations()
		runtime.MemProfileRate = 1
		run(t.Context(), t, newPipeline(t, src), src, new(sink), nil)
		runtime.MemProfileRate = 0
		return ownAllocations() - before
	}
	const short, extra = 500, 2000
	if n := allocations(short+extra) - allocations(short); n > extra/4 {
		t.Errorf("%d more allocations for %d more blocks", n, extra)
	}
}
