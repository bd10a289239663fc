package analysis

import (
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
	Sign  int              `json:"sign"`  // +1 at a maximum of E|G|², −1 at a minimum, 0 at neither
	Phase Number           `json:"phase"` // radians

	Singular bool `json:"singular"` // so many samples lie by singularities of G that the index does not hold
}

func describe(outputs [][]complex64, mixing cmat.Matrix) []Station {
	stations, assessed := make([]Station, len(outputs)), ica.Assess(outputs)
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
		if choice.Stable {
			s.Chosen = &choice.CMN.G
		}
		for _, c := range assessed[k] {
			s.Stability = append(s.Stability, Stability{c.CMN.G, Number(c.Stability.Index), c.CMN.Sign, Number(c.CMN.Phase), c.Singular})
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
	return s.choice.For(named)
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
