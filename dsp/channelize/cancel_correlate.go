package channelize

import (
	"math/cmplx"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// covariance is E[x·xᴴ] of the antennas, by rows.
type covariance [][]complex128

// table returns rows of zeros that lie together in memory.
func table[T any](rows, columns int) [][]T {
	t, all := make([][]T, rows), make([]T, rows*columns)
	for i := range t {
		t[i] = all[i*columns:][:columns]
	}
	return t
}

func magnitude2(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func scaled(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

func (r covariance) power(antenna int) float64 { return real(r[antenna][antenna]) }

// output returns the power of Σ wᵢxᵢ.
func (r covariance) output(w []complex128) (power float64) {
	for i, row := range r {
		var sum complex128
		for j, v := range row[:i] {
			sum += v * cmplx.Conj(w[j])
		}
		power += 2*real(w[i]*sum) + magnitude2(w[i])*real(row[i])
	}
	return power
}

// correlator measures the antennas' covariance in each cell, from the lowest frequency up.
type correlator struct {
	sums  [][]float64 // for each cell, the Gram matrix of the antennas' I and Q
	fresh int         // spectra in the sums

	tapered dsp.Tile // a spectrum that is held until the next shows that its window had no gap
	held    bool
	end     int64 // of the last spectrum, if that was whole
	shifted vec.Matrix
	hann    vec.Matrix
}

func newCorrelator(antennas, size int) *correlator {
	c := &correlator{
		sums:    table[float64](size/gridBins, 4*antennas*antennas),
		end:     -1,
		shifted: vec.Dense(make([]float32, 3*size), 3, size),
		hann:    vec.Dense([]float32{-0.25, 0.5, -0.25}, 1, 3),
	}
	c.tapered.Resize(antennas, size)
	return c
}

// add is shown every spectrum, and measures those that are wanted. Any abrupt edge would spread a strong station over
// the band, where it would pass for noise, so windows are tapered and those beside a gap are left out.
func (c *correlator) add(s *spectrum, wanted bool) {
	size := s.Len()
	whole := int(s.End-s.Start) == size/4*3
	unbroken := whole && s.Start == c.end
	if c.held && unbroken {
		for cell, sum := range c.sums {
			vec.Gram(sum, c.tapered.Slice(cell*gridBins, (cell+1)*gridBins).Matrix)
		}
		c.fresh++
	}
	c.held, c.end = wanted && unbroken, -1
	if whole {
		c.end = s.End
	}
	for row := 0; c.held && row < s.Rows; row++ {
		for tap := range c.shifted.Rows {
			first := size/2 + tap - 1
			n := copy(c.shifted.Row(tap), s.Row(row)[first:])
			copy(c.shifted.Row(tap)[n:], s.Row(row))
		}
		vec.Mul(vec.Dense(c.tapered.Row(row), 1, size), c.hann, c.shifted, nil)
	}
}

// take sets r to a cell's covariance over the fresh spectra, and empties its sums.
func (c *correlator) take(r covariance, cell int) {
	sum, n := c.sums[cell], 2*len(r)
	for i, row := range r {
		re, im := sum[2*i*n:], sum[(2*i+1)*n:]
		for j := range row {
			row[j] = scaled(complex(re[2*j]+im[2*j+1], im[2*j]-re[2*j+1]), 1/float64(c.fresh))
		}
	}
	clear(sum)
}
