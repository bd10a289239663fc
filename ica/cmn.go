package ica

import (
	"errors"
	"fmt"
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// CMN is the contrast of complex maximization of non-Gaussianity, Novey and Adalı (1):
// ν·(E|G(e^(−j·Phase)·z)|² − its value for circular unit Gaussian noise).
type CMN struct {
	G     Nonlinearity
	Sign  int     // ν: +1 seeks a maximum of E|G|², −1 a minimum, and 0 goes by the sign of the kurtosis, as in the paper
	Phase float64 // θ, in radians
}

func (c CMN) String() string { return c.G.String() }

func (c CMN) check() error {
	switch {
	case c.G.analytic == nil:
		return errors.New("ica: CMN needs a nonlinearity G, such as ica.Asinh")
	case c.Sign < -1 || c.Sign > 1:
		return fmt.Errorf("ica: a CMN sign of %d; it is +1, −1, or 0 for automatic", c.Sign)
	case math.IsNaN(c.Phase) || math.IsInf(c.Phase, 0):
		return fmt.Errorf("ica: a CMN phase of %g; it is a finite angle in radians", c.Phase)
	}
	return nil
}

// Score implements Contrast.
func (c CMN) Score(re, im []float32) (value, curvature float64) {
	if len(re) == 0 {
		return 0, 0
	}
	w, n := borrowWorkspace(), float64(len(re))
	defer workspaces.Put(w)
	nu := float64(c.signFor(re, im))
	w.spin(re, im, 1, -c.Phase)
	if !c.G.entire {
		curvature = c.G.probedCurvature(w, vec.Complex{Re: re, Im: im})
	}
	for z := range inBatches(re, im) {
		level, bend := c.G.intensity(w, z)
		value += vec.Sum(level) / n
		if c.G.entire {
			curvature += vec.Sum(bend) / n
		}
	}
	value -= c.G.gaussian()
	w.spin(re, im, nu, c.Phase)
	return nu * value, nu * curvature
}

// signFor returns ν for an output: towards a constant envelope's E|G|² if it is sub-Gaussian, and away if not. The side
// of Gaussian that E|G|² itself lies on will not do, since a mixture of real-valued sources is far from circular.
func (c CMN) signFor(re, im []float32) int {
	if c.Sign != 0 {
		return c.Sign
	}
	if kurtosis, _, _ := cumulant(re, im); (kurtosis < 0) == (c.G.ring() > c.G.gaussian()) {
		return 1
	}
	return -1
}

// signed returns a contrast for each output of z, with its sign fixed: one that flipped during a run would be a step in
// the objective.
func (c CMN) signed(z dsp.Tile) []Contrast {
	all := make([]Contrast, z.Channels())
	for k := range all {
		all[k] = CMN{G: c.G, Sign: c.signFor(z.IQ(k)), Phase: c.Phase}
	}
	return all
}

// probedCurvature estimates E ∂²|G|²/∂z∂z* by a five-point stencil, on samples spread over z. E|g|² will not do for a G
// with singularities: it diverges at some, and misses the crease along a branch cut, which bends the other way.
func (a *analytic) probedCurvature(w *workspace, z vec.Complex) float64 {
	const (
		least, oneIn = 256, 16 // samples
		h            = 1.0 / 8 // wide enough for a fair share of them to straddle a cut
	)
	stencil := [...]struct {
		x, y   float32
		weight float64
	}{{0, 0, -4}, {h, 0, 1}, {-h, 0, 1}, {0, h, 1}, {0, -h, 1}}
	count, sum := min(len(z.Re), max(least, len(z.Re)/oneIn)), 0.0
	stride := float64(len(z.Re)) / float64(count)
	for from := 0; from < count; from += workLength {
		n := min(workLength, count-from)
		centres, moved := w.input.first(n), w.slope.first(n)
		for i := range n {
			k := int(float64(from+i) * stride)
			centres.Re[i], centres.Im[i] = z.Re[k], z.Im[k]
		}
		for _, point := range stencil {
			vec.Affine(moved.Re, centres.Re, 1, point.x)
			vec.Affine(moved.Im, centres.Im, 1, point.y)
			sum += point.weight * vec.Sum(a.levels(w, moved))
		}
	}
	return sum / (4 * h * h * float64(count))
}
