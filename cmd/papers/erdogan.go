package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/unmix-sdr/unmix/cmd/internal/figure"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// equalSources is the objective (28) for p sources with |κ| = 1.
func equalSources(p int) ica.ExactKurtosis { return slices.Repeat(ica.ExactKurtosis{1}, p) }

// reflection is (32), for a v whose first L of p entries are equal and the rest zero.
func reflection(p, L int) cmat.Matrix {
	v := cmat.New(1, p)
	for i := range L {
		v.Set(0, i, 1)
	}
	return cmat.Identity(p).Plus(-2/float64(L), v.H().Mul(v))
}

// eigenvalues lists those of S, least first, with their multiplicities.
func eigenvalues(c ica.Certificate) string {
	var all, distinct []string
	for _, v := range slices.Backward(c.Eigenvalues) {
		all = append(all, cell("%.3f", v))
	}
	for len(all) > 0 {
		count := 1
		for count < len(all) && all[count] == all[0] {
			count++
		}
		distinct, all = append(distinct, strings.TrimSuffix(cell("%s ×%d", all[0], count), " ×1")), all[count:]
	}
	return strings.Join(distinct, ", ")
}

// outcome says where a solver goes from a start.
func outcome(solver ica.Solver, start cmat.Matrix) (string, error) {
	solution, err := solver.Solve(equalSources(start.Rows), start)
	if err != nil {
		return "", err
	}
	if solution.Theta.Plus(-1, start).Norm() < 1e-6 {
		return "stays", nil
	}
	return cell("reaches J = %.3f", solution.Trace[len(solution.Trace)-1].Value), nil
}

// example30 examines the matrix (30), and takes one step from it on each side of the limit of Theorem 2.
func (r report) example30() error {
	psi := cmat.FromRows(
		[]complex128{1, -1, 1, 1, 2, 1},
		[]complex128{1, 2, 1, 1, -1, 1},
		[]complex128{2, 1, -1, -1, 1, -1},
		[]complex128{-1, 1, -1, -1, 1, 2},
		[]complex128{-1, 1, 2, -1, 1, -1},
		[]complex128{-1, 1, -1, 2, 1, -1},
	).Times(1.0 / 3)
	c := ica.Certify(equalSources(6), psi)
	t := table{
		{"At the matrix (30)", "Printed", "Computed"},
		{"Eigenvalues of S", "the least is −2/3", eigenvalues(c)},
		{"Largest step μ that stays", "3/2", cell("%.3f", c.LargestStep)},
	}
	for _, step := range []struct {
		name, printed string
		method        ica.Method
	}{
		{"One gradient step, μ = 4.4", "past the limit", ica.Method{Update: ica.Gradient, Step: 4.4}},
		{"One gradient step, μ = 4.6", "past the limit", ica.Method{Update: ica.Gradient, Step: 4.6}},
		{"One fixed-point step", "a permutation, so J = 6", ica.Method{Update: ica.FixedPoint}},
	} {
		result, err := outcome(ica.Solver{Method: step.method, MaxIterations: 1}, psi)
		if err != nil {
			return err
		}
		t = append(t, []string{step.name, step.printed, result})
	}
	r.tables["example 30"] = t
	return nil
}

// reflections examines the critical points (32).
func (r report) reflections() error {
	t := table{{"p", "L", "J", "Eigenvalues of S_v", "Kind", "Fixed point", "Shifted"}}
	for _, size := range [][2]int{{3, 1}, {3, 2}, {3, 3}, {4, 3}, {4, 4}, {5, 4}, {5, 5}, {6, 6}} {
		p, L := size[0], size[1]
		objective, start := equalSources(p), reflection(p, L)
		c := ica.Certify(objective, start)
		row := []string{cell("%d", p), cell("%d", L), cell("%.3f", objective.Evaluate(start, 0).Value()), eigenvalues(c), string(c.Kind)}
		for _, update := range []ica.Update{ica.FixedPoint, ica.Shifted} {
			result, err := outcome(ica.Solver{Method: ica.Method{Update: update}}, start)
			if err != nil {
				return err
			}
			row = append(row, result)
		}
		t = append(t, row)
	}
	r.tables["reflections"] = t
	return nil
}

const drawnIterations = 20

// ascents draws the objective by iteration for each update: exact from a reflection, and estimated from samples.
func (r report) ascents() error {
	random, sources := seeded(0), cmat.New(4, trialSamples)
	for i := range sources.Data {
		sources.Data[i] = complex(math.Copysign(1, uniform(random)), math.Copysign(1, uniform(random)))
	}
	antennas := rowsOf(gaussianMatrix(random, 4).Mul(sources))
	var exact, sampled []figure.Series
	for _, method := range []ica.Method{{Update: ica.Shifted}, {Update: ica.Gradient, Step: 0.5}, {Update: ica.FixedPoint}} {
		method.Contrast = ica.CMN{G: ica.Asinh, Sign: +1} // for the samples alone
		solver := ica.Solver{Method: method, MaxIterations: drawnIterations}
		solution, err := solver.Solve(equalSources(5), reflection(5, 5))
		if err != nil {
			return err
		}
		_, model, err := ica.Separate(antennas, ica.BatchOptions{Solver: solver, Stations: 4})
		if err != nil {
			return err
		}
		exact, sampled = append(exact, ascent(method, solution.Trace)), append(sampled, ascent(method, model.Trace))
	}
	left, err := figure.Lines(figure.Labels{Title: "Exact kurtosis, from the saddle p = L = 5", X: "iteration", Y: "J"}, exact...)
	if err != nil {
		return err
	}
	right, err := figure.Lines(figure.Labels{Title: "asinh, on samples of four QPSK sources", X: "iteration", Y: "J"}, sampled...)
	if err != nil {
		return err
	}
	left.Legend.YOffs, right.Legend = 45, plot.NewLegend() // one legend serves both, clear of the curves
	r.figures["ascents.png"] = figure.Grid{Rows: [][]*plot.Plot{{left, right}}, Width: 600, Height: 230}
	return nil
}

// ascent is a run's objective, held level once the run has come to rest.
func ascent(method ica.Method, trace []ica.Iteration) figure.Series {
	curve := figure.Series{Name: method.Update.String()}
	if method.Step > 0 {
		curve.Name += fmt.Sprintf(", μ = %g", method.Step)
	}
	for i := range drawnIterations + 1 {
		curve.Y = append(curve.Y, trace[min(i, len(trace)-1)].Value)
	}
	return curve
}
