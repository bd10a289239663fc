package ica

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Nonlinearity is an analytic function G, for the contrast [CMN]. The zero value is none.
type Nonlinearity struct{ *analytic }

type analytic struct {
	name   string
	apply  func(G, g, z vec.Complex)
	second func(z, G, g complex128) complex128 // g′
	knee   float32                             // where |G|² begins to level off

	entire    bool                       // it is known to have no singularity
	clearance func(z complex128) float64 // the distance to where |G|² is not smooth; nil if no such place is known

	gaussian func() float64 // E|G|² for circular unit Gaussian noise
	ring     func() float64 // and for a constant envelope
}

// farKnee bounds a G that has no pole, beyond the reach of any sample but a rare spike.
const farKnee = 1e6

// The nonlinearities of Novey and Adalı.
var (
	Square = define(analytic{
		name: "square", apply: vec.Square, knee: farKnee, entire: true,
		second: func(_, _, _ complex128) complex128 { return 2 },
	})
	Asinh = define(analytic{
		name: "asinh", apply: vec.Asinh, knee: farKnee, second: inverseHyperbolicSecond,
		clearance: func(z complex128) float64 { return fromCut(math.Abs(imag(z)), real(z)) },
	})
	Atanh = define(analytic{
		name: "atanh", apply: vec.Atanh, knee: 4, // within 0.04 of ±1
		second:    func(z, _, g complex128) complex128 { return 2 * z * g * g },
		clearance: func(z complex128) float64 { return fromCut(math.Abs(real(z)), imag(z)) },
	})
	Tanh = define(analytic{
		name: "tanh", apply: vec.Tanh, knee: 9, // within 0.33 of a pole
		second: func(_, G, g complex128) complex128 { return -2 * G * g },
		clearance: func(z complex128) float64 {
			return cmplx.Abs(complex(real(z), math.Remainder(imag(z)-math.Pi/2, math.Pi))) - 1.0/3
		},
	})
	Cosh = define(analytic{
		name: "cosh", apply: vec.Cosh, knee: farKnee, entire: true,
		second: func(_, G, _ complex128) complex128 { return G },
	})
	Acosh = define(analytic{
		name: "acosh", apply: vec.Acosh, knee: farKnee, second: inverseHyperbolicSecond,
		clearance: func(z complex128) float64 { return min(fromCut(-real(z), imag(z)), cmplx.Abs(z-1)) },
	})
)

func inverseHyperbolicSecond(z, _, g complex128) complex128 { return -z * g * g * g }

// fromCut returns the distance to a branch cut that runs along an axis from 1 outwards.
func fromCut(along, across float64) float64 { return math.Hypot(max(1-along, 0), across) }

// Nonlinearities lists the six of Novey and Adalı.
func Nonlinearities() []Nonlinearity { return []Nonlinearity{Square, Asinh, Atanh, Tanh, Cosh, Acosh} }

// NewNonlinearity makes a Nonlinearity of f, which returns an analytic G with its first two derivatives, and may be
// called from any goroutine. A result that is NaN or infinite counts as zero, and one beyond 10⁶ is held to that.
func NewNonlinearity(name string, f func(z complex128) (G, g, gPrime complex128)) Nonlinearity {
	if f == nil {
		return Nonlinearity{}
	}
	return define(analytic{
		name: name, knee: farKnee,
		apply: func(G, g, z vec.Complex) {
			for i := range G.Re {
				value, slope, _ := f(z.At(i))
				G.Set(i, bounded(value))
				g.Set(i, bounded(slope))
			}
		},
		second: func(z, _, _ complex128) complex128 {
			_, _, gPrime := f(z)
			return bounded(gPrime)
		},
	})
}

func bounded(v complex128) complex128 {
	const limit = 1e6
	size := cmplx.Abs(v)
	if !(size <= math.MaxFloat64) {
		return 0
	}
	return v * complex(limit/max(size, limit), 0)
}

func define(a analytic) Nonlinearity {
	a.gaussian = sync.OnceValue(func() float64 { return overGaussian(a.levels) })
	a.ring = sync.OnceValue(func() float64 {
		z, w := vec.Complex{Re: make([]float32, workLength), Im: make([]float32, workLength)}, borrowWorkspace()
		defer workspaces.Put(w)
		for i := range z.Re {
			sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.5) / workLength)
			z.Re[i], z.Im[i] = float32(cos), float32(sin)
		}
		return vec.Sum(a.levels(w, z)) / workLength
	})
	return Nonlinearity{&a}
}

func (G Nonlinearity) String() string {
	if G.analytic == nil {
		return "none"
	}
	return G.name
}

// MarshalText gives the name.
func (G Nonlinearity) MarshalText() ([]byte, error) { return []byte(G.String()), nil }

// intensity replaces a batch z by ∂|G|²/∂z*, and returns |G|² and |g|² in the rows of w.
func (a *analytic) intensity(w *workspace, z vec.Complex) (level, curvature []float32) {
	G := w.value.first(len(z.Re))
	a.apply(G, z, z)
	vec.Intensity(G.Re, G.Im, G, z, a.knee)
	return G.Re, G.Im
}

// levels returns |G|² for a batch z, which it overwrites.
func (a *analytic) levels(w *workspace, z vec.Complex) []float32 {
	level, _ := a.intensity(w, z)
	return level
}
