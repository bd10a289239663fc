package channelize

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// scanBins is how many bins make a cell, the unit in which the band is surveyed. Cell 0 is the lowest in frequency.
const scanBins = 4

// look is a run of spectra and their power.
type look struct {
	spectra  []spectrum
	measured []*spectrum // those of them that are summed below
	power    []float64   // of each cell, as the power a frame of white noise that would give as much
	squares  []float64   // of the same
	typical  []float64   // a typical bin's power on each antenna
}

func newLook(spectra, antennas, cells int) look {
	return look{
		spectra: make([]spectrum, 0, spectra),
		power:   make([]float64, cells), squares: make([]float64, cells), typical: make([]float64, antennas),
	}
}

func (l *look) clear() {
	l.spectra, l.measured = l.spectra[:0], l.measured[:0]
	clear(l.power)
	clear(l.squares)
	clear(l.typical)
}

// meter measures the power of spectra under a Hann taper, which across bins is a convolution of three taps.
// Antennas are brought to one level first, so that each has an equal say and any scale fits a float32.
type meter struct {
	tapered []float32 // two rows an antenna, of a stretch of bins that stays in cache
	ones    []float32
	power   []float32 // of each bin
	gains   []float32
	taps    [3]float32
}

const meterStretch = 512

func newMeter(antennas, size int) *meter {
	m := &meter{
		tapered: make([]float32, 2*antennas*meterStretch),
		ones:    make([]float32, 2*antennas),
		power:   make([]float32, size),
		gains:   make([]float32, antennas),
	}
	vec.Affine(m.ones, m.ones, 0, 1)
	return m
}

// add adds a spectrum's power to a look's.
func (m *meter) add(l *look, s *spectrum) {
	size := s.Len()
	var sum, live float64
	for antenna := range m.gains {
		m.gains[antenna] = 0
		if typical := typicalPower(s.IQ(antenna)); typical > 1e-70 && typical < 1e75 {
			m.gains[antenna] = float32(1 / math.Sqrt(typical))
			l.typical[antenna] += typical
			sum, live = sum+typical, live+1
		}
	}
	l.measured = append(l.measured, s)
	if live == 0 {
		return
	}

	// A receiver's DC spike lies in bin 0, wanders into the next, and is spread one further by the taper.
	const spike = 2
	for from := spike + 1; from < size-spike; from += meterStretch {
		n := min(meterStretch, size-spike-from)
		tapered := vec.Dense(m.tapered[:s.Rows*n], s.Rows, n)
		for row := range s.Rows {
			gain := m.gains[row/2]
			m.taps = [3]float32{-gain / 2, gain, -gain / 2}
			shifts := vec.Matrix{Rows: 3, Cols: n, Stride: 1, Data: s.Row(row)[from-1:]}
			vec.Mul(vec.Dense(tapered.Row(row), 1, n), vec.Dense(m.taps[:], 1, 3), shifts, nil)
		}
		vec.Product(tapered.Data, tapered.Data, tapered.Data)
		vec.Mul(vec.Dense(m.power[from:][:n], 1, n), vec.Dense(m.ones, 1, s.Rows), tapered, nil)
	}
	copy(m.power[:spike+1], m.power[spike+1:])
	copy(m.power[size-spike:], m.power[size-2*spike:])

	const taperGain = 1.5 // of noise power
	unit := sum / (live * live * taperGain * scanBins * float64(size))
	half := len(l.power) / 2
	addCells(l.power[:half], l.squares, m.power[size/2:], unit)
	addCells(l.power[half:], l.squares[half:], m.power, unit)
}

// addCells adds each cell's level to sums, and its square to squares.
func addCells(sums, squares []float64, bins []float32, unit float64) {
	squares = squares[:len(sums)]
	for cell := range sums {
		p := (*[scanBins]float32)(bins[cell*scanBins:])
		level := float64((p[0] + p[1]) + (p[2] + p[3]))
		if !(level < math.MaxFloat32) { // a tone without any noise can overflow
			level = math.MaxFloat32
		}
		level *= unit
		sums[cell] += level
		squares[cell] += level * level
	}
}

// typicalPower returns roughly the geometric mean of the tapered power of bins spread over the band.
// A float's bits are nearly its logarithm.
func typicalPower(re, im []float32) float64 {
	const samples = 64
	var bits uint64
	for k := len(re) / samples / 2; k < len(re); k += len(re) / samples {
		x := float64(re[k]) - (float64(re[k-1])+float64(re[k+1]))/2
		y := float64(im[k]) - (float64(im[k-1])+float64(im[k+1]))/2
		bits += math.Float64bits(x*x+y*y) / samples
	}
	return math.Float64frombits(bits)
}
