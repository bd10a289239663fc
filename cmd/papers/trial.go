package main

import (
	"math"
	"math/cmplx"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	trialSamples = 1000
	worstISR     = -10 // dB: a run that rests above it has not separated
)

// tally sums up the runs of one method on one set of sources.
type tally struct {
	restless   int       // runs that were still moving at the limit of iterations
	mixed      int       // runs that came to rest without separating
	errors     []float64 // P_I of each of the others
	iterations []float64 // that each of the others took for its first unit; for the one-unit rule alone
}

// try runs a method on fresh sources, mixtures and starts. Run k has the same ones whatever the method.
func try(method ica.Method, set sourceSet, runs int) (t tally, err error) {
	models, overall := make([]ica.Model, runs), make([]cmat.Matrix, runs)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k := range runs {
		group.Go(func() (err error) {
			random := seeded(k)
			A := gaussianMatrix(random, 2)
			options := ica.BatchOptions{Solver: ica.Solver{Method: method}, Start: gaussianMatrix(random, 2)}
			if _, models[k], err = ica.Separate(rowsOf(A.Mul(set.draw(random, trialSamples))), options); err == nil {
				overall[k] = models[k].Unmixing.Mul(A)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return t, err
	}
	for k, model := range models {
		switch {
		case !model.Converged:
			t.restless++
		case ica.ISR(overall[k]) > worstISR:
			t.mixed++
		default:
			t.errors = append(t.errors, permutationError(overall[k]))
			t.iterations = append(t.iterations, float64(firstUnitIterations(model.Trace)))
		}
	}
	return t, nil
}

// firstUnitIterations counts the steps before the second unit's start, the next point that no step led to.
func firstUnitIterations(trace []ica.Iteration) int {
	return slices.IndexFunc(trace[1:], func(it ica.Iteration) bool { return it.Shift == 0 })
}

// permutationError is P_I: the mean squared difference between the magnitudes of a 2 × 2 matrix and the nearer
// permutation.
func permutationError(Q cmat.Matrix) float64 {
	magnitudes := cmat.New(2, 2)
	for i, q := range Q.Data {
		magnitudes.Data[i] = complex(cmplx.Abs(q), 0)
	}
	straight, crossed := cmat.Identity(2), cmat.Identity(2).Pick([]int{1, 0})
	return min(cmat.Energy(magnitudes.Plus(-1, straight).Data), cmat.Energy(magnitudes.Plus(-1, crossed).Data)) / 4
}

func (t tally) failures() int { return t.restless + t.mixed }

// level returns the mean P_I in dB.
func (t tally) level() float64 {
	var sum float64
	for _, e := range t.errors {
		sum += e
	}
	return 10 * math.Log10(sum/float64(len(t.errors)))
}

func (t tally) medianIterations() float64 {
	return slices.Sorted(slices.Values(t.iterations))[len(t.iterations)/2]
}

// cells gives P_I, starred if any run failed, and the counts of failures.
func (t tally) cells() []string {
	var level string
	if len(t.errors) > 0 {
		level = cell("%.1f", t.level())
	}
	if t.failures() > 0 {
		level += `\*`
	}
	return []string{level, cell("%d + %d", t.restless, t.mixed)}
}
