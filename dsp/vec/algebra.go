package vec

// AddMulComplex adds a·b to dst, which overlaps neither. All are dense and row-major, and a has depth columns.
func AddMulComplex(dst, a, b []complex128, rows, cols, depth int) {
	dst, a, b = head(dst, rows*cols), head(a, rows*depth), head(b, depth*cols)
	if accelerated && broad {
		mulComplex512SIMD(dst, a, b, rows, cols, depth)
		return
	}
	if onX86() {
		mulComplexSIMD(dst, a, b, rows, cols, depth)
		return
	}
	for i := range rows {
		out := dst[i*cols:][:cols]
		for k, v := range a[i*depth:][:depth] {
			for j, w := range b[k*cols:][:len(out)] {
				out[j] += v * w
			}
		}
	}
}

// SquaredDistance returns Σ(x − y)².
func SquaredDistance(x, y []float64) (sum float64) {
	y = head(y, len(x))
	if accelerated && broad {
		return squaredDistance512SIMD(x, y)
	}
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}
