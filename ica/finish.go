package ica

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// The unitary constraint has a floor: stations that are independent still correlate by chance over n samples, and
// outputs forced not to must leak 1/4n of each other. So each row is finished alone, by Newton steps under a score
// fitted to its own output. That also takes it from the combiner that nulls to the one of least error (MMSE).

// gaussianInformation stands for an output about which its envelope tells nothing.
const gaussianInformation = 1e-9

// rectilinear is the least |E z²| of a unit-power output that is worth treating as noncircular.
const rectilinear = 0.1

// score fits the score function φ of the samples z by least squares on the radial basis, and overwrites them with φ
// less a Gaussian's. It returns the Fisher information less a Gaussian's, and the kurtosis of the envelope.
func score(re, im []float32) (information, kurtosis float64) {
	gram, slopes := vec.RadialSums(re, im)
	n := float64(len(re))
	c, explained := fitScore(gram, slopes, n)
	power := gram[0][0]/n + ridge
	information = max(explained-1/power, gaussianInformation)

	// On a real-valued signal such as BPSK a radial score is blind to leaks in quadrature, and steps along them grow.
	// Taking out its slope in z* weighs all leaks alike, as the MMSE combiner does.
	var skew complex128
	if _, _, pseudo := vec.Moments(re, im); cmat.Power(pseudo) > square(rectilinear*n*power) {
		skew = vec.RadialSkew(re, im, c) / complex(n, 0)
		extra := real(skew*cmplx.Conj(pseudo)) / (n * power)
		c[0] += float32(extra)
		information = max(information+extra, information/2)
	}
	c[0] -= float32(1 / power)
	vec.Radial(re, im, c, complex64(skew))
	return information, gram[0][1]/n/(power*power) - 2
}

// ridge steadies a score's basis, which is all but dependent on a constant envelope.
const ridge = 1e-5

// fitScore solves the normal equations of a score, given their sums over n samples. It also returns the score's power.
func fitScore(gram [4][4]float64, slopes [4]float64, n float64) (c [4]float32, power float64) {
	for k := range gram {
		gram[k][k] += n * ridge
	}
	var inverses [4]float64 // of the pivots; 0 for a function that rounding has left nothing of
	for k := range gram {
		if gram[k][k] > 0 {
			inverses[k] = 1 / gram[k][k]
		}
		power += slopes[k] * slopes[k] * inverses[k] / n
		for i := k + 1; i < len(gram); i++ {
			gain := gram[k][i] * inverses[k]
			slopes[i] -= gain * slopes[k]
			for j := i; j < len(gram); j++ {
				gram[i][j] -= gain * gram[k][j]
			}
		}
	}
	for k := len(gram) - 1; k >= 0; k-- {
		slopes[k] *= inverses[k]
		for i := range k {
			slopes[i] -= gram[i][k] * slopes[k]
		}
		c[k] = float32(slopes[k])
	}
	return c, power
}

// newton returns each row's free Newton step on the white samples x, and its information.
func (f *fitter) newton(theta cmat.Matrix, x dsp.Tile) (steps cmat.Matrix, information []float64) {
	return f.newtonUnder(cmat.Identity(theta.Cols), theta, x)
}

// newtonUnder is newton on the white samples V·y, which for a single step are not worth making.
func (f *fitter) newtonUnder(V, theta cmat.Matrix, y dsp.Tile) (steps cmat.Matrix, information []float64) {
	information, kurtosis := make([]float64, theta.Rows), make([]float64, theta.Rows)
	steps = f.pair.scored(&f.z, theta.Mul(V), y, func(k int, re, im []float32) { information[k], kurtosis[k] = score(re, im) }).MulH(V)
	for i := range theta.Rows {
		// What leaks in from another station is not Gaussian either, and would pull a weak one towards it.
		for j := range theta.Rows {
			if c := cmat.Dot(theta.Row(i), theta.Row(j)); i != j {
				cmat.AddScaled(steps.Row(i), c*complex(kurtosis[i]*kurtosis[j]*cmat.Power(c)/2, 0), theta.Row(j))
			}
		}
		// Along its own row a step only turns the phase, as it does for a carrier a few hertz off centre.
		cmat.AddScaled(steps.Row(i), -cmat.Dot(steps.Row(i), theta.Row(i)), theta.Row(i))
		cmat.Scale(steps.Row(i), complex(-1/information[i], 0))
		cmat.Scale(steps.Row(i), complex(1/math.Sqrt(1+4*cmat.Energy(steps.Row(i))), 0)) // at most 1/2
	}
	return steps, information
}

// finish takes Newton steps until they are within their own noise, and returns the rows and their information.
func (f *fitter) finish(theta cmat.Matrix, x dsp.Tile) (_ cmat.Matrix, information []float64) {
	const mostSteps = 8
	for range mostSteps {
		var steps cmat.Matrix
		steps, information = f.newton(theta, x)
		theta = theta.Plus(1, steps).UnitRows()
		keepApart(theta, information)

		largest := 0.0
		for k, info := range information {
			largest = max(largest, info*cmat.Energy(steps.Row(k)))
		}
		if largest*float64(x.Len()) < float64(x.Channels()) {
			break
		}
	}
	return theta, information
}

// keepApart pushes any row that has slid onto a better one off it.
func keepApart(theta cmat.Matrix, information []float64) {
	const alike = 0.5 // squared correlation
	order := indices(theta.Rows, func(int) bool { return true })
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(information[j], information[i]) })
	for k, i := range order {
		for _, better := range order[:k] {
			if c := cmat.Dot(theta.Row(i), theta.Row(better)); cmat.Power(c) > alike {
				cmat.AddScaled(theta.Row(i), -c, theta.Row(better))
				cmat.Normalize(theta.Row(i))
			}
		}
	}
}

// blend takes out of the rows as much of their correlation as their errors of estimation explain, each row giving way
// by how little it knows: the pairwise maximum-likelihood weighting. The MMSE combiner's real correlation stays.
// independent(i, j) is the number of independent samples behind the correlation of outputs i and j.
func blend(theta cmat.Matrix, information []float64, independent func(i, j int) float64) cmat.Matrix {
	blended := theta.Clone()
	for i := range theta.Rows {
		for j := range theta.Rows {
			if i == j {
				continue
			}
			c, own := cmat.Dot(theta.Row(i), theta.Row(j)), 1/information[i]
			explained := max(own+1/information[j]+1, independent(i, j)*cmat.Power(c)/2)
			cmat.AddScaled(blended.Row(i), -c*complex(own/explained, 0), theta.Row(j))
		}
	}
	return blended.UnitRows()
}

// indices returns those of 0 to n − 1 for which keep holds.
func indices(n int, keep func(int) bool) []int {
	kept := make([]int, 0, n)
	for i := range n {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}
