// Package lane describes a loop by what it does to one element, and knows no processor. A back end supplies the rest:
// the vector width, the loop and its tail, the broadcasts and the sums across lanes.
package lane

import "math"

// Value is 32 bits computed for each element: a float32, an int32, or a mask of all ones or all zeros.
// Equal expressions are the same Value, so each is computed once however often it is written.
type Value struct {
	Op   Op
	Args [3]*Value // nil beyond the last
	Name string    // the parameter or result, for OpLoad, OpScalar, OpStore, OpSum and OpCount
	Bits uint32    // the constant, or the length of a shift
}

// Op says how a Value is computed. Each is described at the function of the same name.
type Op int

// The operations that a back end provides.
const (
	OpLoad Op = iota
	OpScalar
	OpConst
	OpStore
	OpSum
	OpCount
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpAddProduct
	OpSubProduct
	OpSqrt
	OpMin
	OpMax
	OpLess
	OpEqual
	OpSelect
	OpAnd
	OpOr
	OpXor
	OpAddInt
	OpSubInt
	OpShiftLeft
	OpShiftRight
	OpRound
	OpFloat
)

var known = map[Value]*Value{}

func intern(v Value) *Value {
	if known[v] == nil {
		known[v] = &v
	}
	return known[v]
}

func apply(op Op, args ...*Value) *Value {
	v := Value{Op: op}
	copy(v.Args[:], args)
	return intern(v)
}

// Load is the element of a slice parameter. Bytes and 16-bit words are extended to int32.
func Load(slice string) *Value { return intern(Value{Op: OpLoad, Name: slice}) }

// Scalar is a float32 or int32 parameter.
func Scalar(name string) *Value { return intern(Value{Op: OpScalar, Name: name}) }

// Const is a float32 constant.
func Const(c float32) *Value { return Bits(math.Float32bits(c)) }

// Bits is an integer constant.
func Bits(c uint32) *Value { return intern(Value{Op: OpConst, Bits: c}) }

// Add is x + y.
func (x *Value) Add(y *Value) *Value { return apply(OpAdd, x, y) }

// Sub is x − y.
func (x *Value) Sub(y *Value) *Value { return apply(OpSub, x, y) }

// Mul is x·y.
func (x *Value) Mul(y *Value) *Value { return apply(OpMul, x, y) }

// Div is x/y.
func (x *Value) Div(y *Value) *Value { return apply(OpDiv, x, y) }

// AddProduct is x + y·z, rounded once.
func (x *Value) AddProduct(y, z *Value) *Value { return apply(OpAddProduct, x, y, z) }

// SubProduct is x − y·z, rounded once.
func (x *Value) SubProduct(y, z *Value) *Value { return apply(OpSubProduct, x, y, z) }

// Sqrt is √x.
func (x *Value) Sqrt() *Value { return apply(OpSqrt, x) }

// Min is the lesser of x and y, and NaN if x is.
func (x *Value) Min(y *Value) *Value { return apply(OpMin, x, y) }

// Max is the greater of x and y, and NaN if x is.
func (x *Value) Max(y *Value) *Value { return apply(OpMax, x, y) }

// Less is the mask of x < y, which is false for NaN.
func (x *Value) Less(y *Value) *Value { return apply(OpLess, x, y) }

// Equal is the mask of x = y, which is false for NaN.
func (x *Value) Equal(y *Value) *Value { return apply(OpEqual, x, y) }

// Select is yes where the mask x is true, and no elsewhere.
func (x *Value) Select(yes, no *Value) *Value { return apply(OpSelect, x, yes, no) }

// And is x & y. With a mask, it is the other value or zero.
func (x *Value) And(y *Value) *Value { return apply(OpAnd, x, y) }

// Or is x | y.
func (x *Value) Or(y *Value) *Value { return apply(OpOr, x, y) }

// Xor is x ^ y.
func (x *Value) Xor(y *Value) *Value { return apply(OpXor, x, y) }

// AddInt is x + y on integers.
func (x *Value) AddInt(y *Value) *Value { return apply(OpAddInt, x, y) }

// SubInt is x − y on integers.
func (x *Value) SubInt(y *Value) *Value { return apply(OpSubInt, x, y) }

// ShiftLeft is x << n.
func (x *Value) ShiftLeft(n uint32) *Value {
	return intern(Value{Op: OpShiftLeft, Args: [3]*Value{x}, Bits: n})
}

// ShiftRight is x >> n, keeping the sign.
func (x *Value) ShiftRight(n uint32) *Value {
	return intern(Value{Op: OpShiftRight, Args: [3]*Value{x}, Bits: n})
}

// Round is the integer nearest to x, with ties to even. x must be within the range of int32.
func (x *Value) Round() *Value { return apply(OpRound, x) }

// Float is the integer x as a float.
func (x *Value) Float() *Value { return apply(OpFloat, x) }

// Abs is |x|.
func (x *Value) Abs() *Value { return x.And(Bits(math.MaxInt32)) }

// IsNumber is the mask that is false for NaN alone.
func (x *Value) IsNumber() *Value { return apply(OpEqual, x, x) }

// Clamp is x held between lo and hi, and NaN if x is.
func (x *Value) Clamp(lo, hi float32) *Value { return x.Max(Const(lo)).Min(Const(hi)) }

// Polynomial is c[0] + c[1]·x + c[2]·x² + …, by Horner's rule.
func (x *Value) Polynomial(c ...float32) *Value {
	if len(c) == 1 {
		return Const(c[0])
	}
	return Const(c[0]).AddProduct(x.Polynomial(c[1:]...), x)
}
