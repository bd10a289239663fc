package ica

import (
	"cmp"
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	fewestToFit = 2 * grain // frames
	mostToFit   = 1 << 14   // frames that a fit iterates on
	mostSpectra = 128       // snippets of dsp.Bins frames
)

// sample is what a fit sees of a piece of the stream, whitened.
type sample struct {
	white
	noise       cmat.Matrix // bounds the receivers' own noise from above
	x           dsp.Tile    // one frame in each stride
	stride      int
	mean        []complex128 // taken out of x
	snippets    dsp.Tile     // runs of consecutive frames
	spectrogram dsp.Tile     // of the snippets
}

// independent returns the number of independent samples in x, of something that persists for the given frames.
func (s *sample) independent(persistence float64) float64 {
	return float64(s.x.Len()) / (1 + max(persistence-1, 0)/float64(s.stride))
}

// finding is what a fit knows of a station, beside its weights.
type finding struct {
	information float64
	spectrum    *spectrum
	snr         float64 // as a ratio
	carrier     bool    // the mean of its output is its own
}

// fitter finds the stations in a sample.
type fitter struct {
	method   Method
	stations int  // to return; 0 for as many as there are
	thorough bool // the start may be a saddle, so certify the core's end
	traced   bool // keep the core to one run, for its trace
	tracking bool // the channel has only drifted since the last fit
	core     Solution

	z, drift, subset dsp.Tile
	clock            []float32
}

// fit returns a row for each station, starting from the weights of those that were on before.
func (f *fitter) fit(s *sample, before cmat.Matrix) (cmat.Matrix, []finding) {
	theta := f.separate(s, before)
	bars := make([]float64, theta.Rows)
	for k := range bars {
		bars[k] = significant
		if k < before.Rows {
			bars[k] = stillOn
		}
	}
	all := f.weigh(s, theta)
	// A named method's rows stay as it left them.
	isShaped := func(k int) bool { return f.method.automatic() && all[k].shaped(bars[k]) }
	isGaussian := func(k int) bool { return f.method.automatic() && !isShaped(k) }

	if rest := indices(theta.Rows, isGaussian); len(rest) > 1 {
		theta.Put(rest, f.separateGaussians(s, theta.Pick(rest)))
		for _, k := range rest {
			bars[k] = significant
		}
		all = f.weigh(s, theta)
	}

	information := make([]float64, theta.Rows)
	shaped, rest := indices(theta.Rows, isShaped), indices(theta.Rows, isGaussian)
	if len(shaped) > 0 {
		finished, infos := finish(theta.Pick(shaped), s.x, &f.z)
		theta.Put(shaped, finished)
		for i, k := range shaped {
			information[k] = infos[i]
		}
		others := cmat.Complement(finished)
		theta.Put(rest, cmat.Polar(theta.Pick(rest).MulH(others)).Mul(others))
	}

	stations := indices(theta.Rows, func(k int) bool { return all[k].station(bars[k]) })
	if f.stations > 0 { // those found come first, and then the loudest
		rest := indices(theta.Rows, func(k int) bool { return !slices.Contains(stations, k) })
		for _, rows := range [][]int{stations, rest} {
			slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(all[i].noise, all[j].noise) })
		}
		stations = append(stations, rest...)[:min(f.stations, theta.Rows)]
		slices.Sort(stations)
	}
	findings := make([]finding, len(stations))
	for i, k := range stations {
		z := mix(&f.z, theta.Slice(k, k+1), s.x)
		findings[i] = finding{
			snr:         all[k].snr(z),
			information: max(information[k], gaussianInformation),
			spectrum:    all[k].spectrum,
			carrier:     ownsMean(cmat.DotU(theta.Row(k), s.mean), z, &f.subset),
		}
	}
	return theta.Pick(stations), findings
}

// separate returns the unitary matrix whose outputs are least Gaussian.
func (f *fitter) separate(s *sample, before cmat.Matrix) cmat.Matrix {
	theta := askew(s.rank())
	if known := min(before.Rows, s.rank()); known > 0 {
		start := cmat.Polar(s.rows(before.Slice(0, known)))
		copy(theta.Data, start.Data)
		copy(theta.Data[len(start.Data):], cmat.Complement(start).Data)
	}
	if n := s.x.Len(); n > mostToFit/2 && !f.traced {
		theta = f.climb(s.x.Slice(0, n/4), f.method, theta).Theta // most of the way, at a quarter of the cost
	}
	f.core = f.climb(s.x, f.method, theta)
	theta = f.core.Theta
	if !f.method.automatic() {
		return theta
	}

	// Keyed stations that kurtosis has left mixed spend more time near zero than noise does.
	const perhapsKeyed = 0.3
	surelyKeyed := gaussianQuiet + math.Sqrt(significant*gaussianQuietVariance/float64(s.x.Len()))
	z, anyKeyed := mix(&f.z, theta, s.x), false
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

// climb runs a method until the rows that are not noise move by less than the samples can resolve.
func (f *fitter) climb(x dsp.Tile, method Method, theta cmat.Matrix) Solution {
	n := float64(x.Len())
	solver := Solver{Method: method, MaxIterations: 40, Tolerance: 0.1 / n, hasty: !f.thorough}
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
	return solver.solveSampled(x, theta, &f.z)
}

// separateGaussians turns rows in which no contrast has found anything: by how far each stands over the noise, and then
// by spectrum and time.
func (f *fitter) separateGaussians(s *sample, theta cmat.Matrix) cmat.Matrix {
	const slices = 16
	_, axes := cmat.Eigen(theta.Sandwich(s.noise))
	theta = axes.Mul(theta)

	cells, persistence := make([]cell, 0, 2*slices), 1.0
	addCells := func(z dsp.Tile, count int, persistence float64) {
		for k := range count {
			part := z.Slice(k*z.Len()/count, (k+1)*z.Len()/count)
			cells = append(cells, cell{covariance(part), float64(part.Len()) / persistence})
		}
	}
	z := mix(&f.z, theta, s.spectrogram)
	addCells(z, slices, 2) // a Hann window's bins overlap
	for k := range theta.Rows {
		own := newSpectrum(z, k)
		persistence = max(persistence, own.overlap(own))
	}
	addCells(mix(&f.z, theta, s.snippets), min(slices, z.Len()/dsp.Bins), persistence)
	return partGaussians(cells).Mul(theta)
}
