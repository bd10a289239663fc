package main

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	asymmetry   = 0.1 // of the first source: the deviation of its real part over that of its imaginary part
	correlation = 0.2 // of the second source's two parts, and so its |E s²|; the paper gives no figure
)

// source draws one sample, at any scale.
type source func(*rand.Rand) complex128

// sourceSet is one of the two pairs of sources of Novey and Adalı, Figure 1.
type sourceSet struct {
	name         string
	kurtosisSign int
	part         func(*rand.Rand) float64 // a real or imaginary part of an asymmetric source
	sources      [2]source
}

var (
	subGaussian   = sourceSet{"sub-Gaussian", -1, uniform, [2]source{asymmetric(uniform, asymmetry), correlatedSinusoid}}
	superGaussian = sourceSet{"super-Gaussian", +1, laplacian, [2]source{asymmetric(laplacian, asymmetry), correlatedLaplacian}}
	sourceSets    = []sourceSet{subGaussian, superGaussian}
)

func uniform(random *rand.Rand) float64 { return 2*random.Float64() - 1 }

func laplacian(random *rand.Rand) float64 { return random.ExpFloat64() - random.ExpFloat64() }

func asymmetric(part func(*rand.Rand) float64, ratio float64) source {
	return func(random *rand.Rand) complex128 { return complex(ratio*part(random), part(random)) }
}

func correlatedSinusoid(random *rand.Rand) complex128 {
	phase := math.Pi * uniform(random)
	return complex(math.Cos(phase), math.Cos(phase-math.Acos(correlation)))
}

func correlatedLaplacian(random *rand.Rand) complex128 {
	re := laplacian(random)
	return complex(re, correlation*re+math.Sqrt(1-correlation*correlation)*laplacian(random))
}

// withAsymmetry returns the set with two sources like its first, but of that ratio.
func (set sourceSet) withAsymmetry(ratio float64) sourceSet {
	set.sources = [2]source{asymmetric(set.part, ratio), asymmetric(set.part, ratio)}
	return set
}

// draw returns a row of n samples, of unit power, for each of the two sources.
func (set sourceSet) draw(random *rand.Rand, n int) cmat.Matrix {
	s := cmat.New(2, n)
	for t := range n {
		for k, next := range set.sources {
			s.Set(k, t, next(random))
		}
	}
	return s.UnitRows().Times(math.Sqrt(float64(n)))
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func gaussianMatrix(random *rand.Rand, n int) cmat.Matrix {
	m := cmat.New(n, n)
	for i := range m.Data {
		m.Data[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	return m
}

func rowsOf(m cmat.Matrix) (rows [][]complex128) {
	for i := range m.Rows {
		rows = append(rows, m.Row(i))
	}
	return rows
}
