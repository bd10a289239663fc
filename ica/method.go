package ica

import (
	"errors"
	"fmt"
	"math"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Update is the first half of an iteration, Erdogan (7.i): the step along the gradient.
type Update uint8

// The updates.
const (
	// Shifted is Θ ← γΘ + ∇J, Erdogan (22), with γ found anew at each step, as small as keeps the objective from
	// falling (Theorem 5). It is the default.
	Shifted Update = iota + 1
	// FixedPoint is Θ ← ∇J, Erdogan (9). It is monotone only on a convex objective (Theorem 4).
	FixedPoint
	// Gradient is Θ ← Θ + μ∇J, Erdogan (8). With Deflation it is the one-unit rule of Novey and Adalı.
	Gradient
)

// Orthogonalization is the second half of an iteration, Erdogan (7.ii): the return to orthonormal rows.
type Orthogonalization uint8

// The orthogonalizations.
const (
	// Symmetric takes the nearest matrix with orthonormal rows, Erdogan (11), and favours no row. It is the default.
	Symmetric Orthogonalization = iota + 1
	// GramSchmidt makes each row orthogonal to those above it, and so hands their errors down.
	GramSchmidt
	// Deflation does the same, but finds the rows one at a time.
	Deflation
)

var (
	updateNames            = []string{Shifted: "shifted", FixedPoint: "fixed-point", Gradient: "gradient"}
	orthogonalizationNames = []string{Symmetric: "symmetric", GramSchmidt: "gram-schmidt", Deflation: "deflation"}
)

func (u Update) String() string { return nameOf(updateNames, int(u)) }

func (o Orthogonalization) String() string { return nameOf(orthogonalizationNames, int(o)) }

func nameOf(names []string, i int) string {
	if i == 0 || i >= len(names) {
		return "automatic"
	}
	return names[i]
}

// Apply returns the matrix with orthonormal rows that o makes of a, which may be singular.
func (o Orthogonalization) Apply(a cmat.Matrix) cmat.Matrix {
	if o == GramSchmidt || o == Deflation {
		return cmat.GramSchmidt(a)
	}
	return cmat.Polar(a)
}

// Method combines the parts of an algorithm.
//
// The zero Method is automatic: it uses several contrasts, and finishes each output without the unitary constraint.
// One that names any part runs just that algorithm, with the defaults for the other parts.
type Method struct {
	Contrast          Contrast // nil for Kurtosis
	Update            Update
	Orthogonalization Orthogonalization
	Step              float64 // μ, for Gradient alone; 0 halves it from 1 whenever the objective would fall
}

func (m Method) automatic() bool {
	return m.Contrast == nil && m.Update == 0 && m.Orthogonalization == 0
}

func (m Method) check() error {
	switch {
	case m.Update > Gradient:
		return fmt.Errorf("ica: unknown update %d", m.Update)
	case m.Orthogonalization > Deflation:
		return fmt.Errorf("ica: unknown orthogonalization %d", m.Orthogonalization)
	case m.Step < 0 || math.IsNaN(m.Step) || math.IsInf(m.Step, 0):
		return fmt.Errorf("ica: a step of %g; it is positive, or 0 for automatic", m.Step)
	case m.Step > 0 && m.Update != Gradient:
		return errors.New("ica: a step needs the Gradient update")
	}
	if c, ok := m.Contrast.(interface{ check() error }); ok {
		return c.check()
	}
	return nil
}
