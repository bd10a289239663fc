package vec

import (
	"fmt"
	"testing"
)

func (a *arena) signal(n int) Complex { return Complex{a.floats(n), a.floats(n)} }

func TestRadix4MatchesItsTwin(t *testing.T) {
	for _, groups := range []int{1, 2, 3, 4, 8, 24, 32} {
		for _, span := range []int{0, 1, 2, 4, 8, 12, 16, 40} {
			matchTwin(t, fmt.Sprint(groups, " groups of ", span), 3e-6, func(a *arena) []float64 {
				dst, src := a.signal(4*groups*span), a.signal(4*groups*span)
				Radix4(dst, src, a.matrix(6, groups, 3))
				return numbers(dst.Re, dst.Im, src.Re, src.Im)
			})
		}
	}
}

func TestRadix4RefusesWrongSizes(t *testing.T) {
	inArena(t, amidGuards, func(a *arena) {
		for _, c := range []struct{ dst, src, rows, groups int }{{64, 63, 6, 4}, {64, 64, 5, 4}, {64, 64, 6, 3}, {64, 64, 6, 0}} {
			if !panics(func() { Radix4(a.signal(c.dst), a.signal(c.src), a.matrix(c.rows, c.groups, 0)) }) {
				t.Errorf("accepted %+v", c)
			}
		}
	})
}
