package lane

import (
	"go/token"
	"go/types"
	"slices"
)

// Kernel is a loop over the elements of slices. The first parameter is a slice, and sets their number.
type Kernel struct {
	Name, Signature string

	// Steps holds every value after its arguments. The stores come last, so an output may be an input too.
	Steps []*Value
}

// Store writes x to the element of a slice parameter. For bytes and 16-bit words, x is an integer that fits.
func Store(slice string, x *Value) *Value {
	return intern(Value{Op: OpStore, Args: [3]*Value{x}, Name: slice})
}

// Sum adds x up into a float64 result: in float32 over short runs, and the runs in float64.
func Sum(result string, x *Value) *Value { return SumProduct(result, x, nil) }

// SumProduct adds x·y up as Sum does.
func SumProduct(result string, x, y *Value) *Value {
	return intern(Value{Op: OpSum, Args: [3]*Value{x, y}, Name: result})
}

// Count adds up, into a float64 result, the elements for which a mask is true.
func Count(result string, mask *Value) *Value {
	return intern(Value{Op: OpCount, Args: [3]*Value{mask}, Name: result})
}

// Define makes a kernel of stores and sums. They are worked out in the order given and nothing is spilled, so in a large
// kernel those that share values should stand together.
func Define(name, signature string, outputs ...*Value) Kernel {
	var steps, stores []*Value
	var visit func(*Value)
	visit = func(v *Value) {
		if v == nil || slices.Contains(steps, v) {
			return
		}
		for _, arg := range v.Args {
			visit(arg)
		}
		if v.Op == OpStore {
			stores = append(stores, v)
		} else {
			steps = append(steps, v)
		}
	}
	for _, v := range outputs {
		visit(v)
	}
	return Kernel{Name: name, Signature: signature, Steps: append(steps, stores...)}
}

// Find returns the steps that are one of ops.
func (k Kernel) Find(ops ...Op) []*Value {
	return slices.DeleteFunc(slices.Clone(k.Steps), func(v *Value) bool { return !slices.Contains(ops, v.Op) })
}

// Totals returns the steps that give a result.
func (k Kernel) Totals() []*Value { return k.Find(OpSum, OpCount) }

// Element returns the element type of a slice parameter.
func (k Kernel) Element(slice string) types.BasicKind {
	signature, err := types.Eval(token.NewFileSet(), nil, token.NoPos, k.Signature)
	if err != nil {
		panic(err)
	}
	for param := range signature.Type.(*types.Signature).Params().Variables() {
		if param.Name() == slice {
			return param.Type().(*types.Slice).Elem().(*types.Basic).Kind()
		}
	}
	panic(k.Name + " has no parameter " + slice)
}
