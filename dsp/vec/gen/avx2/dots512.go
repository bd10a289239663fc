package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// square is a 4 × 4 matrix of float64, with two rows in each vector.
type square [2]VecVirtual

// square returns the products of four of a's rows with four of b's. Its sums take the sixteen registers that AVX-512 adds,
// which the instructions of the smaller tiles cannot name.
func (p precision) square(a, b cursor) square {
	sums := []Op{Z16, Z17, Z18, Z19, Z20, Z21, Z22, Z23, Z24, Z25, Z26, Z27, Z28, Z29, Z30, Z31}
	for _, sum := range sums {
		VXORPS(sum, sum, sum)
	}
	p.alongRows(func(VecVirtual) {
		x := p.loadRows(a, 4, nil)
		for j := range 4 {
			y := p.load(b.row(j), nil)
			for i := range x {
				p.fuse(y, x[i], sums[4*i+j])
			}
		}
	}, a, b)

	// Each round halves the vectors, and the partial sums that each product has in one.
	round := func(evens, odds, add func(...Op)) {
		for i := range len(sums) / 2 {
			even, odd := ZMM(), ZMM()
			evens(sums[2*i+1], sums[2*i], even)
			odds(sums[2*i+1], sums[2*i], odd)
			add(odd, even, even)
			sums[i] = even
		}
		sums = sums[:len(sums)/2]
	}
	evenQuarters, oddQuarters := pickQuarters(0x88), pickQuarters(0xdd)
	totals := square{ZMM(), ZMM()}
	if p.step < broadLanes {
		round(VUNPCKLPD, VUNPCKHPD, VADDPD)
		round(evenQuarters, oddQuarters, VADDPD)
		round(evenQuarters, oddQuarters, VADDPD)
		VMOVAPS(sums[0], totals[0])
		VMOVAPS(sums[1], totals[1])
		return totals
	}
	round(VUNPCKLPS, VUNPCKHPS, VADDPS)
	round(VUNPCKLPD, VUNPCKHPD, VADDPS)
	round(evenQuarters, oddQuarters, VADDPS)
	round(evenQuarters, oddQuarters, VADDPS)
	for i, total := range totals {
		VEXTRACTF32X8(U8(i), sums[0], total.AsY())
		VCVTPS2PD(total.AsY(), total)
	}
	return totals
}

// transposed may be called once, since it defines a table.
func (s square) transposed() (t square) {
	picks := GLOBL("transposeSquare", RODATA|NOPTR)
	for i := range 16 {
		DATA(i*doubleSize, U64(uint64(i%4*4+i/4)))
	}
	for i := range t {
		t[i] = avx512.load(picks.Offset(i * broadSize))
		VPERMI2PD(s[1], s[0], t[i])
	}
	return t
}

// addTo adds s to the matrix at dst, and moves dst down past it.
func (s square) addTo(dst Register, dstStride Op) {
	for i := range 4 {
		row := YMM()
		VEXTRACTF64X4(U8(i%2), s[i/2], row)
		VADDPD(Mem{Base: dst}, row, row)
		VMOVUPD(row, Mem{Base: dst})
		ADDQ(dstStride, dst)
	}
}
