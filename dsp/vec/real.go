package vec

// CountOver returns how many elements of x are NaN or at least limit in magnitude.
func CountOver(x []float32, limit float32) (count int) {
	if accelerated {
		return len(x) - int(countUnderSIMD(x, limit))
	}
	for _, v := range x {
		if !(v < limit && v > -limit) {
			count++
		}
	}
	return count
}

// Blank copies src to dst, with zero in place of the elements that CountOver counts. dst may be src.
func Blank(dst, src []float32, limit float32) {
	src = head(src, len(dst))
	if accelerated {
		blankSIMD(dst, src, limit)
		return
	}
	for i := range dst {
		v := src[i]
		if !(v < limit && v > -limit) {
			v = 0
		}
		dst[i] = v
	}
}

// Sum returns Σx. The vector version sums in float32 over short runs, and the runs in float64.
func Sum(x []float32) (sum float64) {
	if accelerated {
		return sumSIMD(x)
	}
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}

// Energy returns Σx². The vector version overflows where float32 does.
func Energy(x []float32) float64 {
	if accelerated {
		return energySIMD(x)
	}
	return dot(x, x)
}

// Affine sets dst to gain·src + offset. dst may be src.
func Affine(dst, src []float32, gain, offset float32) {
	src = head(src, len(dst))
	if accelerated {
		affineSIMD(dst, src, gain, offset)
		return
	}
	for i := range dst {
		dst[i] = gain*src[i] + offset
	}
}

// Product sets dst to x·y. dst may be either.
func Product(dst, x, y []float32) {
	x, y = head(x, len(dst)), head(y, len(dst))
	if accelerated {
		productSIMD(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// AddProduct adds x·y to dst.
func AddProduct(dst, x, y []float32) {
	x, y = head(x, len(dst)), head(y, len(dst))
	if accelerated {
		addProductSIMD(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

// AddRamp adds x·step·(first + index) to dst. first + index is a whole number under 2²⁴, so it is exact, and an
// element's value does not depend on where a call begins.
func AddRamp(dst, x, index []float32, first, step float32) {
	x, index = head(x, len(dst)), head(index, len(dst))
	if accelerated {
		addRampSIMD(dst, x, index, first, step)
		return
	}
	for i := range dst {
		dst[i] += x[i] * (step * (first + index[i]))
	}
}
