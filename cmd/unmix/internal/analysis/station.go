package analysis

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Station is the statistics of one output.
type Station struct {
	Level          Number            `json:"level_dbfs"` // on the antenna that hears it best
	Kurtosis       Number            `json:"kurtosis"`
	Noncircularity Number            `json:"noncircularity"`
	Stability      []Stability       `json:"stability"` // under each nonlinearity
	Chosen         *ica.Nonlinearity `json:"chosen"`    // nil if none is stable

	choice  ica.Choice
	excerpt []complex64 // at zero mean; the same instants for every station
}

// Stability is how one nonlinearity holds a station.
type Stability struct {
	G     ica.Nonlinearity `json:"nonlinearity"`
	Index Number           `json:"index"`
	Sign  int              `json:"sign"`  // +1 at a maximum of E|G|², −1 at a minimum, 0 if no phase gives either
	Phase Number           `json:"phase"` // radians

	Singular bool `json:"singular"` // so many samples lie by singularities of G that the index does not hold
}

func newStability(G ica.Nonlinearity, s ica.Stability, phase float64) Stability {
	return Stability{G, Number(s.Index), int(s.Against(0)), Number(phase), s.Singular > 0.01}
}

func describe(outputs [][]complex64, mixing cmat.Matrix) []Station {
	stations := make([]Station, len(outputs))
	for k, choice := range ica.Choose(outputs) {
		s := Station{
			Kurtosis: Number(ica.KurtosisOf(outputs[k])), Noncircularity: Number(ica.Noncircularity(outputs[k])),
			choice: choice, excerpt: excerpt(outputs[k]),
		}
		var power float64
		for antenna := range mixing.Rows {
			power = max(power, cmat.Power(mixing.At(antenna, k)))
		}
		s.Level = decibels(power)
		for _, G := range ica.Nonlinearities() {
			if choice.Stable && G == choice.CMN.G {
				s.Chosen = &G
				s.Stability = append(s.Stability, newStability(G, choice.Stability, choice.CMN.Phase))
			} else {
				s.Stability = append(s.Stability, suited(G, s.excerpt))
			}
		}
		stations[k] = s
	}
	return stations
}

// excerpt returns enough samples for a survey, less their mean, from instants that no symbol rate can follow.
func excerpt(output []complex64) []complex64 {
	const enough = 8192
	var sum complex128
	for _, z := range output {
		sum += complex128(z)
	}
	mean := complex64(sum / complex(float64(len(output)), 0))
	picked := make([]complex64, min(enough, len(output)))
	for i, instant := range rand.New(rand.NewPCG(1, 1)).Perm(len(output))[:len(picked)] {
		picked[i] = output[instant] - mean
	}
	return picked
}

// suited tries the phases at which E|G|² is greatest and least. One suits G if the station is the same kind of
// extremum towards other stations as along its own phase; of two, the one with the higher index.
func suited(G ica.Nonlinearity, samples []complex64) (best Stability) {
	const steps = 36 // in half a turn
	levels := make([]float64, steps)
	for i := range levels {
		levels[i] = score(ica.CMN{G: G, Sign: 1, Phase: math.Pi * float64(i) / steps}, samples, 1, samples, 0)
	}
	best.G = G
	for i, step := range []int{floats.MaxIdx(levels), floats.MinIdx(levels)} {
		phase := math.Pi * float64(step) / steps
		s := newStability(G, ica.StabilityOf(G, samples, phase), phase)
		if alongPhase := []int{+1, -1}[i]; s.Sign != alongPhase {
			s.Sign = 0
		}
		if (s.Sign != 0) == (best.Sign != 0) && s.Index >= best.Index || s.Sign != 0 && best.Sign == 0 {
			best = s
		}
	}
	return best
}

// score returns the contrast of a·x + b·y.
func score(contrast ica.Contrast, x []complex64, a complex128, y []complex64, b complex128) float64 {
	re, im := make([]float32, len(x)), make([]float32, len(x))
	for i := range x {
		z := complex64(a)*x[i] + complex64(b)*y[i]
		re[i], im[i] = real(z), imag(z)
	}
	value, _ := contrast.Score(re, im)
	return value
}

// contrast returns what the named contrast, or for nil the other one, comes to for this station.
func (s Station) contrast(named, other ica.Contrast) ica.Contrast {
	if named == nil {
		named = other
	}
	switch _, chooses := named.(ica.BestCMN); {
	case !chooses:
		return named
	case s.choice.Stable:
		return s.choice.CMN
	}
	return ica.Kurtosis{}
}

// rival returns the most noncircular of the other stations, which is the hardest to stay clear of.
func rival(stations []Station, k int) int {
	noncircularities := slices.Repeat([]float64{-1}, len(stations))
	for i, s := range stations {
		if i != k {
			noncircularities[i] = float64(s.Noncircularity)
		}
	}
	return floats.MaxIdx(noncircularities)
}
