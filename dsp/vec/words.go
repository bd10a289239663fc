package vec

import "math"

// FastWords reports whether a WordMixer is quicker than widening and a Mixer: about twice, on x86.
func FastWords() bool { return onX86() }

const (
	wordPanel = 24 // outputs that a kernel makes
	mostWords = 64 // in a frame

	narrowTake, broadTake = 2, 4 // inputs that a kernel takes at once: in AVX2, and with AVX-512 VNNI
)

// WordMixer is a Mixer for frames of 16-bit words, of which 32768 stands for 1. It rounds each output's weights to 16 bits,
// so that it can multiply the words as they are. It never changes, so any goroutine may use it.
type WordMixer struct {
	inputs, outputs int
	taken           int // narrowTake or broadTake
	panels          []panel
}

// panel is up to wordPanel outputs.
type panel struct {
	outputs int
	weights []int16     // for each few inputs taken, each output's; both padded with zeros
	scales  [64]float32 // from each output's sum to its value, and from 32 on its bias
}

// place returns where the weight of input i in a panel's output j is.
func (m *WordMixer) place(p *panel, i, j int) int {
	return (i/m.taken*roundUp(p.outputs, 8)+j)*m.taken + i%m.taken
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// WordStep returns the step to which a WordMixer rounds the weights in a column of a matrix: the finest with which each
// fits a word, and no sum can overflow.
func WordStep(matrix Matrix, column int) float64 {
	sum, most := 0.0, 0.0
	for i := range matrix.Rows {
		size := math.Abs(float64(matrix.Row(i)[column]))
		sum, most = sum+size, max(most, size)
	}
	return max(most/math.MaxInt16, sum/(math.MaxUint16-mostWords/2))
}

// NewWordMixer returns a WordMixer for a finite matrix, with a row for each input, and a bias. It has at most 64
// inputs, and as many outputs.
func NewWordMixer(matrix Matrix, bias []float32) *WordMixer {
	if max(matrix.Rows, matrix.Cols) > mostWords {
		panic(wrongSize)
	}
	m := &WordMixer{inputs: matrix.Rows, outputs: matrix.Cols, taken: narrowTake, panels: make([]panel, roundUp(matrix.Cols, wordPanel)/wordPanel)}
	if broad && dotsWords {
		m.taken = broadTake
	}
	for k := range m.panels {
		p, first := &m.panels[k], k*wordPanel
		p.outputs = min(wordPanel, m.outputs-first)
		p.weights = make([]int16, m.place(p, roundUp(m.inputs, m.taken), 0))
		for j := range p.outputs {
			step := WordStep(matrix, first+j)
			p.scales[j], p.scales[32+j] = float32(step/32768), bias[first+j]
			for i := range m.inputs {
				p.weights[m.place(p, i, j)] = int16(math.Round(float64(matrix.Row(i)[first+j]) / max(step, math.SmallestNonzeroFloat64)))
			}
		}
		if width := roundUp(p.outputs, 8); width%16 != 0 { // in AVX-512, its last eight share a vector with the next frame's
			copy(p.scales[width:], p.scales[width-8:width])
			copy(p.scales[32+width:], p.scales[32+width-8:32+width])
		}
	}
	return m
}

// Mix fills dst with the outputs of as many frames of src. A frame's outputs do not depend on its place in the call.
func (m *WordMixer) Mix(dst []float32, src []int16) {
	frames := len(dst) / m.outputs
	if src = head(src, frames*m.inputs); !FastWords() {
		m.mixPlain(dst, src, frames)
		return
	}
	// A frame's last step may reach into the next frames, so the call's last few are mixed from a copy.
	whole := max(len(src)-(roundUp(m.inputs, m.taken)-m.inputs), 0) / m.inputs &^ (mixedFrames - 1)
	m.mixWhole(dst, src, whole)
	for ; whole < frames; whole += mixedFrames {
		var x [mixedFrames*mostWords + broadTake]int16
		var y [mixedFrames * mostWords]float32
		copy(x[:], src[whole*m.inputs:])
		m.mixWhole(y[:], x[:], mixedFrames)
		copy(dst[whole*m.outputs:frames*m.outputs], y[:])
	}
}

func (m *WordMixer) mixWhole(dst []float32, src []int16, frames int) {
	for k := 0; k < len(m.panels) && frames > 0; k++ {
		p, steps := &m.panels[k], roundUp(m.inputs, m.taken)/m.taken
		out, last, mask := dst[k*wordPanel:], (p.outputs-1)%8+1, uint16(1<<((p.outputs-1)%16+1)-1)
		switch narrow := m.taken == narrowTake; {
		case narrow && p.outputs <= 8:
			mixWords8SIMD(out, src, p.weights, p.scales[:], frames, steps, m.outputs, m.inputs, last)
		case narrow && p.outputs <= 16:
			mixWords16SIMD(out, src, p.weights, p.scales[:], frames, steps, m.outputs, m.inputs, last)
		case narrow:
			mixWords24SIMD(out, src, p.weights, p.scales[:], frames, steps, m.outputs, m.inputs, last)
		case p.outputs <= 8:
			mixWords8By512SIMD(out, src, p.weights, p.scales[:], frames, steps, m.outputs, m.inputs, mask)
		case p.outputs <= 16:
			mixWords16By512SIMD(out, src, p.weights, p.scales[:], frames, steps, m.outputs, m.inputs, mask)
		default:
			mixWords24By512SIMD(out, src, p.weights, p.scales[:], frames, steps, m.outputs, m.inputs, mask)
		}
	}
}

func (m *WordMixer) mixPlain(dst []float32, src []int16, frames int) {
	for t := range frames {
		for output := range m.outputs {
			p, j, sum := &m.panels[output/wordPanel], output%wordPanel, int32(0)
			for i, v := range src[t*m.inputs:][:m.inputs] {
				sum += int32(v) * int32(p.weights[m.place(p, i, j)])
			}
			dst[t*m.outputs+output] = float32(sum)*p.scales[j] + p.scales[32+j]
		}
	}
}

// PeakWord returns the largest magnitude in x.
func PeakWord(x []int16) (peak int) {
	if whole := len(x) &^ 63; FastWords() {
		peak, x = int(peakWordsSIMD(x[:whole])), x[whole:]
	}
	for _, v := range x {
		peak = max(peak, int(v), -int(v))
	}
	return peak
}
