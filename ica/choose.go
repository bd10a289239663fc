package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// BestCMN separates by kurtosis first, and then gives each output the CMN that [Choose] finds for it. An output for
// which none is stable stays with kurtosis.
type BestCMN struct{ Kurtosis }

func (BestCMN) String() string { return "cmn" }

func (BestCMN) choose(z dsp.Tile) []Contrast {
	outputs := make([][]complex64, z.Channels())
	for k := range outputs {
		outputs[k] = make([]complex64, z.Len())
		z.Select(k, k+1).Store(outputs[k])
	}
	contrasts := make([]Contrast, len(outputs))
	for k, choice := range Choose(outputs) {
		contrasts[k] = Kurtosis{}
		if choice.Stable {
			contrasts[k] = choice.CMN
		}
	}
	return contrasts
}

// Choice is a contrast for one output, with the grounds for it.
type Choice struct {
	CMN       CMN
	Stability Stability
	Margin    float64 // I_S less the greatest noncircularity among the other outputs
	Stable    bool    // the output is an extremum in every direction, clear of the singularities of G
	Singular  bool    // so many samples lie by singularities of G that the index does not hold
}

// Choose returns, for each separated output, the nonlinearity, phase and sign with the best margin of stability.
func Choose[T Complex](outputs [][]T) []Choice {
	choices := make([]Choice, len(outputs))
	for k, candidates := range Assess(outputs) {
		choices[k] = bestOf(candidates)
	}
	return choices
}

// bestOf prefers a stable choice, then the wider margin, and among ample margins the first.
func bestOf(candidates []Choice) Choice {
	const ample = 5 // leaves κ under 1.5
	best := candidates[0]
	for _, c := range candidates {
		if c.Stable && !best.Stable || c.Stable == best.Stable && c.Margin > best.Margin && (best.Margin < ample || !best.Stable) {
			best = c
		}
	}
	return best
}

// Assess returns, for each separated output and each of the [Nonlinearities], the phase and sign that suit it best.
func Assess[T Complex](outputs [][]T) [][]Choice {
	sources, noncircularities := make([]vec.Complex, len(outputs)), make([]float64, len(outputs))
	for k, output := range outputs {
		sources[k] = standardized(thinned(output))
		noncircularities[k] = noncircularityOf(sources[k])
	}
	choices := make([][]Choice, len(outputs))
	for k, s := range sources {
		var others float64
		for i, noncircularity := range noncircularities {
			if i != k {
				others = max(others, noncircularity)
			}
		}
		twofold, fourfold := symmetryAxes(s)
		for _, G := range Nonlinearities() {
			var phases []Choice
			for _, phase := range []float64{twofold, twofold + math.Pi/2, fourfold, fourfold + math.Pi/4} {
				phases = append(phases, assess(G, s, phase, others))
			}
			choices[k] = append(choices[k], bestOf(phases))
		}
	}
	return choices
}

// thinned returns enough samples to tell indices apart, at steps of the golden ratio, which no symbol rate can follow.
func thinned[T any](samples []T) []T {
	const enough = 8192
	if len(samples) <= enough {
		return samples
	}
	picked := make([]T, enough)
	for i := range picked {
		_, place := math.Modf(float64(i) * math.Phi)
		picked[i] = samples[int(place*float64(len(samples)))]
	}
	return picked
}

func assess(G Nonlinearity, source vec.Complex, phase, noncircularity float64) Choice {
	const (
		singular = 0.01 // the share of samples that may lie on singularities
		level    = 0.1  // slopes and curvatures along the phase count as none below this much of γ
		errors   = 5    // standard errors, of about 1/√n, by which the lesser curvature must clear zero
	)
	s := G.stability(source, phase)
	nu, margin, slack := float64(s.Against(0)), s.Index-noncircularity, level*math.Abs(s.Gamma)
	lesser := math.Abs(s.Gamma) * margin / s.Index
	kurtosis, _, _ := cumulant(source.Re, source.Im)
	swamped := G == Cosh && kurtosis > 0 // it grows so fast that a heavy tail's few largest samples would decide
	return Choice{
		CMN: CMN{G: G, Sign: int(nu), Phase: phase}, Stability: s, Margin: margin, Singular: s.Singular > singular,
		Stable: lesser > errors/math.Sqrt(float64(len(source.Re))) && s.Singular <= singular && !swamped &&
			math.Abs(s.PhaseSlope) <= slack && nu*s.PhaseCurvature <= slack,
	}
}
