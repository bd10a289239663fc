package vec

// Mul sets dst to a·b, and adds bias, unless nil, to every row. dst must not overlap a or b.
// An element's value does not depend on its place in dst, so a product may be cut into pieces at will.
func Mul(dst, a, b Matrix, bias []float32) {
	dst.check(a.Rows, b.Cols)
	a.check(dst.Rows, b.Rows)
	b.check(a.Cols, dst.Cols)
	if bias != nil {
		bias = head(bias, dst.Cols)
	}
	if dst.empty() {
		return
	}
	switch {
	case accelerated && broad && dst.Cols > 8:
		mul512SIMD(dst.Data, a.Data, b.Data, bias, dst.Rows, dst.Cols, a.Cols, dst.Stride, a.Stride, b.Stride)
	case accelerated && broad && packedFours(dst, a, b):
		mul512by4SIMD(dst.Data[:4*dst.Rows], a.Data, b.Data, bias)
	case accelerated:
		mulSIMD(dst.Data, a.Data, b.Data, bias, dst.Rows, dst.Cols, a.Cols, dst.Stride, a.Stride, b.Stride)
	default:
		mulPlain(dst, a, b, bias)
	}
}

// packedFours reports whether all rows are of four floats and dense, and dst is a multiple of 64 floats.
func packedFours(dst, a, b Matrix) bool {
	const width = 4
	return dst.Cols == width && a.Cols == width && dst.Stride == width && a.Stride == width && b.Stride == width &&
		dst.Rows*width%64 == 0
}

func mulPlain(dst, a, b Matrix, bias []float32) {
	for i := range dst.Rows {
		out := dst.Row(i)
		clear(out[copy(out, bias):])
		for k := range a.Cols {
			weight := a.Data[i*a.Stride+k]
			for j, v := range b.Data[k*b.Stride:][:len(out)] {
				out[j] += weight * v
			}
		}
	}
}

// run is how many columns Correlate and Gram take at a time: few enough to stay in cache, and to be summed in float32.
const run = 1024

// Correlate adds a·bᵀ to the row-major dst. Products are summed in float32 over short runs, and the runs in float64.
func Correlate(dst []float64, a, b Matrix) {
	a.check(a.Rows, b.Cols)
	b.check(b.Rows, a.Cols)
	dst = head(dst, a.Rows*b.Rows)
	if len(dst) == 0 {
		return
	}
	for from := 0; from < a.Cols; from += run {
		x, y, n := a.Data[from:], b.Data[from:], min(run, a.Cols-from)
		if accelerated {
			done := broadPart(n)
			if done > 0 {
				correlateBy512SIMD(dst, x, y, a.Rows, b.Rows, done, a.Stride, b.Stride)
			}
			if done < n {
				correlateSIMD(dst, x[done:], y[done:], a.Rows, b.Rows, n-done, a.Stride, b.Stride)
			}
			continue
		}
		for i := range a.Rows {
			for j := range b.Rows {
				dst[i*b.Rows+j] += dot(x[i*a.Stride:][:n], y[j*b.Stride:])
			}
		}
	}
}

// Gram adds a·aᵀ to the row-major dst. It works in float64 throughout, since a covariance must resolve noise that lies
// 60 dB or more under a jammer.
func Gram(dst []float64, a Matrix) {
	a.check(a.Rows, a.Cols)
	dst = head(dst, a.Rows*a.Rows)
	if len(dst) == 0 {
		return
	}
	for from := 0; from < a.Cols; from += run {
		x, n := a.Data[from:], min(run, a.Cols-from)
		if accelerated {
			done := broadPart(n)
			if done > 0 {
				gramBy512SIMD(dst, x, a.Rows, done, a.Stride)
			}
			if done < n {
				gramSIMD(dst, x[done:], a.Rows, n-done, a.Stride)
			}
			continue
		}
		for i := range a.Rows {
			row := x[i*a.Stride:][:n]
			for j := range i {
				sum := dot(row, x[j*a.Stride:])
				dst[i*a.Rows+j] += sum
				dst[j*a.Rows+i] += sum
			}
			dst[i*a.Rows+i] += dot(row, row)
		}
	}
}

// broadPart returns how many of a run's columns are worth taking with AVX-512: whole vectors, and no short rest.
func broadPart(n int) int {
	if !broad || n%16 != 0 && n < run/2 {
		return 0
	}
	return n &^ 15
}

func dot(x, y []float32) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += float64(v) * float64(y[i])
	}
	return sum
}

// Transpose sets dst to srcᵀ. They must not overlap.
func Transpose(dst, src Matrix) {
	dst.check(src.Cols, src.Rows)
	src.check(dst.Cols, dst.Rows)
	if src.empty() || accelerated && transposeSIMD(&dst, &src) {
		return
	}
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}

// transposeSIMD reports whether there was a vector version for the shape. Of the two matrices, the tall one holds
// frames and the wide one planes.
func transposeSIMD(dst, src *Matrix) bool {
	const (
		tileFrames, tilePlanes = 8, 4 // the least that the kernels move
		cached                 = 4096 // floats that stay in cache while the planes are gone through
	)
	planes, frames := dst, src
	if src.Rows < src.Cols {
		planes, frames = src, dst
	}
	count, width := frames.Rows, frames.Cols
	pairs := width == 2 && frames.Stride == 2
	switch {
	case count < tileFrames || width < tilePlanes && !pairs:
		return false
	case pairs && planes == dst:
		splitPairsSIMD(planes.Row(0), planes.Row(1), frames.Data)
	case pairs:
		joinPairsSIMD(planes.Row(0), planes.Row(1), frames.Data)
	default:
		step := (cached/width/tileFrames + 1) * tileFrames
		for next := 0; next < count; next += step {
			from := min(next, count-tileFrames)
			p, f, n := planes.Data[from:], frames.Data[from*frames.Stride:], min(step, count-from)
			if planes == dst {
				toPlanesSIMD(p, f, n, width, planes.Stride, frames.Stride)
			} else {
				toFramesSIMD(p, f, n, width, planes.Stride, frames.Stride)
			}
		}
	}
	return true
}
