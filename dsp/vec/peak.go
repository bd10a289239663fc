package vec

// Peak returns the largest magnitude in x, or NaN if it holds one.
func Peak(x []float32) (peak float32) {
	const strip = 128 // few strips hold a new record, and only those are gone through one by one
	for from := 0; from < len(x); from += strip {
		if part := x[from:min(from+strip, len(x))]; CountOver(part, peak) > 0 {
			for _, v := range part {
				peak = max(peak, v, -v)
			}
		}
	}
	return peak
}
