package cmat

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

const tolerance = 1e-9

func random(r *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols)
	for i := range m.Data {
		m.Data[i] = complex(r.NormFloat64(), r.NormFloat64())
	}
	return m
}

func diagonal(values []float64) Matrix {
	m := New(len(values), len(values))
	for i, v := range values {
		m.Set(i, i, complex(v, 0))
	}
	return m
}

func mustEqual(t *testing.T, what string, got, want Matrix) {
	t.Helper()
	if d := got.Plus(-1, want).Norm(); !(d <= tolerance*(1+want.Norm())) {
		t.Fatalf("%s (%d × %d) is off by %g", what, got.Rows, got.Cols, d)
	}
}

func TestEigenRecoversRepeatedValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= 32; n++ {
		want := make([]float64, n)
		for i := range want {
			want[i] = float64(r.IntN(4) - 1)
		}
		slices.Sort(want)
		slices.Reverse(want)
		a := GramSchmidt(random(r, n, n)).Sandwich(diagonal(want))

		values, v := Eigen(a)
		mustEqual(t, "values", diagonal(values), diagonal(want))
		mustEqual(t, "v·vᴴ", v.MulH(v), Identity(n))
		mustEqual(t, "v·a·vᴴ", v.Sandwich(a), diagonal(want))
	}
}

func TestEigenAgreesWithGonumAtAnyScale(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for n := 1; n <= 32; n++ {
		root, form := random(r, n, n), mat.NewSymDense(2*n, nil)
		a := root.MulH(root).Plus(-float64(n), Identity(n))
		for k, v := range a.Data {
			form.SetSym(k/n, k%n, real(v))
			form.SetSym(n+k/n, n+k%n, real(v))
			form.SetSym(n+k/n, k%n, imag(v))
		}
		var eigen mat.EigenSym
		eigen.Factorize(form, false)
		for _, scale := range []float64{1e-200, 1, 1e200} {
			values, _ := Eigen(a.Times(scale))
			for k, v := range values { // the real form has each twice, and rising
				if want := eigen.RawValues()[2*(n-1-k)]; !(math.Abs(v/scale-want) < tolerance) {
					t.Fatalf("eigenvalue %d of %d is %g at a scale of %g, want %g", k, n, v, scale, want)
				}
			}
		}
	}
}

func TestPolarIsOrthonormalAndNearestAtAnyRank(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		cols := 1 + r.IntN(8)
		rows := 1 + r.IntN(cols)
		rank := r.IntN(rows + 1)
		a := random(r, rows, rank).Mul(random(r, rank, cols))

		q := Polar(a)
		mustEqual(t, "q·qᴴ", q.MulH(q), Identity(rows))
		// q is nearest exactly when a = S·q with S positive semidefinite.
		S := a.MulH(q)
		mustEqual(t, "S·q", S.Mul(q), a)
		mustEqual(t, "Sᴴ", S.H(), S)
		if values, _ := Eigen(S); slices.Min(values) < -tolerance {
			t.Fatalf("S has the eigenvalues %v", values)
		}
	}
}

func TestComplement(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for rows := range 6 {
		a := random(r, rows, 5)
		c := Complement(a)
		mustEqual(t, "c·cᴴ", c.MulH(c), Identity(5-rows))
		mustEqual(t, "a·cᴴ", a.MulH(c), New(rows, 5-rows))
	}
}

func TestInverseRootFindsTheRankAtAnyGains(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 200 {
		n := 1 + r.IntN(12)
		rank := r.IntN(n + 1)
		b := random(r, n, rank)
		for i := range n {
			Scale(b.Row(i), complex(math.Pow(10, 20*r.NormFloat64()), 0))
		}
		v := InverseRoot(b.MulH(b), 1e-10)
		if v.Rows != rank {
			t.Fatalf("rank %d, want %d", v.Rows, rank)
		}
		mustEqual(t, "v·a·vᴴ", v.Mul(b).MulH(v.Mul(b)), Identity(rank))
	}
}

func TestCountEigenvaluesOverAgreesWithEigen(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 200 {
		n := 1 + r.IntN(16)
		root, level := random(r, n, r.IntN(n+1)), 0.01+float64(n)*r.Float64()
		values, _ := Eigen(root.MulH(root))
		if got, want := CountEigenvaluesOver(root.MulH(root), level), len(slices.DeleteFunc(values, func(v float64) bool { return v <= level })); got != want {
			t.Fatalf("%d over %g, want %d", got, level, want)
		}
	}
}
