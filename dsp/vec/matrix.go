package vec

// Mul sets dst to a·b, and adds bias, unless nil, to every row. dst must not overlap a or b.
// An element's value does not depend on its place in dst, so a product may be cut into pieces at will.
func Mul(dst, a, b Matrix, bias []float32) {
	for i := range dst.Rows {
		out := dst.Row(i)
		clear(out)
		copy(out, bias)
		for k, weight := range a.Row(i) {
			for j, v := range b.Row(k) {
				out[j] += weight * v
			}
		}
	}
}

// Correlate adds a·bᵀ to the row-major dst. Products are summed in float32 over short runs, and the runs in float64.
func Correlate(dst []float64, a, b Matrix) {
	for i := range a.Rows {
		for j := range b.Rows {
			dst[i*b.Rows+j] += dot(a.Row(i), b.Row(j))
		}
	}
}

// Gram adds a·aᵀ to the row-major dst. It works in float64 throughout, since a covariance must resolve noise that lies
// 60 dB or more under a jammer.
func Gram(dst []float64, a Matrix) {
	Correlate(dst, a, a)
}

func dot(x, y []float32) (sum float64) {
	for i, v := range x {
		sum += float64(v) * float64(y[i])
	}
	return sum
}

// Transpose sets dst to srcᵀ.
func Transpose(dst, src Matrix) {
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}
