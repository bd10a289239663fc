package ica

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// These tests hold the statements of Erdogan's paper, on the exact kurtosis objective. The paper has outputs in
// columns, so its products appear here in the other order.

func randomMatrix(r *rand.Rand, rows, cols int) cmat.Matrix {
	m := cmat.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = complex(r.NormFloat64(), r.NormFloat64())
	}
	return m
}

func randomUnitary(r *rand.Rand, n int) cmat.Matrix { return cmat.GramSchmidt(randomMatrix(r, n, n)) }

func distance(a, b cmat.Matrix) float64 { return a.Plus(-1, b).Norm() }

func realMatrix(scale float64, rows ...[]float64) cmat.Matrix {
	m := cmat.New(len(rows), len(rows[0]))
	for i, v := range slices.Concat(rows...) {
		m.Data[i] = complex(scale*v, 0)
	}
	return m
}

func alike(p int) ExactKurtosis { return slices.Repeat([]float64{1}, p) }

// reflection is (32), 1 − 2vvᴴ, with L entries of v of one magnitude and any phase.
func reflection(p, L int) cmat.Matrix {
	v := cmat.New(p, 1)
	for i := range L {
		v.Data[i] = cmplx.Rect(1/math.Sqrt(float64(L)), float64(i*i))
	}
	return cmat.Identity(p).Plus(-2, v.MulH(v))
}

// example30 is (30).
func example30() cmat.Matrix {
	return realMatrix(1.0/3,
		[]float64{1, -1, 1, 1, 2, 1}, []float64{1, 2, 1, 1, -1, 1}, []float64{2, 1, -1, -1, 1, -1},
		[]float64{-1, 1, -1, -1, 1, 2}, []float64{-1, 1, 2, -1, 1, -1}, []float64{-1, 1, -1, 2, 1, -1}).T()
}

func mustSolve(t testing.TB, s Solver, objective Objective, start cmat.Matrix) Solution {
	t.Helper()
	solution, err := s.Solve(objective, start)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

func oneStep(t *testing.T, m Method, objective Objective, theta cmat.Matrix) cmat.Matrix {
	t.Helper()
	return mustSolve(t, Solver{Method: m, MaxIterations: 1}, objective, theta).Theta
}

func stays(t *testing.T, m Method, objective Objective, theta cmat.Matrix) bool {
	t.Helper()
	return distance(oneStep(t, m, objective, theta), theta) < 1e-9
}

func mustBeNear(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

func falls(trace []Iteration) bool {
	for i := 1; i < len(trace); i++ {
		if !(trace[i].Value >= trace[i-1].Value-1e-12) {
			return true
		}
	}
	return false
}

func TestLemma1(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= 8; n++ {
		a, u := randomMatrix(r, n, n), randomUnitary(r, n)
		if d := distance(Symmetric.Apply(a.Mul(u)), Symmetric.Apply(a).Mul(u)); d > 1e-9 {
			t.Errorf("a unitary factor does not pass through orthogonalization: off by %g", d)
		}
	}
}

func TestLemma2(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for n := 2; n <= 8; n++ {
		u, d := randomUnitary(r, n), cmat.New(n, n)
		for i := range n {
			d.Set(i, i, complex(0.1+r.Float64(), 0))
		}
		if off := distance(Symmetric.Apply(u.Mul(d).MulH(u)), cmat.Identity(n)); off > 1e-9 {
			t.Errorf("a positive definite matrix lands %g from the identity", off)
		}
		for _, spoiled := range []complex128{-0.5, 0.5 + 0.1i} {
			d.Set(0, 0, spoiled)
			if off := distance(Symmetric.Apply(u.Mul(d).MulH(u)), cmat.Identity(n)); off < 0.1 {
				t.Errorf("a matrix with the eigenvalue %v lands on the identity", spoiled)
			}
		}
	}
}

func TestLemma3(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		n := 1 + r.IntN(5)
		a := randomMatrix(r, n, n)
		best := Symmetric.Apply(a)
		other := cmat.GramSchmidt(best.Plus(math.Pow(10, 1-3*r.Float64()), randomMatrix(r, n, n)))
		if got, most := real(cmat.Dot(a.Data, other.Data)), real(cmat.Dot(a.Data, best.Data)); got >= most {
			t.Fatalf("Re tr(AᴴΘ) is %g away from the polar factor and %g on it", got, most)
		}
	}
}

func TestTheorem1(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	objective := ExactKurtosis{-2, -1, -0.68, 3}
	start := randomUnitary(r, 4)
	if c := Certify(objective, start); c.Residual < 0.05 {
		t.Errorf("a random point has a residual of %g", c.Residual)
	}
	if c := Certify(objective, mustSolve(t, Solver{}, objective, start).Theta); c.Residual > 1e-9 || c.Kind != Maximum {
		t.Errorf("at a maximum: %+v", c)
	}
}

func TestTheorem2(t *testing.T) {
	ascent := func(step float64) Method { return Method{Update: Gradient, Step: step} }
	if stays(t, ascent(1e-3), alike(4), randomUnitary(rand.New(rand.NewPCG(5, 5)), 4)) {
		t.Error("gradient ascent stays where (14) does not hold")
	}
	if c := Certify(alike(5), reflection(5, 5)); !math.IsInf(c.LargestStep, 1) || !stays(t, ascent(1e3), alike(5), reflection(5, 5)) {
		t.Errorf("with S positive definite no step should be too large: %+v", c)
	}
	for L := 6; L <= 9; L++ {
		theta := reflection(9, L)
		limit := Certify(alike(9), theta).LargestStep
		if !stays(t, ascent(0.99*limit), alike(9), theta) || stays(t, ascent(1.01*limit), alike(9), theta) {
			t.Errorf("L = %d: gradient ascent does not leave at the step %g", L, limit)
		}
	}
}

func TestTheorem3(t *testing.T) {
	for L := 1; L <= 8; L++ {
		theta := reflection(8, L)
		definite, stayed := Certify(alike(8), theta).PositiveDefinite, stays(t, Method{Update: FixedPoint}, alike(8), theta)
		if definite != stayed || definite != (L <= 5) {
			t.Errorf("L = %d: S positive definite %v, fixed point stays %v", L, definite, stayed)
		}
	}
}

func TestTheorem4(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 100 {
		objective := make(ExactKurtosis, 2+r.IntN(6))
		for m := range objective {
			objective[m] = math.Copysign(0.5+r.Float64(), r.NormFloat64())
		}
		s := mustSolve(t, Solver{Method: Method{Update: FixedPoint}}, objective, randomUnitary(r, len(objective)))
		if c := Certify(objective, s.Theta); falls(s.Trace) || !s.Converged || !c.PositiveDefinite || c.Residual > 1e-6 {
			t.Fatalf("trace %v ends at %+v", s.Trace, c)
		}
	}
}

// concave is the same objective on the constraint, but far from convex off it.
type concave struct{ Objective }

func (o concave) Evaluate(rows cmat.Matrix, first int) Evaluation {
	const by = 1.2
	e := o.Objective.Evaluate(rows, first)
	e.Gradient = e.Gradient.Plus(-by, rows)
	for k := range e.Terms {
		e.Terms[k] -= by * (cmat.Energy(rows.Row(k)) - 1)
	}
	return e
}

func TestTheorem5(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	objective, plainFell := concave{alike(4)}, false
	for range 30 {
		theta := randomUnitary(r, 4)
		gradient, last := objective.Evaluate(theta, 0).Gradient, math.Inf(1)
		for gamma := 1.2; gamma < 100; gamma *= 1.5 {
			update := gradient.Plus(gamma, theta)
			next := Symmetric.Apply(update)
			bound := 2 * real(cmat.Dot(update.Data, next.Plus(-1, theta).Data)) // (24)
			gain := objective.Evaluate(next, 0).Value() - objective.Evaluate(theta, 0).Value()
			if bound > last || gain < bound {
				t.Fatalf("γ = %g: the bound is %g after %g, and the gain %g", gamma, bound, last, gain)
			}
			last = bound
		}

		plainFell = plainFell || falls(mustSolve(t, Solver{Method: Method{Update: FixedPoint}, MaxIterations: 20}, objective, theta).Trace)
		s := mustSolve(t, Solver{}, objective, theta)
		largest := slices.MaxFunc(s.Trace, func(a, b Iteration) int { return int(math.Copysign(1, a.Shift-b.Shift)) })
		if falls(s.Trace) || Amari(s.Theta) > 1e-3 || largest.Shift > 2*1.2 {
			t.Fatalf("the shifted run: Amari index %g, trace %v", Amari(s.Theta), s.Trace)
		}
	}
	if !plainFell {
		t.Error("the plain fixed point never fell, so the shift had nothing to mend")
	}
}

func TestTheorem6(t *testing.T) {
	for p := 2; p <= 7; p++ {
		for L := 1; L <= p; L++ {
			want := Saddle
			if L <= 2 {
				want = Maximum
			} else if L == 4 && p == 4 {
				want = Minimum
			}
			if c := Certify(alike(p), reflection(p, L)); c.Kind != want || c.Residual > 1e-12 {
				t.Errorf("p = %d, L = %d: %+v, want a %s", p, L, c, want)
			}
			l := float64(L)
			mustBeNear(t, "J", []float64{alike(p).Evaluate(reflection(p, L), 0).Value()}, []float64{float64(p) - 8 + 8*(3/l-2/(l*l))})
		}
	}
}

func TestConstantMagnitudeCriticalPoints(t *testing.T) {
	// Sources 1 to 3 are spread evenly over three outputs, and 4 and 5 over two.
	theta := cmat.New(5, 5)
	for _, block := range []struct{ first, size int }{{0, 3}, {3, 2}} {
		n := float64(block.size)
		for k := range block.size * block.size {
			i, j := k/block.size, k%block.size
			theta.Set(block.first+i, block.first+j, cmplx.Rect(1/math.Sqrt(n), 2*math.Pi*float64(i*j)/n))
		}
	}
	objective := ExactKurtosis{-3, 1.5, -0.3, 4, -0.5}
	c := Certify(objective, theta)
	mustBeNear(t, "the eigenvalues 2·β²·|κ|", c.Eigenvalues, []float64{4, 2, 1, 0.5, 0.2})
	if c.Residual > 1e-12 || c.Kind == Maximum || !stays(t, Method{Update: FixedPoint}, objective, theta) {
		t.Errorf("%+v, want a point that is no maximum and yet holds the fixed point", c)
	}
}

// The paper prints (31) with a factor of 2/9 and two rows of wrong signs, and so has its limit at 3/2.
func TestExample30(t *testing.T) {
	theta := example30()
	S := realMatrix(2.0/27,
		[]float64{7, 2, -2, -2, 2, -2}, []float64{2, 7, 2, 2, -2, 2}, []float64{-2, 2, 7, -2, 2, -2},
		[]float64{-2, 2, -2, 7, 2, -2}, []float64{2, -2, 2, 2, 7, 2}, []float64{-2, 2, -2, -2, 2, 7})
	if d := distance(alike(6).Evaluate(theta, 0).Gradient.MulH(theta), S); d > 1e-12 {
		t.Errorf("(31) is off by %g", d)
	}
	c := Certify(alike(6), theta)
	mustBeNear(t, "eigenvalues", c.Eigenvalues, append(slices.Repeat([]float64{2.0 / 3}, 5), -2.0/9))
	mustBeNear(t, "largest step", []float64{c.LargestStep}, []float64{4.5})
	if !stays(t, Method{Update: Gradient, Step: 4.4}, alike(6), theta) || stays(t, Method{Update: Gradient, Step: 4.6}, alike(6), theta) {
		t.Error("gradient ascent should stay at 4.4 and leave at 4.6")
	}
	permutation := cmat.Identity(6).Pick([]int{4, 1, 0, 5, 2, 3}).T()
	if d := distance(oneStep(t, Method{Update: FixedPoint}, alike(6), theta), permutation); d > 1e-9 {
		t.Errorf("one fixed-point step ends %g from the permutation", d)
	}
}

func TestReflectionEigenvalues(t *testing.T) {
	const p, kappa = 9, 0.68
	for L := 1; L <= p; L++ {
		l := float64(L)
		want := slices.Concat([]float64{2 * kappa * (-l*l + 6*l - 4) / (l * l)},
			slices.Repeat([]float64{2 * kappa * (l*l - 6*l + 12) / (l * l)}, L-1), slices.Repeat([]float64{2 * kappa}, p-L))
		slices.Sort(want)
		slices.Reverse(want)
		mustBeNear(t, "the eigenvalues of S_v", Certify(ExactKurtosis(slices.Repeat([]float64{-kappa}, p)), reflection(p, L)).Eigenvalues, want)
	}
}

// Appendix II has the gradient of full rank at every unitary matrix, which it is not.
func TestASingularGradientStillGivesAUnitaryMatrix(t *testing.T) {
	gradientAt := func(first float64) cmat.Matrix {
		v := realMatrix(1, []float64{first, 1, 1, 1, 1, 1}).UnitRows()
		return alike(6).Evaluate(cmat.Identity(6).Plus(-2, v.H().Mul(v)), 0).Gradient
	}
	// An eigenvalue crosses zero as the first entry of v passes 1.4102.
	below, above := 1.3, math.Sqrt2
	for range 60 {
		middle := (below + above) / 2
		if values, _ := cmat.Eigen(gradientAt(middle)); values[5] > 0 {
			below = middle
		} else {
			above = middle
		}
	}
	gradient := gradientAt(below)
	if squares, _ := cmat.Eigen(gradient.MulH(gradient)); squares[5] > 1e-14 {
		t.Errorf("the gradient's squared singular values are %v", squares)
	}
	for _, o := range []Orthogonalization{Symmetric, GramSchmidt} {
		if q := o.Apply(gradient); distance(q.MulH(q), cmat.Identity(6)) > 1e-12 {
			t.Errorf("%v does not give a unitary matrix", o)
		}
	}
}

func TestSolverStepsOffSaddles(t *testing.T) {
	for L := 3; L <= 5; L++ {
		for p := L; p <= 6; p++ {
			start := reflection(p, L)
			if plain := mustSolve(t, Solver{Method: Method{Update: FixedPoint}}, alike(p), start); distance(plain.Theta, start) > 1e-9 {
				t.Errorf("p = %d, L = %d: the plain fixed point is not stuck", p, L)
			}
			s := mustSolve(t, Solver{}, alike(p), start)
			if !s.Converged || !s.Trace[1].Escaped || falls(s.Trace) || Amari(s.Theta) > 1e-6 {
				t.Errorf("p = %d, L = %d: Amari index %g after %v", p, L, Amari(s.Theta), s.Trace)
			}
		}
	}
}
