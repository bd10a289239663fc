package ica

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Kind is what a stationary point is.
type Kind string

// The kinds of stationary point, by their curvature. Directions without any, such as an output's phase, do not count.
const (
	Maximum Kind = "maximum"
	Minimum Kind = "minimum"
	Saddle  Kind = "saddle"
)

// Certificate says whether a matrix is stationary on an objective, for which updates, and of what kind.
type Certificate struct {
	// Residual is ‖∇J − SΘ‖/‖∇J‖ for the best Hermitian S. It is zero at a stationary point, Erdogan (14), and the
	// other fields describe one only as far as it is small.
	Residual float64
	// Eigenvalues are those of S, largest first.
	Eigenvalues []float64
	// PositiveDefinite says that S is, so that the fixed-point update stays here (Theorem 3).
	PositiveDefinite bool
	// LargestStep is the μ up to which the gradient update stays here (Theorem 2). It is +Inf if S has no negative
	// eigenvalue.
	LargestStep float64
	// LeastCurvature and MostCurvature bound the second derivative of J along the constraint, per squared unit of
	// Frobenius distance.
	LeastCurvature, MostCurvature float64
	Kind                          Kind
}

// Certify examines an objective at the matrix with orthonormal rows nearest to theta.
func Certify(objective Objective, theta cmat.Matrix) Certificate {
	at := evaluate(objective, cmat.Polar(theta))
	eigenvalues, _ := cmat.Eigen(hermitian(at.Gradient.MulH(at.theta)))
	least, c := slices.Min(eigenvalues), curvatures(objective, at)
	return Certificate{
		Residual:         tangent(at.theta, at.Gradient).Norm() / max(at.Gradient.Norm(), math.SmallestNonzeroFloat64),
		Eigenvalues:      eigenvalues,
		PositiveDefinite: least > 1e-12*eigenvalues[0],
		LargestStep:      1 / max(-least, 0),
		LeastCurvature:   c.least,
		MostCurvature:    c.most,
		Kind:             c.kind(),
	}
}

func hermitian(a cmat.Matrix) cmat.Matrix { return a.Plus(1, a.H()).Times(0.5) }

// tangent returns the part of a direction that keeps theta's rows orthonormal.
func tangent(theta, direction cmat.Matrix) cmat.Matrix {
	return direction.Plus(-1, hermitian(direction.MulH(theta)).Mul(theta))
}

// curvature is the extremes of an objective's second derivative along the constraint.
type curvature struct {
	least, most float64
	steepest    cmat.Matrix // the unit direction of the most
}

func (c curvature) kind() Kind {
	flat := 2e-3 * max(c.most, -c.least) // differences of float32 gradients resolve no less
	switch {
	case c.most <= flat:
		return Maximum
	case c.least >= -flat:
		return Minimum
	}
	return Saddle
}

// curvatures finds the extreme eigenvalues of the Hessian by Lanczos's method, whose few dozen gradients serve for any
// size of array.
func curvatures(objective Objective, at point) curvature {
	const mostSteps, h = 40, 2e-3
	S := hermitian(at.Gradient.MulH(at.theta))
	hessian := func(direction cmat.Matrix) cmat.Matrix {
		ahead := objective.Evaluate(at.theta.Plus(h, direction), 0).Gradient
		behind := objective.Evaluate(at.theta.Plus(-h, direction), 0).Gradient
		return tangent(at.theta, ahead.Plus(-1, behind).Times(1/h).Plus(-2, S.Mul(direction)))
	}

	next, random := cmat.New(at.theta.Rows, at.theta.Cols), rand.New(rand.NewPCG(1, 1))
	for i := range next.Data {
		next.Data[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	var basis, images []cmat.Matrix
	for len(basis) < mostSteps {
		before := next.Norm()
		for range 2 { // the second pass removes what rounding left
			next = tangent(at.theta, next)
			for _, b := range basis {
				next = next.Plus(-real(cmat.Dot(next.Data, b.Data)), b)
			}
		}
		if cmat.Normalize(next.Data) <= 1e-8*before {
			break
		}
		basis, images = append(basis, next), append(images, hessian(next))
		next = images[len(images)-1]
	}

	reduced := cmat.New(len(basis), len(basis))
	for i, b := range basis {
		for j, image := range images {
			reduced.Set(i, j, complex(real(cmat.Dot(b.Data, image.Data)), 0))
		}
	}
	values, vectors := cmat.Eigen(hermitian(reduced))
	c := curvature{least: slices.Min(values), most: values[0], steepest: cmat.New(at.theta.Rows, at.theta.Cols)}
	// The eigenvector is real but for a common phase.
	weights := vectors.Row(0)
	phase := slices.MaxFunc(weights, byPower)
	for i, b := range basis {
		cmat.AddScaled(c.steepest.Data, complex(real(weights[i]/phase), 0), b.Data)
	}
	cmat.Normalize(c.steepest.Data)
	return c
}
