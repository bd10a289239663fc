package vec

import "math"

// Peak returns the largest magnitude in x, or NaN if it holds one.
func Peak(x []float32) float32 {
	const strip = 128 // few strips hold a new record, and only those are gone through one by one
	var peak uint32   // magnitudes are in the order of their bits, with NaN last
	for from := 0; from < len(x); from += strip {
		if part := x[from:min(from+strip, len(x))]; CountOver(part, math.Float32frombits(peak+1)) > 0 {
			for _, v := range part {
				peak = max(peak, math.Float32bits(v)&math.MaxInt32)
			}
		}
	}
	return math.Float32frombits(peak)
}
