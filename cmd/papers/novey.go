package main

import (
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/plot"

	"github.com/unmix-sdr/unmix/cmd/internal/figure"
	"github.com/unmix-sdr/unmix/ica"
)

// contrast gives G the sign ν that the set's kurtosis calls for. A source of constant modulus, the most sub-Gaussian of
// circular ones, shows which way G answers to kurtosis.
func (set sourceSet) contrast(G ica.Nonlinearity) ica.CMN {
	ring := make([]complex128, 256)
	for i := range ring {
		ring[i] = cmplx.Rect(1, 2*math.Pi*(float64(i)+0.5)/float64(len(ring)))
	}
	if excess(G, ring) > 0 {
		return ica.CMN{G: G, Sign: -set.kurtosisSign}
	}
	return ica.CMN{G: G, Sign: set.kurtosisSign}
}

// excess returns E|G(z)|² less its value for Gaussian noise.
func excess(G ica.Nonlinearity, z []complex128) float64 {
	re, im := make([]float32, len(z)), make([]float32, len(z))
	for i, v := range z {
		re[i], im[i] = float32(real(v)), float32(imag(v))
	}
	value, _ := ica.CMN{G: G, Sign: +1}.Score(re, im)
	return value
}

// oneUnit is the algorithm of Novey and Adalı.
func oneUnit(c ica.CMN) ica.Method {
	return ica.Method{Contrast: c, Update: ica.Gradient, Orthogonalization: ica.Deflation}
}

// atBestPhase analyses a source at the phase, among those of (4), that the contrast likes best.
func atBestPhase(c ica.CMN, source []complex128) (best ica.Stability, phase float64) {
	for i, theta := range ica.ExtremaPhases(source) {
		if s := ica.StabilityOf(c.G, source, theta); i == 0 || float64(c.Sign)*(s.Value-best.Value) > 0 {
			best, phase = s, theta
		}
	}
	return best, phase
}

// indexCell gives a source's I_S: in brackets if (5) denies the extremum that the contrast seeks, and with a dagger if
// the singularities of G put the analysis in doubt.
func indexCell(c ica.CMN, source, other []complex128) string {
	s, _ := atBestPhase(c, source)
	text := cell("%.2f", s.Index)
	if s.Against(ica.Noncircularity(other)) != ica.Extremum(c.Sign) {
		text = "(" + text + ")"
	}
	if s.Singular > 0.01 {
		text += "†"
	}
	return text
}

// nonlinearities is Figure 2, with the symmetric solver and the choice for each output beside it.
func (r report) nonlinearities() error {
	for _, set := range sourceSets {
		s := set.draw(seeded(0), 200_000)
		t := table{{"G", "ν", "I_S, source 1", "I_S, source 2", "One-unit P_I", "Failed", "Symmetric P_I", "Failed"}}
		add := func(row []string, methods ...ica.Method) error {
			for _, method := range methods {
				result, err := try(method, set, r.runs)
				if err != nil {
					return err
				}
				row = append(row, result.cells()...)
			}
			t = append(t, row)
			return nil
		}
		for _, G := range ica.Nonlinearities() {
			c := set.contrast(G)
			row := []string{G.String(), cell("%+d", c.Sign), indexCell(c, s.Row(0), s.Row(1)), indexCell(c, s.Row(1), s.Row(0))}
			if err := add(row, oneUnit(c), ica.Method{Contrast: c}); err != nil {
				return err
			}
		}
		row := []string{"chosen for each output", ""}
		for _, choice := range ica.Choose(rowsOf(s)) {
			if choice.Stable {
				row = append(row, cell("%.2f, %v", choice.Stability.Index, choice.CMN))
			} else {
				row = append(row, "kurtosis")
			}
		}
		if err := add(append(row, "", ""), ica.Method{Contrast: ica.BestCMN{}}); err != nil {
			return err
		}
		r.tables[set.name] = t
	}
	return nil
}

// asymmetries is Figure 3, for both sets.
func (r report) asymmetries() error {
	ratios := []float64{0.1, 0.2, 0.4, 0.6, 0.8, 1}
	t := table{{"Asymmetry"}}
	for _, ratio := range ratios {
		t[0] = append(t[0], cell("%g", ratio))
	}
	var plots []*plot.Plot
	for _, set := range sourceSets {
		var curves []figure.Series
		for _, G := range []ica.Nonlinearity{ica.Asinh, ica.Cosh} {
			curve, row := figure.Series{Name: G.String()}, []string{fmt.Sprintf("%v, %s", G, set.name)}
			for _, ratio := range ratios {
				result, err := try(oneUnit(set.contrast(G)), set.withAsymmetry(ratio), r.runs)
				if err != nil {
					return err
				}
				var median string
				if len(result.iterations) > 0 {
					curve.X, curve.Y = append(curve.X, ratio), append(curve.Y, result.medianIterations())
					median = cell("%g ", result.medianIterations())
				}
				row = append(row, median+cell("(%d)", result.failures()))
			}
			curves, t = append(curves, curve), append(t, row)
		}
		p, err := figure.Lines(figure.Labels{Title: set.name, X: "asymmetry of both sources (1 is circular)", Y: "median iterations"}, curves...)
		if err != nil {
			return err
		}
		p.Y.Min, p.Y.Max, p.Legend.Top = 0, 1.25*p.Y.Max, true
		plots = append(plots, p)
	}
	r.tables["asymmetry"] = t
	r.figures["asymmetry.png"] = figure.Grid{Rows: [][]*plot.Plot{plots}, Width: 600, Height: 230}
	return nil
}

// landscapes is Figure 4.
func (r report) landscapes() error {
	s := subGaussian.draw(seeded(0), 5*trialSamples)
	grid := figure.Grid{Width: 660, Height: 460}
	for _, f := range []struct {
		G     ica.Nonlinearity
		exact func(complex128) complex128
	}{{ica.Asinh, cmplx.Asinh}, {ica.Atanh, cmplx.Atanh}} {
		_, phase := atBestPhase(subGaussian.contrast(f.G), s.Row(0))
		solution, byTime := cmplx.Rect(1, phase), s.T()
		height := func(q1, q2 complex128) float64 {
			return excess(f.G, byTime.MulVec([]complex128{cmplx.Conj(q1), cmplx.Conj(q2)}))
		}
		labels := func(title, plane string) figure.Labels {
			return figure.Labels{Title: fmt.Sprintf(title, f.G), X: "Re " + plane, Y: "Im " + plane}
		}
		grid.Rows = append(grid.Rows, []*plot.Plot{
			figure.Landscape(labels("|%v z|", "z"), 2, func(z complex128) float64 { return min(cmplx.Abs(f.exact(z)), 2.5) }),
			figure.Landscape(labels("%v, q2 = 0", "q1"), 1.25, func(q1 complex128) float64 { return height(q1, 0) }, solution, -solution),
			figure.Landscape(labels("%v, on the constraint", "q2"), 0.7, func(q2 complex128) float64 {
				return height(solution*cmplx.Sqrt(1-q2*cmplx.Conj(q2)), q2)
			}, 0),
		})
	}
	r.figures["landscapes.png"] = grid
	return nil
}
