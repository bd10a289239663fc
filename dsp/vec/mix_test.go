package vec

import (
	"fmt"
	"testing"
)

func TestMixerIsMulWhereverItIsCut(t *testing.T) {
	const frames = 21
	for outputs := 1; outputs <= 26; outputs++ {
		for _, inputs := range []int{1, 2, 4, 8, 10, 16, 32, 64, 68} {
			inArena(t, amidGuards, func(a *arena) {
				x, weights, bias := a.floats(frames*inputs), a.matrix(inputs, outputs, 1), a.floats(outputs)
				want, whole, cut := a.matrix(frames, outputs, 0), a.floats(frames*outputs), a.floats(frames*outputs)
				Mul(want, Dense(x, frames, inputs), weights, bias)
				m := NewMixer(weights, bias)
				m.Mix(whole, x)
				m.Mix(cut[:3*outputs], x)
				m.Mix(cut[3*outputs:], x[3*inputs:])
				requireNear(t, fmt.Sprint(inputs, " to ", outputs), numbers(whole), numbers(want.Data), 2e-5)
				requireNear(t, fmt.Sprint(inputs, " to ", outputs, ", cut"), numbers(cut), numbers(whole), 0)
			})
		}
	}
}
