package vec

import "math"

// WidenU8 sets dst to (src − 127.5)/127.5.
func WidenU8(dst []float32, src []uint8) {
	for i := range dst {
		dst[i] = (float32(src[i]) - 127.5) * (1 / 127.5)
	}
}

// WidenI8 sets dst to src/128.
func WidenI8(dst []float32, src []int8) {
	for i := range dst {
		dst[i] = float32(src[i]) / 128
	}
}

// WidenI16 sets dst to src/32768.
func WidenI16(dst []float32, src []int16) {
	for i := range dst {
		dst[i] = float32(src[i]) / 32768
	}
}

// NarrowU8 undoes WidenU8, rounding to the nearest value and saturating.
func NarrowU8(dst []uint8, src []float32) {
	for i := range dst {
		dst[i] = uint8(saturate(src[i]*127.5+127.5, 0, 255))
	}
}

// NarrowI8 undoes WidenI8, rounding to the nearest value and saturating.
func NarrowI8(dst []int8, src []float32) {
	for i := range dst {
		dst[i] = int8(saturate(src[i]*128, -128, 127))
	}
}

// NarrowI16 undoes WidenI16, rounding to the nearest value and saturating.
func NarrowI16(dst []int16, src []float32) {
	for i := range dst {
		dst[i] = int16(saturate(src[i]*32768, -32768, 32767))
	}
}

func saturate(v, lo, hi float32) float64 {
	return math.RoundToEven(float64(min(max(v, lo), hi)))
}
