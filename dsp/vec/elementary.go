package vec

import "math"

// Sqrt sets dst to the square root of src, or 0 where that is negative. dst may be src.
func Sqrt(dst, src []float32) {
	src = head(src, len(dst))
	if accelerated {
		sqrtSIMD(dst, src)
		return
	}
	for i := range dst {
		dst[i] = float32(math.Sqrt(float64(max(src[i], 0))))
	}
}

// Exp sets dst to exp(src), with src clamped to ±87 so that the result is normal and finite. dst may be src.
func Exp(dst, src []float32) {
	src = head(src, len(dst))
	if accelerated {
		expSIMD(dst, src)
		return
	}
	for i := range dst {
		dst[i] = float32(math.Exp(float64(min(max(src[i], -87), 87))))
	}
}

// Log sets dst to the natural logarithm of src, held within the positive normal numbers. src has no NaN, and may be dst.
func Log(dst, src []float32) {
	src = head(src, len(dst))
	if accelerated {
		logSIMD(dst, src)
		return
	}
	for i := range dst {
		dst[i] = float32(math.Log(float64(min(max(src[i], 0x1p-126), math.MaxFloat32))))
	}
}

// Atan2 sets dst to the angle of x + iy, which is finite, to within 10⁻⁶ radians. dst may be either.
func Atan2(dst, y, x []float32) {
	y, x = head(y, len(dst)), head(x, len(dst))
	if accelerated {
		atan2SIMD(dst, y, x)
		return
	}
	for i := range dst {
		dst[i] = float32(math.Atan2(float64(y[i]), float64(x[i])))
	}
}

// widestAngle is in radians. Beyond it, float32 resolves a turn into fewer than a hundred steps.
const widestAngle = 1e6

// Sincos sets sin and cos to those of src, clamped to ±10⁶ radians. Either may be src.
func Sincos(sin, cos, src []float32) {
	cos, src = head(cos, len(sin)), head(src, len(sin))
	if accelerated {
		sincosSIMD(sin, cos, src)
		return
	}
	for i := range sin {
		s, c := math.Sincos(within(src[i], widestAngle))
		sin[i], cos[i] = float32(s), float32(c)
	}
}

func within(x, limit float32) float64 { return float64(min(max(x, -limit), limit)) }
