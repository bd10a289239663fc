package vec

import "math"

// WidenU8 sets dst to (src − 127.5)/127.5, and returns how many values are clipped: 0 or 255.
func WidenU8(dst []float32, src []uint8) (clipped int) {
	src = head(src, len(dst))
	if accelerated {
		return int(widenU8SIMD(dst, src))
	}
	for i, v := range src {
		dst[i] = (float32(v) - 127.5) * (1 / 127.5)
		if v == 0 || v == 255 {
			clipped++
		}
	}
	return clipped
}

// WidenI8 sets dst to src/128, and returns how many values are clipped: at least 127 in magnitude.
func WidenI8(dst []float32, src []int8) (clipped int) {
	src = head(src, len(dst))
	if accelerated {
		return int(widenI8SIMD(dst, src))
	}
	for i, v := range src {
		dst[i] = float32(v) / 128
		if v <= -127 || v == 127 {
			clipped++
		}
	}
	return clipped
}

// WidenI16 sets dst to src/32768, and returns how many values are clipped: at least 32767 in magnitude.
func WidenI16(dst []float32, src []int16) (clipped int) {
	src = head(src, len(dst))
	if accelerated {
		return int(widenI16SIMD(dst, src))
	}
	for i, v := range src {
		dst[i] = float32(v) / 32768
		if v <= -32767 || v == 32767 {
			clipped++
		}
	}
	return clipped
}

// WidenI32 sets dst to step·src. They may share their memory.
func WidenI32(dst []float32, src []int32, step float32) {
	src = head(src, len(dst))
	if accelerated {
		widenI32SIMD(dst, src, step)
		return
	}
	for i, v := range src {
		dst[i] = float32(v) * step
	}
}

// Flip sets dst to src with the given bits inverted, as makes unsigned numbers signed. dst may be src.
func Flip(dst, src []int32, bits int32) {
	src = head(src, len(dst))
	if accelerated {
		flipSIMD(dst, src, bits)
		return
	}
	for i, v := range src {
		dst[i] = v ^ bits
	}
}

// NarrowF64 rounds src to single precision.
func NarrowF64(dst []float32, src []float64) {
	const fewest = 8
	src = head(src, len(dst))
	if accelerated && len(dst) >= fewest {
		narrowF64SIMD(dst, src)
		return
	}
	for i, v := range src {
		dst[i] = float32(v)
	}
}

// NarrowU8 undoes WidenU8, rounding to the nearest value and saturating. NaN counts as zero.
func NarrowU8(dst []uint8, src []float32) {
	src = head(src, len(dst))
	if accelerated {
		narrowU8SIMD(dst, src)
		return
	}
	for i := range dst {
		dst[i] = uint8(quantize(src[i], 127.5, 127.5, 0, 255))
	}
}

// NarrowI8 undoes WidenI8, rounding to the nearest value and saturating. NaN counts as zero.
func NarrowI8(dst []int8, src []float32) {
	src = head(src, len(dst))
	if accelerated {
		narrowI8SIMD(dst, src)
		return
	}
	for i := range dst {
		dst[i] = int8(quantize(src[i], 128, 0, -128, 127))
	}
}

// NarrowI16 undoes WidenI16, rounding to the nearest value and saturating. NaN counts as zero.
func NarrowI16(dst []int16, src []float32) {
	src = head(src, len(dst))
	if accelerated {
		narrowI16SIMD(dst, src)
		return
	}
	for i := range dst {
		dst[i] = int16(quantize(src[i], 32768, 0, -32768, 32767))
	}
}

func quantize(v, scale, zero, lo, hi float32) float64 {
	if math.IsNaN(float64(v)) {
		v = 0
	}
	v = float32(v*scale) + zero // the conversion forbids fusing, so every processor gives the same integer
	return math.RoundToEven(float64(min(max(v, lo), hi)))
}
