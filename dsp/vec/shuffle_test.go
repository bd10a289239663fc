package vec

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestShufflesMatchTheirTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		stride, rows, items := 1+random.IntN(40), 1+random.IntN(3), random.IntN(400)
		picks := make([]Pick, 1+random.IntN(48))
		for i := range picks {
			picks[i] = Pick{Row: random.IntN(rows), Byte: random.IntN(stride+1) - 1}
		}
		pitch := items*stride + random.IntN(5)
		matchTwin(t, fmt.Sprint(stride, picks, items), 0, func(a *arena) []float64 {
			dst := integers[uint8](a, items*len(picks))
			NewShuffle(stride, picks).Apply(dst, integers[uint8](a, (rows-1)*pitch+items*stride), pitch)
			return numbers(dst)
		})
	}
}

func TestAShuffleReversesNumbersInPlace(t *testing.T) {
	data := make([]byte, 252)
	for i := range data {
		data[i] = byte(i)
	}
	NewShuffle(4, []Pick{{0, 3}, {0, 2}, {0, 1}, {0, 0}}).Apply(data, data, 0)
	for i, v := range data {
		if int(v) != i^3 {
			t.Fatalf("byte %d is %d", i, v)
		}
	}
}
