package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// widen turns a vector of partial sums in float32 into four in float64.
func (w width) widen(sums VecVirtual) VecVirtual {
	sums = w.halve(sums, VEXTRACTF32X8, VADDPS)
	high := XMM()
	VEXTRACTF128(U8(1), sums, high)
	VADDPS(high, sums.AsX(), high)
	VCVTPS2PD(high, sums)
	return sums
}

// addTotals adds the total of each of 1, 2 or 4 vectors of float64 to consecutive places in memory. The order of the
// additions is the same in every case, which keeps a Gram matrix exactly symmetric.
func addTotals(to Mem, sums ...VecVirtual) {
	totals := addPairs(sums[0], sums[min(1, len(sums)-1)])
	if len(sums) == 4 {
		others, crossed := addPairs(sums[2], sums[3]), YMM()
		VPERM2F128(U8(0x21), others, totals, crossed)
		VBLENDPD(U8(0b1100), others, totals, totals)
		VADDPD(crossed, totals, totals)
		VADDPD(to, totals, totals)
	} else {
		high := XMM()
		VEXTRACTF128(U8(1), totals, high)
		VADDPD(high, totals.AsX(), high)
		if len(sums) == 2 {
			VADDPD(to, high, totals.AsX())
		} else {
			VADDSD(to, high, totals.AsX())
		}
	}
	storeBytes(totals, len(sums)*doubleSize, to)
}

// addPairs returns (x₀ + x₁, y₀ + y₁, x₂ + x₃, y₂ + y₃).
func addPairs(x, y VecVirtual) VecVirtual {
	even, odd := avx2.both(VUNPCKLPD, VUNPCKHPD, x, y)
	VADDPD(odd, even, even)
	return even
}
