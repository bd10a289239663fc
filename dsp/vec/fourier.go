package vec

// Radix2 sets sum to x + y and difference to x − y. Either may be x or y.
func Radix2(sum, difference, x, y []float32) {
	difference, x, y = head(difference, len(sum)), head(x, len(sum)), head(y, len(sum))
	if accelerated {
		radix2SIMD(sum, difference, x, y)
		return
	}
	for i := range sum {
		sum[i], difference[i] = x[i]+y[i], x[i]-y[i]
	}
}

// Radix4 is one pass of Stockham's Fourier transform, by decimation in frequency. Each quarter of src is cut into as
// many groups as twiddles has columns, of span elements each, and
//
//	dst[(4p + k)·span + q] = wₖ[p]·Σⱼ (−i)ʲᵏ·src[j·quarter + p·span + q].
//
// w₀ is 1, and the six rows of twiddles are the real and imaginary parts of w₁, w₂ and w₃. dst may be src only if there
// is one group.
func Radix4(dst, src Complex, twiddles Matrix) {
	const vector = 8 // floats
	n, groups := len(dst.Re), twiddles.Cols
	twiddles.check(6, groups)
	if groups == 0 || n%(4*groups) != 0 {
		panic(wrongSize)
	}
	dst, src = dst.head(n), src.head(n)
	quarter, span := n/4, n/4/groups
	switch whole, wide := accelerated && quarter%vector == 0, accelerated && broad && quarter%(2*vector) == 0; {
	case wide && span == 1:
		radix4Span1By512SIMD(dst.Re, dst.Im, src.Re, src.Im, twiddles.Data, quarter, span, groups, twiddles.Stride)
	case wide && span == 4:
		radix4Span4By512SIMD(dst.Re, dst.Im, src.Re, src.Im, twiddles.Data, quarter, span, groups, twiddles.Stride)
	case wide && span%(2*vector) == 0:
		radix4SpanWideBy512SIMD(dst.Re, dst.Im, src.Re, src.Im, twiddles.Data, quarter, span, groups, twiddles.Stride)
	case whole && span == 1:
		radix4Span1SIMD(dst.Re, dst.Im, src.Re, src.Im, twiddles.Data, quarter, span, groups, twiddles.Stride)
	case whole && span == 4:
		radix4Span4SIMD(dst.Re, dst.Im, src.Re, src.Im, twiddles.Data, quarter, span, groups, twiddles.Stride)
	case whole && span%vector == 0:
		radix4SpanWideSIMD(dst.Re, dst.Im, src.Re, src.Im, twiddles.Data, quarter, span, groups, twiddles.Stride)
	default:
		radix4(dst.Re, dst.Im, src.Re, src.Im, &twiddles, span)
	}
}

func radix4(dstRe, dstIm, re, im []float32, twiddles *Matrix, span int) {
	quarter, stride := len(re)/4, twiddles.Stride
	for p := range twiddles.Cols {
		w := twiddles.Data[p:]
		cos1, sin1, cos2, sin2, cos3, sin3 := w[0], w[stride], w[2*stride], w[3*stride], w[4*stride], w[5*stride]
		for q := range span {
			a, to := p*span+q, 4*p*span+q
			b, c, d := a+quarter, a+2*quarter, a+3*quarter
			evenRe, evenIm, evenLessRe, evenLessIm := re[a]+re[c], im[a]+im[c], re[a]-re[c], im[a]-im[c]
			oddRe, oddIm, oddLessRe, oddLessIm := re[b]+re[d], im[b]+im[d], re[b]-re[d], im[b]-im[d]
			dstRe[to], dstIm[to] = evenRe+oddRe, evenIm+oddIm
			dstRe[to+span], dstIm[to+span] = times(evenLessRe+oddLessIm, evenLessIm-oddLessRe, cos1, sin1)
			dstRe[to+2*span], dstIm[to+2*span] = times(evenRe-oddRe, evenIm-oddIm, cos2, sin2)
			dstRe[to+3*span], dstIm[to+3*span] = times(evenLessRe-oddLessIm, evenLessIm+oddLessRe, cos3, sin3)
		}
	}
}

// times returns the parts of (x + iy)·(u + iv).
func times(x, y, u, v float32) (re, im float32) { return x*u - y*v, x*v + y*u }
