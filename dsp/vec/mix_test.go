package vec

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestMixerIsMulWhereverItIsCut(t *testing.T) { inEachWidth(t, checkMixer) }

func checkMixer(t *testing.T) {
	const frames = 21
	for outputs := 1; outputs <= 26; outputs++ {
		for _, inputs := range []int{1, 2, 4, 8, 10, 16, 32, 64, 68} {
			inArena(t, amidGuards, func(a *arena) {
				x, weights, bias := a.floats(frames*inputs), a.matrix(inputs, outputs, 1), a.floats(outputs)
				want, whole, cut := a.matrix(frames, outputs, 0), a.floats(frames*outputs), a.floats(frames*outputs)
				Mul(want, Dense(x, frames, inputs), weights, bias)
				m := NewMixer(weights, bias)
				energy := m.MixAndMeasure(whole, x, make([]byte, 100))
				requireNear(t, fmt.Sprint(inputs, " to ", outputs, ", energy"), []float64{energy}, []float64{Energy(x)}, 1e-5)
				m.Mix(cut[:3*outputs], x, nil)
				m.Mix(cut[3*outputs:], x[3*inputs:], nil)
				requireNear(t, fmt.Sprint(inputs, " to ", outputs), numbers(whole), numbers(want.Data), 2e-5)
				requireNear(t, fmt.Sprint(inputs, " to ", outputs, ", cut"), numbers(cut), numbers(whole), 0)
			})
		}
	}
}

func TestWordMixerIsMulToWithinItsStep(t *testing.T) { inEachWidth(t, checkWordMixer) }

func checkWordMixer(t *testing.T) {
	const frames = 21
	for _, outputs := range []int{1, 2, 7, 8, 10, 12, 14, 16, 18, 24, 26, 48, 64} {
		for _, inputs := range []int{1, 2, 4, 6, 10, 16, 32, 64} {
			for place := range placements {
				inArena(t, place, func(a *arena) {
					weights, bias := a.matrix(inputs, outputs, 1), a.floats(outputs)
					x := allocate(a, frames*inputs, func() int16 { return int16(a.Int()) })
					for i := range inputs { // the first output's largest sum
						x[i] = int16(math.Copysign(32767.5, float64(weights.Row(i)[0])) - 0.5)
					}
					wide, want := make([]float32, len(x)), a.matrix(frames, outputs, 0)
					WidenI16(wide, x)
					Mul(want, Dense(wide, frames, inputs), weights, bias)

					m, whole, cut, plain := NewWordMixer(weights, bias), a.floats(frames*outputs), a.floats(frames*outputs), a.floats(frames*outputs)
					m.mixPlain(plain, x, frames)
					m.Mix(whole, x)
					m.Mix(cut[:3*outputs], x)
					m.Mix(cut[3*outputs:], x[3*inputs:])
					name := fmt.Sprint(inputs, " to ", outputs)
					requireNear(t, name+", twin", numbers(whole), numbers(plain), 1e-5)
					requireNear(t, name+", cut", numbers(cut), numbers(whole), 0)
					for i, v := range whole {
						if miss := math.Abs(float64(v - want.Data[i])); miss > WordStep(weights, i%outputs)*float64(inputs)/2+1e-5 {
							t.Fatalf("%s: output %d is out by %g", name, i, miss)
						}
					}
				})
			}
		}
	}
}

func TestPeakWordIsFoundAnywhere(t *testing.T) {
	for at := range 200 {
		for _, v := range []int{math.MinInt16, -300, 101, math.MaxInt16} {
			x := slices.Repeat([]int16{100, -100}, 100)
			if x[at] = int16(v); PeakWord(x) != max(v, -v) {
				t.Fatalf("%d at %d gives %d", v, at, PeakWord(x))
			}
		}
	}
}
