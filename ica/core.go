package ica

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// separate returns the unitary matrix whose outputs are least Gaussian.
func (f *fitter) separate(s *sample, before cmat.Matrix) cmat.Matrix {
	theta := askew(s.rank())
	if known := min(before.Rows, s.rank()); known > 0 {
		theta = completed(s.rows(before.Slice(0, known)))
	}
	if known := before.Rows; f.tracking && f.method.automatic() && known < s.rank() {
		// The stations go first and alone, or the spare rows would gain by taking from them what makes their ghosts.
		theta = completed(f.climb(s.x, f.method, theta.Slice(0, known)).Theta)
		if spare := theta.Slice(known, theta.Rows); spare.Rows > 1 {
			copy(spare.Data, f.climb(mix(&f.subset, spare, s.x), f.method, askew(spare.Rows)).Theta.Mul(spare).Data)
		}
		return theta
	}
	if n := s.x.Len(); n > mostToFit/2 && !f.batch {
		theta = f.climb(s.x.Slice(0, n/4), f.method, theta).Theta // most of the way, at a quarter of the cost
	}
	f.core = f.climb(s.x, f.method, theta)
	theta = f.core.Theta
	if !f.method.automatic() {
		return theta
	}

	z := f.pair.mix(&f.z, theta, s.x)
	if two := entangled(z.Slice(0, min(z.Len(), fewestToStep)), &f.subset); two != nil && !f.thorough {
		theta = theta.Clone()
		theta.Put(two, askew(2).Mul(theta.Pick(two)))
		if again := f.climb(s.x, f.method, theta); again.value() > f.core.value() {
			f.core = again
		}
		theta = f.core.Theta
		z = f.pair.mix(&f.z, theta, s.x)
	}

	// Keyed stations that kurtosis has left mixed spend more time near zero than noise does.
	const perhapsKeyed = 0.3
	surelyKeyed := gaussianQuiet + math.Sqrt(significant*gaussianQuietVariance/float64(s.x.Len()))
	anyKeyed := false
	keyed := indices(theta.Rows, func(k int) bool {
		quiet := quietness(z.IQ(k))
		anyKeyed = anyKeyed || quiet > surelyKeyed
		return quiet > perhapsKeyed
	})
	if anyKeyed && len(keyed) > 1 {
		rows := theta.Pick(keyed)
		theta.Put(keyed, f.climb(mix(&f.subset, rows, s.x), Method{Contrast: quiet{}}, askew(len(keyed))).Theta.Mul(rows))
	}
	return theta
}

// entangled returns two outputs on which a climb may have stopped at a saddle, or nil. Between two stations that are evenly
// mixed the gradient vanishes too (Erdogan, section V), and their powers then vary together as much as each varies alone.
func entangled(z dsp.Tile, scratch *dsp.Tile) (two []int) {
	const least = 0.15 // kurtosis
	p, n := z.Channels(), float64(z.Len())
	scratch.Resize(p, z.Len())
	powers := vec.Matrix{Rows: p, Cols: z.Len(), Stride: scratch.Stride, Data: scratch.Data}
	for k := range p {
		re, im := z.IQ(k)
		vec.Power(powers.Row(k), re, im)
		vec.Affine(powers.Row(k), powers.Row(k), float32(n/(vec.Sum(powers.Row(k))+silence)), -1)
	}
	sums, most := make([]float64, p*p), 0.0
	vec.Correlate(sums, powers, powers)
	for i := range p {
		for j := range i {
			first, second, cross := sums[i*p+i]/n-1, sums[j*p+j]/n-1, sums[i*p+j]/n
			// This is 0 for two stations that are apart, and 1 for two that are evenly mixed.
			if ratio := 2 * cross / (first + second); first*second > square(least) && ratio > max(most, 0.5) {
				two, most = []int{i, j}, ratio
			}
		}
	}
	return two
}

// climb runs a method from theta.
func (f *fitter) climb(x dsp.Tile, method Method, theta cmat.Matrix) Solution {
	return f.solver(x, method).solveSampled(x, theta, &f.z)
}

// solver runs a method until the rows that are not noise move by less than the samples can resolve.
func (f *fitter) solver(x dsp.Tile, method Method) Solver {
	n := float64(x.Len())
	// A row's error adds up over the other dimensions; but on few samples, a move that large may be a lull by a saddle.
	tolerance := max(0.1/n, min(0.1*float64(x.Channels()-1)/n, 1e-4))
	solver := Solver{Method: method, MaxIterations: 40, Tolerance: tolerance, hasty: !f.thorough, pair: f.pair}
	if f.method.automatic() {
		// The shift is about the gradient's own noise, which keeps the rows of noise from stirring the others.
		solver.leastShift = 4 / math.Sqrt(n)
		solver.weigh = func(terms []float64, k int) float64 {
			if n*square(terms[k]) < significant {
				return 0
			}
			return min(square(terms[k]), 1)
		}
	} else { // its contrast may be of any scale, and its update slow
		solver.MaxIterations, solver.Tolerance = 200, 0.01/n
		if f.tracking {
			solver.MaxIterations = 3 // and goes on with the next piece
		}
		solver.weigh = func(terms []float64, k int) float64 {
			return square(terms[k]) / (max(square(slices.Max(terms)), square(slices.Min(terms))) + silence)
		}
	}
	return solver
}

// completed returns the unitary matrix that begins with the orthonormal rows nearest to the given ones.
func completed(rows cmat.Matrix) cmat.Matrix {
	whole := cmat.New(rows.Cols, rows.Cols)
	copy(whole.Data, cmat.Polar(rows).Data)
	return cmat.GramSchmidt(whole)
}
