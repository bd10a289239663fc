package main

//nolint:revive,staticcheck // with dot imports, kernels read as formulas
import (
	"math"

	. "github.com/unmix-sdr/unmix/dsp/vec/gen/lane"
)

const (
	mantissa    = 23 // bits
	leastNormal = 0x1p-126
)

func elementaryKernels() []Kernel {
	src := Load("src")
	sin, cos := sincos(src)
	return []Kernel{
		Define("sqrt", "func(dst, src []float32)", Store("dst", src.Max(Const(0)).Sqrt())),
		Define("exp", "func(dst, src []float32)", Store("dst", exp(src.Clamp(-87, 87)))),
		Define("log", "func(dst, src []float32)", Store("dst", ln(src.Clamp(leastNormal, math.MaxFloat32)))),
		Define("atan2", "func(dst, y, x []float32)", Store("dst", atan2(Load("y"), Load("x")))),
		Define("sincos", "func(sin, cos, src []float32)", Store("sin", sin), Store("cos", cos)),
	}
}

// signOf is the sign bit of x. Xor applies it to another value.
func signOf(x *Value) *Value { return x.And(Bits(1 << 31)) }

func negative(x *Value) *Value { return x.Xor(Bits(1 << 31)) }

// exp is eˣ for |x| ≤ 87, as 2ⁿ·eʳ with |r| ≤ ln(2)/2, where the Taylor series to r⁷ is good to 10⁻⁸.
func exp(x *Value) *Value {
	const ln2High = 355.0 / 512 // few bits, so that n·ln2High is exact
	n := x.Mul(Const(math.Log2E)).Round()
	r := x.SubProduct(n.Float(), Const(ln2High)).SubProduct(n.Float(), Const(math.Ln2-ln2High))
	twoToN := n.ShiftLeft(mantissa).AddInt(Const(1))
	return r.Polynomial(1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040).Mul(twoToN)
}

// ln is the logarithm of a positive normal x = 2ⁿ·m, with √½ ≤ m < √2 and ln m = 2·atanh((m − 1)/(m + 1)).
func ln(x *Value) *Value {
	n := x.SubInt(Const(math.Sqrt2 / 2)).ShiftRight(mantissa)
	m := x.SubInt(n.ShiftLeft(mantissa))
	s := m.Sub(Const(1)).Div(m.Add(Const(1)))
	return s.Mul(s).Polynomial(2, 2.0/3, 2.0/5, 2.0/7, 2.0/9).Mul(s).AddProduct(n.Float(), Const(math.Ln2))
}

// atan2 is the angle of x + iy. It folds that into the first octant, and takes the Taylor series about π/8.
func atan2(y, x *Value) *Value {
	const tanEighth = math.Sqrt2 - 1
	slope := x.Abs().Min(y.Abs()).Div(x.Abs().Max(y.Abs()).Max(Const(leastNormal)))
	t := slope.Sub(Const(tanEighth)).Div(Const(1).AddProduct(slope, Const(tanEighth)))
	angle := Const(math.Pi/8).AddProduct(t.Mul(t).Polynomial(1, -1.0/3, 1.0/5, -1.0/7, 1.0/9, -1.0/11, 1.0/13, -1.0/15), t)
	angle = angle.Max(Const(0))
	angle = x.Abs().Less(y.Abs()).Select(Const(math.Pi/2).Sub(angle), angle)
	return x.ShiftRight(31).Select(Const(math.Pi).Sub(angle), angle).Xor(signOf(y))
}

// sincos is the sine and cosine of x, held within ±10⁶, from the Taylor series about the nearest multiple of π/2.
func sincos(x *Value) (sin, cos *Value) {
	const quarterHigh = 13176795.0 / (1 << 23) // π/2 in float32
	x = x.Clamp(-1e6, 1e6)
	n := x.Mul(Const(2 / math.Pi)).Round()
	r := x.SubProduct(n.Float(), Const(quarterHigh)).SubProduct(n.Float(), Const(math.Pi/2-quarterHigh))
	s := r.Mul(r).Polynomial(1, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880).Mul(r)
	c := r.Mul(r).Polynomial(1, -1.0/2, 1.0/24, -1.0/720, 1.0/40320, -1.0/3628800)
	odd := n.ShiftLeft(31).ShiftRight(31)
	return odd.Select(c, s).Xor(signOf(n.ShiftLeft(30))), odd.Select(s, c).Xor(signOf(n.AddInt(Bits(1)).ShiftLeft(30)))
}
