package ica

import (
	"encoding/json"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
)

func drawBinary(r *rand.Rand) complex128 { return complex(float64(2*r.IntN(2)-1), 0) }

func drawQuaternary(r *rand.Rand) complex128 { return (drawBinary(r) + 1i*drawBinary(r)) / math.Sqrt2 }

// drawFlat is uniform, of unit power, along the real axis and with an asymmetry of 0.1.
func drawFlat(r *rand.Rand) complex128 {
	return complex(2*r.Float64()-1, 0.1*(2*r.Float64()-1)) * complex(math.Sqrt(3/1.01), 0)
}

func turnedBy(phase float64, s []complex128) []complex128 {
	return combined(cmplx.Rect(1, phase), s, 0, s)
}

// symmetric returns each sample with its negative, at exactly unit power.
func symmetric(s []complex128) []complex128 {
	z := standardized(append(turnedBy(math.Pi, s), s...))
	s = make([]complex128, len(z.Re))
	for i := range s {
		s[i] = z.At(i)
	}
	return s
}

// landscapeAt is E|G(e^(−j·phase)·z)|², less a constant.
func landscapeAt(G Nonlinearity, z []complex128, phase float64) float64 {
	value, _, _ := scored(CMN{G: G, Sign: 1, Phase: phase}, z)
	return value
}

func TestTheTableOfStabilityIndices(t *testing.T) {
	const onReal, onImaginary = 0, math.Pi / 2
	binary, flat := []complex128{3, -3}, drawn(200_000, drawFlat)
	for _, row := range []struct {
		source                              []complex128
		G                                   Nonlinearity
		axis, gamma, beta, index, tolerance float64
	}{
		{binary, Square, onReal, 2, 2, 1, 1e-6},
		{binary, Square, onImaginary, 2, 2, 1, 1e-6},
		{binary, Cosh, onReal, -0.432, 2.381, 0.18, 0.005},
		{binary, Cosh, onImaginary, 1.163, 0.292, 3.98, 0.005},
		{flat, Square, onReal, 0.435, 1.96, 0.22, 0.015},
		{flat, Square, onImaginary, 0.435, 1.96, 0.22, 0.015},
		{flat, Asinh, onImaginary, 1.0, 1.5, 0.7, 0.15}, // it crosses the singularities
		{flat, Asinh, onReal, 0.084, 0.228, 0.37, 0.01},
		{flat, Cosh, onImaginary, 0.76, 0.47, 1.63, 0.015},
		{flat, Cosh, onReal, -1.00, 2.76, 0.36, 0.015},
	} {
		s := StabilityOf(row.G, row.source, row.axis)
		if !(max(math.Abs(s.Gamma-row.gamma), math.Abs(cmplx.Abs(s.Beta)-row.beta), math.Abs(s.Index-row.index)) < row.tolerance) {
			t.Errorf("%v at %.2f: %+v, want γ = %g, |β| = %g and I_S = %g", row.G, row.axis, s, row.gamma, row.beta, row.index)
		}
	}
}

// smoothCases keep a source along the real axis clear of the singularities.
var smoothCases = []CMN{
	{G: Square}, {G: Cosh}, {G: Cosh, Phase: math.Pi / 2}, {G: Cosh, Phase: 0.4}, {G: Asinh}, {G: Asinh, Phase: 0.3},
	{G: Tanh}, {G: Atanh, Phase: math.Pi / 2}, {G: Acosh, Phase: math.Pi / 2}, {G: sine},
}

func TestCondition22DescribesThePhaseLandscape(t *testing.T) {
	const h = 1.0 / 32
	source := symmetric(drawn(500, drawFlat))
	for _, c := range smoothCases {
		s := StabilityOf(c.G, source, c.Phase)
		at := func(by float64) float64 { return landscapeAt(c.G, source, c.Phase+by) }
		slope, curvature := (at(h)-at(-h))/(2*h), (at(h)+at(-h)-2*at(0))/(h*h)
		if !(math.Abs(s.PhaseSlope-slope) < 0.003 && math.Abs(s.PhaseCurvature-curvature) < 0.01) {
			t.Errorf("%v at %.2f: %+v, want a slope of %g and a curvature of %g", c, c.Phase, s, slope, curvature)
		}
		if want := extremumOf(curvature, 0.01); s.AlongPhase() != want {
			t.Errorf("%v at %.2f: a %v, want a %v", c, c.Phase, s.AlongPhase(), want)
		}
	}
}

func TestConditions5And8DescribeTheLandscapeTowardsAnotherSource(t *testing.T) {
	const h = 1.0 / 16
	source, seen := symmetric(drawn(100, drawFlat)), map[Extremum]bool{}
	for _, noncircularity := range []float64{0, 0.1, 0.8} {
		var first, second []complex128 // every pairing, so that they are exactly independent
		corner := cmplx.Rect(1, math.Acos(noncircularity)/2)
		for _, v := range source {
			first, second = append(first, v, v, v, v), append(second, corner, -corner, cmplx.Conj(corner), -cmplx.Conj(corner))
		}
		for _, c := range smoothCases {
			least, most, centre := math.Inf(1), math.Inf(-1), landscapeAt(c.G, first, c.Phase)
			for phase := 0.0; phase < math.Pi; phase += math.Pi / 32 {
				moved := combined(complex(math.Sqrt(1-h*h), 0), first, cmplx.Rect(h, phase), second)
				curvature := (landscapeAt(c.G, moved, c.Phase) - centre) / (h * h)
				least, most = min(least, curvature), max(most, curvature)
			}
			s := StabilityOf(c.G, source, c.Phase)
			want := extremumOf((most+least)/2, (most-least)/2)
			seen[want] = true
			if got := s.Against(noncircularity); got != want || math.Abs(s.Gamma-(most+least)/2) > 0.01 {
				t.Errorf("%v at %.2f against %g: a %v with γ = %g, but the curvatures are %g to %g", c, c.Phase, noncircularity, got, s.Gamma, least, most)
			}
			kappa := max(most/least, least/most)
			if want == Neither {
				kappa = MaxIndex
			}
			if got := s.ConditionNumber(noncircularity); math.Abs(1/got-1/kappa) > 0.02 {
				t.Errorf("%v at %.2f against %g: κ = %g, want %g", c, c.Phase, noncircularity, got, kappa)
			}
		}
	}
	if len(seen) != 3 {
		t.Errorf("met only %v", seen)
	}
}

func TestEquation4FindsTheExtremaWithoutItsMinusSign(t *testing.T) {
	const tilt = 0.5
	source := turnedBy(tilt, symmetric(drawn(5000, drawFlat)))
	phases := ExtremaPhases(source)
	if math.Abs(phases[0]-tilt) > 0.005 {
		t.Fatalf("got %g, want %g first", phases, tilt)
	}
	for _, G := range []Nonlinearity{Asinh, Cosh, Acosh} {
		isExtremum := func(phase float64) bool {
			here := landscapeAt(G, source, phase)
			return (landscapeAt(G, source, phase+0.05)-here)*(landscapeAt(G, source, phase-0.05)-here) > 0
		}
		for _, phase := range phases {
			if !isExtremum(phase) || isExtremum(-phase) {
				t.Errorf("%v: an extremum at %g is %t, and at its negative %t", G, phase, isExtremum(phase), isExtremum(-phase))
			}
		}
	}
}

func TestMomentsIgnoreScaleAndOffset(t *testing.T) {
	binary, quaternary := []complex128{3e200, 1e200, cmplx.NaN()}, []complex64{1e-30, 1e-30i, -1e-30, -1e-30i}
	got := []float64{KurtosisOf(binary), Noncircularity(binary), KurtosisOf(quaternary), Noncircularity(quaternary)}
	for i, want := range []float64{-2, 1, -1, 0} {
		if !(math.Abs(got[i]-want) < 1e-6) {
			t.Errorf("moment %d is %g, want %g", i, got[i], want)
		}
	}
}

func TestStabilityIsAlwaysFinite(t *testing.T) {
	sources := [][]complex128{nil, {0, 0}, {5, 5, 5}, {1, -1}, {1i, -1i}, {1, 1i, -1, -1i}, {cmplx.Inf()}}
	results := []any{Choose(sources)}
	for _, source := range sources {
		results = append(results, KurtosisOf(source), Noncircularity(source), ExtremaPhases(source))
		for _, G := range append(Nonlinearities(), Nonlinearity{}) {
			s := StabilityOf(G, source, 0)
			results = append(results, s, cmplx.Abs(s.Beta), s.ConditionNumber(0), s.ConditionNumber(1))
		}
	}
	if _, err := json.Marshal(results); err != nil {
		t.Error(err)
	}
	if s := StabilityOf(Asinh, []complex64{1i, -1i}, 0); s.Singular != 1 {
		t.Errorf("BPSK on the branch points gives %+v", s)
	}
}

func TestTheChoiceIsStableForBPSKWhereTheSquareIsMarginal(t *testing.T) {
	binary := symmetric(drawn(10_000, drawBinary))
	if got := StabilityOf(Square, binary, 0).Against(1); got != Neither {
		t.Errorf("z² has a %v", got)
	}
	outputs := [][]complex128{turnedBy(0.4, binary), turnedBy(-2, binary)}
	for k, c := range Choose(outputs) {
		s := StabilityOf(c.CMN.G, outputs[k], c.CMN.Phase)
		if want := Extremum(c.CMN.Sign); !c.Stable || c.Margin < 2.9 || s.Against(1) != want || s.AlongPhase() != want {
			t.Errorf("output %d: %+v", k, c)
		}
	}
}

func TestBestCMNKeepsKurtosisWhereNothingIsStable(t *testing.T) {
	const n = 20_000
	var z dsp.Tile
	z.Resize(3, n)
	for k, draw := range []func(*rand.Rand) complex128{drawBinary, drawQuaternary, drawNoise} {
		re, im := z.IQ(k)
		for i, v := range drawn(n, draw) {
			re[i], im[i] = float32(real(v)), float32(imag(v))
		}
	}
	got := BestCMN{}.choose(z)
	first, _ := got[0].(CMN)
	second, _ := got[1].(CMN)
	if first.G != Cosh || second.G != Square || got[2] != (Kurtosis{}) {
		t.Errorf("chose %v", got)
	}
}

// Every mixture of Gaussian noises is alike, so their true γ is zero. The formula agrees only for an entire G.
func TestGammaDoesNotHoldAcrossSingularities(t *testing.T) {
	noise := drawn(100_000, drawNoise)
	for _, G := range Nonlinearities() {
		s := StabilityOf(G, noise, 0)
		t.Logf("%v: γ = %.3f, with %.3f of the samples singular", G, s.Gamma, s.Singular)
		if holds := math.Abs(s.Gamma) < 0.05; holds != G.entire || holds != (s.Singular < 0.01) {
			t.Errorf("%v: %+v", G, s)
		}
	}
}
