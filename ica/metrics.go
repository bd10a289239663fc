package ica

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/ica/cmat"
)

// The measures in this file are for callers who know the true mixing matrix H. They take the overall map Ψ = W·H from
// sources of unit power to outputs, Erdogan (1). Neither sees the outputs' order or phase.

// ISR returns the outputs' mean ratio of interference to signal, in dB: for each, the power of all other sources over
// that of its strongest. It is −Inf for a perfect separation.
func ISR(overall cmat.Matrix) float64 {
	return 10 * math.Log10(leakage(overall, cmat.Power))
}

// Amari returns the Amari index: 0 if each output carries one source and each source is on one output, and 1 if all
// are equally mixed. Unlike ISR it notices two outputs that carry the same source.
func Amari(overall cmat.Matrix) float64 {
	magnitude := func(v complex128) float64 { return math.Sqrt(cmat.Power(v)) }
	index := func(m cmat.Matrix) float64 { return leakage(m, magnitude) / float64(max(m.Cols-1, 1)) }
	return (index(overall) + index(overall.T())) / 2
}

// leakage returns the mean, over the rows, of the other entries' sizes over the largest's. A row of zeros is as bad as
// can be.
func leakage(m cmat.Matrix, size func(complex128) float64) (mean float64) {
	for i := range m.Rows {
		row := m.Row(i)
		largest, others := slices.Index(row, slices.MaxFunc(row, byPower)), 0.0
		for j, v := range row {
			if j != largest && row[largest] == 0 {
				others++
			} else if j != largest {
				others += size(v) / size(row[largest])
			}
		}
		mean += others / float64(m.Rows)
	}
	return mean
}
