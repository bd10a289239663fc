package ica

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// draws are sources of unit power with independent samples.
var draws = []func(r *rand.Rand) complex128{
	func(r *rand.Rand) complex128 { return cmplx.Rect(1, math.Pi/2*(float64(r.IntN(4))+0.5)) },
	func(r *rand.Rand) complex128 {
		return complex(r.Float64()-0.5, r.Float64()-0.5) * complex(math.Sqrt(6), 0)
	},
	func(r *rand.Rand) complex128 { return complex(float64(2*r.IntN(2)-1), 0) },
	func(r *rand.Rand) complex128 { return cmplx.Rect(r.ExpFloat64()/math.Sqrt2, 2*math.Pi*r.Float64()) },
	func(r *rand.Rand) complex128 { return complex(r.NormFloat64(), r.NormFloat64()) / math.Sqrt2 },
}

// mixture returns H times sources of the given kinds, with noise of the given amplitude.
func mixture(r *rand.Rand, H cmat.Matrix, n int, noise float64, kinds ...int) [][]complex128 {
	S := cmat.New(len(kinds), n)
	for i := range S.Data {
		S.Data[i] = draws[kinds[i/n]](r)
	}
	Y, antennas := H.Mul(S).Plus(noise/math.Sqrt2, randomMatrix(r, H.Rows, n)), make([][]complex128, H.Rows)
	for i := range antennas {
		antennas[i] = Y.Row(i)
	}
	return antennas
}

func allContrasts(t testing.TB) (all []Contrast) {
	for _, name := range ContrastNames() {
		c, err := ParseContrast(name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, c)
	}
	return all
}

func TestEveryMethodSeparatesWithSpareAntennas(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	H := randomMatrix(r, 5, 3)
	antennas := mixture(r, H, 8000, 0.03, 0, 1, 0)
	methods := []Method{{}, {Update: Gradient, Step: 0.3}}
	var creased []Contrast
	for k, c := range allContrasts(t) {
		switch ContrastNames()[k] {
		case "tanh": // mixtures reach its poles, which outweigh any source
		case "asinh", "atanh", "acosh":
			creased = append(creased, c)
		default:
			methods = append(methods, Method{Contrast: c})
		}
	}
	for _, u := range []Update{Shifted, FixedPoint, Gradient} {
		for _, o := range []Orthogonalization{Symmetric, GramSchmidt, Deflation} {
			methods = append(methods, Method{Update: u, Orthogonalization: o})
		}
	}
	for _, m := range methods {
		outputs, model, err := Separate(antennas, BatchOptions{Solver: Solver{Method: m}})
		if err != nil {
			t.Fatal(err)
		}
		if overall := model.Unmixing.Mul(H); len(outputs) != 3 || ISR(overall) > -25 || Amari(overall) > 0.05 || !model.Converged {
			t.Errorf("%v: %d outputs, ISR %.1f dB, converged %v in %d", m, len(outputs), ISR(overall), model.Converged, len(model.Trace))
		}
	}

	// A branch cut makes false maxima, so these must succeed from one of a few starts, not from each.
	for _, c := range creased {
		best := 0.0
		for try := 0; try < 4 && best > -20; try++ {
			o := BatchOptions{Solver: Solver{Method: Method{Contrast: c}, MaxIterations: 60}, Start: randomMatrix(r, 3, 3).Mul(H.H())}
			_, model, err := Separate(antennas, o)
			if err != nil {
				t.Fatal(err)
			}
			best = min(best, ISR(model.Unmixing.Mul(H)))
		}
		if best > -20 {
			t.Errorf("%v: ISR %.1f dB at best", c, best)
		}
	}
}

func TestTheModelDescribesTheOutputAtAnyScale(t *testing.T) {
	for _, size := range []float64{1e-100, 1, 1e100} {
		r := rand.New(rand.NewPCG(2, 2))
		H := randomMatrix(r, 3, 2).Times(size)
		antennas := mixture(r, H, 5000, 0.01*size, 0, 3)
		outputs, model, err := Separate(antennas, BatchOptions{})
		if err != nil {
			t.Fatal(err)
		}
		Y, Z := cmat.FromRows(antennas...), cmat.FromRows(outputs...)
		X := model.Whitening.Mul(Y)
		for what, c := range map[string]struct{ off, allowed float64 }{
			"W·y against the output": {distance(model.Unmixing.Mul(Y), Z) / Z.Norm(), 1e-12},
			"whiteness":              {distance(X.MulH(X).Times(1.0/5000), cmat.Identity(3)), 0.01},
			"A·z against the input":  {distance(model.Mixing.Mul(Z), Y) / Y.Norm(), 0.03},
			"the noise eigenvalue":   {math.Abs(model.Eigenvalues[2]/square(0.01*size) - 1), 0.1},
		} {
			if !(c.off < c.allowed) {
				t.Errorf("at a scale of %g, %s is off by %g", size, what, c.off)
			}
		}
	}
}

func TestFinishingGoesUnderTheUnitaryFloor(t *testing.T) {
	const n = 10_000
	r := rand.New(rand.NewPCG(3, 3))
	H := randomUnitary(r, 4)
	antennas := mixture(r, H, n, 0.003, 0, 0, 0, 0)
	isr := func(m Method) float64 {
		_, model, err := Separate(antennas, BatchOptions{Solver: Solver{Method: m}})
		if err != nil {
			t.Fatal(err)
		}
		return ISR(model.Unmixing.Mul(H))
	}
	floor := 10 * math.Log10(3.0/(4*n))
	if core, finished := isr(Method{Contrast: Kurtosis{}}), isr(Method{}); math.Abs(core-floor) > 4 || finished > floor-15 {
		t.Errorf("ISR %.1f dB on the constraint and %.1f dB finished; the floor is %.1f", core, finished, floor)
	}
}

func TestAStartOnASaddleSeparates(t *testing.T) {
	// Every combination of QPSK symbols once makes the samples as symmetric as the theory.
	const p, n = 5, 1 << (2 * 5)
	antennas := make([][]complex64, p)
	for k := range antennas {
		for i := range n {
			antennas[k] = append(antennas[k], []complex64{1, 1i, -1, -1i}[i>>(2*k)&3])
		}
	}
	for L := 3; L <= 5; L++ {
		for _, m := range []Method{{}, {Update: Shifted}} {
			_, model, err := Separate(antennas, BatchOptions{Solver: Solver{Method: m}, Start: reflection(p, L)})
			if err != nil || ISR(model.Unmixing) > -40 {
				t.Errorf("L = %d, update %v: ISR %.1f dB, %v", L, m.Update, ISR(model.Unmixing), err)
			}
		}
		if c, err := CertifyUnmixing(antennas, reflection(p, L)); err != nil || c.Kind != Saddle || c.Residual > 1e-5 {
			t.Errorf("L = %d: %+v, %v", L, c, err)
		}
	}
}

func TestObjectiveNeverFalls(t *testing.T) {
	contrasts := allContrasts(t)
	rapid.Check(t, func(rt *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		kinds := rapid.SliceOfN(rapid.IntRange(0, len(draws)-1), 2, 4).Draw(rt, "sources")
		q := len(kinds) + rapid.IntRange(0, 1).Draw(rt, "spare antennas")
		antennas := mixture(r, randomMatrix(r, q, len(kinds)), rapid.IntRange(30, 600).Draw(rt, "samples"), 0.1, kinds...)
		_, model, err := Separate(antennas, BatchOptions{Start: randomMatrix(r, len(kinds), q), Solver: Solver{
			MaxIterations: 60,
			Method: Method{
				Contrast:          rapid.SampledFrom(contrasts).Draw(rt, "contrast"),
				Update:            rapid.SampledFrom([]Update{Shifted, Shifted, Gradient}).Draw(rt, "update"),
				Orthogonalization: rapid.SampledFrom([]Orthogonalization{Symmetric, Symmetric, GramSchmidt}).Draw(rt, "orthogonalization"),
			},
		}})
		if err != nil || len(model.Trace) < 2 || falls(model.Trace) {
			rt.Fatalf("%v, %v", model.Trace, err)
		}
	})
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	const h = 1e-3
	r := rand.New(rand.NewPCG(4, 4))
	rec, err := newRecording(mixture(r, randomMatrix(r, 3, 3), 4000, 0, 0, 2, 3))
	if err != nil {
		t.Fatal(err)
	}
	x, _ := whiten(rec)
	theta := askew(3).Slice(0, 2)
	for _, objective := range []Objective{ExactKurtosis{-1, -2, 4}, NewSampled(x), NewSampled(x, Kurtosis{}, CMN{G: Cosh})} {
		direction := randomMatrix(r, 2, 3).UnitRows()
		want := (objective.Evaluate(theta.Plus(h, direction), 0).Value() - objective.Evaluate(theta.Plus(-h, direction), 0).Value()) / (2 * h)
		if got := 2 * real(cmat.Dot(objective.Evaluate(theta, 0).Gradient.Data, direction.Data)); math.Abs(got-want) > 2e-3*(1+math.Abs(want)) {
			t.Errorf("%T: a slope of %g, and %g by differences", objective, got, want)
		}
	}
}

func TestTheNumberOfStationsIsFoundOrGiven(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, c := range []struct{ sources, asked, want int }{{0, 0, 0}, {2, 0, 2}, {2, 1, 1}, {2, 4, 4}} {
		antennas := mixture(r, randomMatrix(r, 4, c.sources), 3000, 0.1, make([]int, c.sources)...)
		for _, m := range []Method{{}, {Update: FixedPoint}} {
			outputs, model, err := Separate(antennas, BatchOptions{Solver: Solver{Method: m}, Stations: c.asked})
			if err != nil || len(outputs) != c.want || model.Mixing.Cols != c.want {
				t.Errorf("%+v with update %v: %d outputs, %v", c, m.Update, len(outputs), err)
			}
		}
	}
}

func TestBatchRefusesWhatMakesNoSense(t *testing.T) {
	good := pair(1, 2000).Received
	damaged := [][]complex64{good[0], slices.Clone(good[1])}
	damaged[1][1001] = complex(float32(math.NaN()), 0)
	method := func(m Method) BatchOptions { return BatchOptions{Solver: Solver{Method: m}} }
	for name, c := range map[string]struct {
		antennas [][]complex64
		options  BatchOptions
	}{
		"no antennas":       {},
		"transposed":        {antennas: slices.Repeat([][]complex64{{1, 2}}, 2000)},
		"unequal":           {antennas: [][]complex64{good[0], good[1][1:]}},
		"short":             {antennas: [][]complex64{{1}, {2}}},
		"silent":            {antennas: [][]complex64{make([]complex64, 999)}},
		"NaN":               {antennas: damaged},
		"repeated":          {[][]complex64{good[0], good[0]}, BatchOptions{Stations: 2}},
		"too many stations": {good, BatchOptions{Stations: 3}},
		"start's columns":   {good, BatchOptions{Start: cmat.New(2, 3)}},
		"start's rows":      {good, BatchOptions{Start: cmat.Identity(2), Stations: 1}},
		"start of NaN":      {good, BatchOptions{Start: cmat.Identity(2).Times(math.NaN())}},
		"limit, no method":  {good, BatchOptions{Solver: Solver{MaxIterations: 3}}},
		"step, no gradient": {good, method(Method{Step: 1})},
		"negative step":     {good, method(Method{Update: Gradient, Step: -1})},
		"unknown update":    {good, method(Method{Update: 9})},
		"no G":              {good, method(Method{Contrast: CMN{}})},
	} {
		if _, _, err := Separate(c.antennas, c.options); err == nil {
			t.Errorf("%s gave no error", name)
		}
	}
}

func TestISRAndAmari(t *testing.T) {
	leaky, twice := realMatrix(1, []float64{0.1, -1}, []float64{3, 0.3}), realMatrix(1, []float64{1, 0}, []float64{1, 0})
	mustBeNear(t, "ISR", []float64{ISR(leaky)}, []float64{-20})
	mustBeNear(t, "Amari", []float64{Amari(cmat.Identity(3)), Amari(reflection(4, 4)), Amari(twice)}, []float64{0, 1, 0.5})
}

func TestANamedMethodRunsInTheStream(t *testing.T) {
	const n = 100_000
	rec := sim.Record(sim.Scene{Antennas: 3, Samples: n, Seed: 1, Stations: on(20, sim.QPSK, sim.FM)})
	for _, m := range []Method{{Contrast: CMN{G: Asinh}}, {Contrast: BestCMN{}}, {Update: Gradient}, {Orthogonalization: Deflation}} {
		r := separate(t, rec.Received, Options{Method: m, LookAhead: 20_000})
		r.mustCount(t, 2)
		r.mustLoseAtMost(t, rec, 0, n, 0.5)
	}
}

func BenchmarkSeparate(b *testing.B) {
	for _, n := range []int64{5000, 500_000, 10_000_000} {
		antennas := sim.Record(sim.Scene{Samples: n, Stations: on(25, sim.QPSK, sim.QAM16, sim.FM, sim.BPSK)}).Received
		b.Run(fmt.Sprint("4x4/samples=", n), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := Separate(antennas, BatchOptions{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)*float64(n)/1e6/b.Elapsed().Seconds(), "MS/s")
		})
	}
}

// BenchmarkContrasts streams a second of 4 × 4 at 2.4 MS/s with a live look-ahead, from a cold start.
func BenchmarkContrasts(b *testing.B) {
	const n = 2_400_000
	for _, doppler := range []float64{0, 20} {
		stations := on(25, sim.QPSK, sim.QPSK, sim.FM, sim.FSK)
		for k := range stations {
			stations[k].Doppler = doppler
		}
		rec := sim.Record(sim.Scene{Rate: n, Samples: n, Format: dsp.CF32, Stations: stations})
		for k, c := range allContrasts(b) {
			b.Run(fmt.Sprintf("doppler=%g/%s", doppler, ContrastNames()[k]), func(b *testing.B) {
				for b.Loop() {
					separate(b, rec.Received, Options{Method: Method{Contrast: c}})
				}
				b.ReportMetric(float64(b.N)*n/1e6/b.Elapsed().Seconds(), "MS/s")
			})
		}
	}
}
