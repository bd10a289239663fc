package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import (
	"math"

	. "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"
)

// The limits of the twins, which explain them.
const (
	widest    = 1e9
	steepest  = 16
	widestExp = 20
	tiny      = 1e-18
)

// pair is a complex value.
type pair struct{ re, im *Value }

func (p pair) power() *Value { return p.re.Mul(p.re).AddProduct(p.im, p.im) }

func (p pair) scale(by *Value) pair { return pair{p.re.Mul(by), p.im.Mul(by)} }

func (p pair) conj() pair { return pair{p.re, negative(p.im)} }

func (p pair) square() pair {
	return pair{p.re.Mul(p.re).SubProduct(p.im, p.im), p.re.Add(p.re).Mul(p.im)}
}

// reciprocal is 1/p, given |p|², up to a magnitude of steepest. Nearer to p = 0 it falls back to zero.
func (p pair) reciprocal(power *Value) pair {
	return p.conj().scale(Const(1).Div(power.Max(Const(1.0 / (steepest * steepest)))))
}

func analyticKernels() []Kernel {
	z := pair{x.Clamp(-widest, widest), y.Clamp(-widest, widest)}
	define := func(name string, f func(pair) (G, g pair)) Kernel {
		G, g := f(z)
		return Define(name, "func(valueRe, valueIm, slopeRe, slopeIm, re, im []float32)",
			Store("slopeRe", g.re), Store("slopeIm", g.im), Store("valueRe", G.re), Store("valueIm", G.im))
	}
	return []Kernel{
		define("square", func(z pair) (G, g pair) { return z.square(), z.scale(Const(2)) }),
		define("asinh", asinh), define("acosh", acosh), define("atanh", atanh), define("cosh", cosh), define("tanh", tanh),
		intensity(),
	}
}

// oneLessSquare is 1 − x², exact near ±1.
func oneLessSquare(x *Value) *Value { return Const(1).SubProduct(x, x) }

// asinh is ln(z + √(1 + z²)), worked in the first quadrant, where nothing cancels.
func asinh(z pair) (G, g pair) {
	x, y := z.re.Abs(), z.im.Abs()
	w := pair{oneLessSquare(y).AddProduct(x, x), x.Add(x).Mul(y)}
	size := w.power().Sqrt()
	greater := size.Add(w.re.Abs()).Mul(Const(0.5)).Sqrt()
	lesser := x.Mul(y).Div(greater.Max(Const(tiny)))
	left := w.re.Less(Const(0))
	root := pair{left.Select(lesser, greater), left.Select(greater, lesser)}
	sum := pair{x.Add(root.re), y.Add(root.im)}
	g = root.reciprocal(size)
	return pair{ln(sum.power()).Mul(Const(0.5)).Xor(signOf(z.re)), atan2(sum.im, sum.re).Xor(signOf(z.im))},
		pair{g.re, g.im.Xor(signOf(z.re.Xor(z.im)))}
}

// acosh is i(π/2 − asin z) in the upper half plane, and asin is asinh with the axes exchanged.
func acosh(z pair) (G, g pair) {
	G, g = asinh(pair{z.im.Abs(), z.re})
	return pair{G.re, Const(math.Pi / 2).Sub(G.im).Xor(signOf(z.im))}, pair{negative(g.im), negative(g.re).Xor(signOf(z.im))}
}

// atanh is ½·ln((1 + z)/(1 − z)).
func atanh(z pair) (G, g pair) {
	distance := func(re *Value) *Value { return pair{re, z.im}.power().Max(Const(tiny)) }
	ratio := distance(Const(1).Add(z.re)).Div(distance(Const(1).Sub(z.re)))
	angle := atan2(z.im.Add(z.im), oneLessSquare(z.re).SubProduct(z.im, z.im))
	w := pair{oneLessSquare(z.re).AddProduct(z.im, z.im), negative(z.square().im)}
	return pair{ln(ratio).Mul(Const(0.25)), angle.Mul(Const(0.5))}, w.reciprocal(w.power())
}

// cosh has sinh for its derivative.
func cosh(z pair) (G, g pair) {
	rising := exp(z.re.Clamp(-widestExp, widestExp)).Mul(Const(0.5))
	falling := Const(0.25).Div(rising)
	even, odd := rising.Add(falling), rising.Sub(falling)
	sin, cos := sincos(z.im)
	return pair{even.Mul(cos), odd.Mul(sin)}, pair{odd.Mul(cos), even.Mul(sin)}
}

// tanh is sinh·sech, and its derivative sech².
func tanh(z pair) (G, g pair) {
	c, s := cosh(z)
	sech := c.conj().scale(Const(1).Div(c.power().Max(Const(tiny))))
	return pair{s.re.Mul(sech.re).SubProduct(s.im, sech.im), s.re.Mul(sech.im).AddProduct(s.im, sech.re)}, sech.square()
}

func intensity() Kernel {
	G, g, knee := pair{Load("valueRe"), Load("valueIm")}, pair{Load("slopeRe"), Load("slopeIm")}, Scalar("knee")
	power := G.power()
	t := knee.Div(power.Max(knee))
	G, g = G.scale(t), g.scale(t)
	return Define("intensity", "func(level, curvature, valueRe, valueIm, slopeRe, slopeIm []float32, knee float32)",
		Store("level", power.Min(knee).Mul(Const(2).Sub(t))),
		Store("curvature", g.power().Xor(signOf(knee.Sub(power)))),
		Store("slopeRe", G.re.Mul(g.re).AddProduct(G.im, g.im)), Store("slopeIm", G.im.Mul(g.re).SubProduct(G.re, g.im)))
}
