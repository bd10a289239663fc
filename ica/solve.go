package ica

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Solver maximizes an objective by Erdogan's two-step iteration (7): update, then orthogonalize.
//
// With the Shifted update the objective never falls, and a run that comes to rest on a saddle or a minimum steps off
// it and goes on. The other updates are the plain algorithms of the papers, and stay.
type Solver struct {
	Method                // but for its Contrast, which belongs to the objective
	MaxIterations int     // for each row, with Deflation; 0 for 500
	Tolerance     float64 // the squared angle that no row may turn by in the last iteration; 0 for 10⁻⁸

	// The streaming separator cannot afford a certificate, and does not wait for rows of noise to settle.
	hasty      bool
	leastShift float64
	weigh      func(terms []float64, row int) float64
	pair       Pair
}

// Solution is where a Solver ended, and how it got there.
type Solution struct {
	Theta     cmat.Matrix
	Trace     []Iteration // the start, and then each iteration
	Converged bool
}

func (s Solution) value() float64 { return s.Trace[len(s.Trace)-1].Value }

// Iteration is one point of a run.
type Iteration struct {
	Value   float64 // of the objective; with Deflation, over the rows so far
	Shift   float64 // the γ that led here; 1/μ for the Gradient update
	Moved   float64 // the largest squared angle that a row turned by
	Escaped bool    // the step was off a saddle or a minimum
}

// Solve runs from start, which has no more rows than columns and is orthogonalized first.
func (s Solver) Solve(objective Objective, start cmat.Matrix) (Solution, error) {
	if err := s.check(); err != nil {
		return Solution{}, err
	}
	if start.Rows < 1 || start.Rows > start.Cols || !finite(start.Norm()) {
		return Solution{}, fmt.Errorf("ica: a start of %d × %d; it is finite, with from 1 row to as many as columns", start.Rows, start.Cols)
	}
	return s.solve(objective, s.Orthogonalization.Apply(start)), nil
}

func (s Solver) check() error {
	if s.MaxIterations < 0 || s.Tolerance < 0 || !finite(s.Tolerance) {
		return fmt.Errorf("ica: %d iterations to a tolerance of %g; neither may be negative", s.MaxIterations, s.Tolerance)
	}
	return s.Method.check()
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (s Solver) solve(objective Objective, start cmat.Matrix) Solution {
	s.Update, s.MaxIterations, s.Tolerance = cmp.Or(s.Update, Shifted), cmp.Or(s.MaxIterations, 500), cmp.Or(s.Tolerance, 1e-8)
	if s.Orthogonalization == Deflation {
		return s.deflate(objective, start)
	}
	return s.climb(objective, start)
}

// solveSampled runs on white samples, again if the contrast turns out to depend on the outputs. The trace is that of
// the last run.
func (s Solver) solveSampled(x dsp.Tile, start cmat.Matrix, scratch *dsp.Tile) Solution {
	run := func(theta cmat.Matrix, contrasts ...Contrast) Solution {
		return s.solve(Sampled{x: x, contrasts: contrasts, z: scratch, pair: s.pair}, theta)
	}
	switch c := s.Contrast.(type) {
	case nil:
		return run(start, Kurtosis{})
	case BestCMN:
		theta := run(start, Kurtosis{}).Theta
		return run(theta, c.choose(mix(scratch, theta, x))...)
	case CMN:
		const mostRuns = 3
		solution, signs := Solution{Theta: start}, []Contrast(nil)
		for range mostRuns {
			found := c.signed(mix(scratch, solution.Theta, x))
			if slices.Equal(found, signs) {
				break
			}
			solution, signs = run(solution.Theta, found...), found
		}
		return solution
	}
	return run(start, s.Contrast)
}

// point is a matrix with orthonormal rows, and the objective there.
type point struct {
	theta cmat.Matrix
	Evaluation
}

func evaluate(objective Objective, theta cmat.Matrix) point {
	return point{theta, objective.Evaluate(theta, 0)}
}

func (s Solver) climb(objective Objective, start cmat.Matrix) (solution Solution) {
	at, shift := evaluate(objective, start), 0.0
	solution.Trace = []Iteration{{Value: at.Value()}}
	for len(solution.Trace) <= s.MaxIterations && !solution.Converged {
		var next point
		next, shift = s.step(objective, at, shift)
		it := Iteration{Value: next.Value(), Shift: shift, Moved: s.moved(at, next)}
		solution.Converged = it.Moved < s.Tolerance
		if solution.Converged && s.Update == Shifted && !s.hasty {
			if off, escaped := escape(objective, next); escaped {
				solution.Converged, next = false, off
				it = Iteration{Value: off.Value(), Moved: s.moved(at, off), Escaped: true}
			}
		}
		at, solution.Trace = next, append(solution.Trace, it)
	}
	solution.Theta = at.theta
	return solution
}

// moved returns the largest squared angle between a row and its successor. A change of sign is no move.
func (s Solver) moved(from, to point) (most float64) {
	for k := range from.theta.Rows {
		c := cmat.Dot(from.theta.Row(k), to.theta.Row(k))
		moved := 1 - real(c*c)
		if s.weigh != nil {
			moved *= s.weigh(to.Terms, k)
		}
		most = max(most, moved)
	}
	return most
}

// step takes one iteration, and returns the shift that it used. Up to a factor that orthogonalizing removes, every
// update is γΘ + ∇J.
func (s Solver) step(objective Objective, at point, lastShift float64) (next point, shift float64) {
	switch {
	case s.Update == FixedPoint:
		return evaluate(objective, s.Orthogonalization.Apply(at.Gradient)), 0
	case s.Update == Gradient && s.Step > 0:
		return evaluate(objective, s.Orthogonalization.Apply(at.theta.Plus(s.Step, at.Gradient))), 1 / s.Step
	case s.Update == Gradient:
		return s.search(objective, at, at.Gradient, max(lastShift/2, 1))
	}
	// Each row's shift counts from minus its curvature, the least that could make its term convex, Erdogan (25).
	direction := at.Gradient.Clone()
	for k, curvature := range at.Curvature {
		cmat.AddScaled(direction.Row(k), complex(-curvature, 0), at.theta.Row(k))
	}
	if lastShift < smallShift(direction) {
		lastShift = 0
	}
	return s.search(objective, at, direction, max(lastShift/4, s.leastShift))
}

func smallShift(direction cmat.Matrix) float64 {
	return direction.Norm() / math.Sqrt(float64(direction.Rows)) / 8
}

// search doubles the shift until the objective gains a fair part of what Erdogan (24) promises for a convex one, and so
// finds about the least that does: the fastest, by Theorem 5. If rounding hides any gain, it stays where it is.
func (s Solver) search(objective Objective, at point, direction cmat.Matrix, shift float64) (point, float64) {
	const rounding = 1e-7 // of an objective summed from float32 samples
	for range 64 {
		update := direction.Plus(shift, at.theta)
		next := point{s.Orthogonalization.Apply(update), at.Evaluation}
		if s.hasty && s.moved(at, next) < s.Tolerance { // the last move, and too small to be worth an evaluation
			return next, shift
		}
		next = evaluate(objective, next.theta)
		promised := 2 * real(cmat.Dot(update.Data, next.theta.Plus(-1, at.theta).Data))
		if gain := next.Value() - at.Value(); gain >= 0 && gain >= promised/4 {
			return next, shift
		}
		if s.moved(at, next) < max(s.Tolerance, rounding) {
			break
		}
		if s.Orthogonalization == GramSchmidt {
			// It serves the upper rows first, and climbs the whole objective only along the constraint.
			direction = tangent(at.theta, direction)
		}
		shift = max(2*shift, smallShift(direction))
	}
	return at, shift
}

// escape leaves a point that is not a maximum along its direction of greatest curvature.
func escape(objective Objective, at point) (point, bool) {
	c := curvatures(objective, at)
	if c.kind() == Maximum {
		return at, false
	}
	for angle := 1.0; angle > 0.01; angle /= 2 {
		for _, turn := range []float64{angle, -angle} {
			next := evaluate(objective, cmat.Polar(at.theta.Plus(turn, c.steepest)))
			if next.Value()-at.Value() > c.most*angle*angle/8 {
				return next, true
			}
		}
	}
	return at, false
}

// deflate finds each row in what the rows above it leave.
func (s Solver) deflate(objective Objective, start cmat.Matrix) Solution {
	whole, found := Solution{Theta: start.Clone(), Converged: true}, 0.0
	for k := range start.Rows {
		rest := cmat.Complement(whole.Theta.Slice(0, k))
		one := s.climb(oneUnit{objective, rest, k}, cmat.GramSchmidt(start.Slice(k, k+1).MulH(rest)))
		copy(whole.Theta.Row(k), one.Theta.Mul(rest).Data)
		for i := range one.Trace {
			one.Trace[i].Value += found
		}
		found = one.value()
		whole.Trace, whole.Converged = slices.Concat(whole.Trace, one.Trace), whole.Converged && one.Converged
	}
	return whole
}

// oneUnit is one row's term of an objective, within the span of an orthonormal basis.
type oneUnit struct {
	whole Objective
	basis cmat.Matrix
	row   int
}

func (o oneUnit) Evaluate(rows cmat.Matrix, _ int) Evaluation {
	e := o.whole.Evaluate(rows.Mul(o.basis), o.row)
	e.Gradient = e.Gradient.MulH(o.basis)
	return e
}

// askew returns an n × n rotation by some 20 degrees, to start from. The axes that a whitening or another contrast
// leaves can be an exact saddle of the objective (Erdogan, section V).
func askew(n int) cmat.Matrix {
	m := cmat.Identity(n)
	for i := range n {
		for j := range i {
			m.Set(j, i, 0.33+0.12i)
			m.Set(i, j, -0.33+0.12i)
		}
	}
	return cmat.GramSchmidt(m)
}
