package channelize

import "math"

const (
	leastCoherence = 0.15 // squared, between the reference and another antenna: worth 0.7 dB
	strayCells     = 8    // in a row, with no station above the floor and no likeness to a stretch, end it
	guardCells     = 2    // by which the weights reach past the noise, since the beam smooths them as far
)

// noiseFinder tells noise from stations. Noise is a broad stretch of the floor over which the antennas are coherent,
// in a way that is steady from cell to cell.
type noiseFinder struct {
	breadth        int
	signatures     [][]complex128 // for each cell, every other antenna's coherence with the reference
	kinds          []cellKind
	recent         []complex128 // the signature of the last few cells of a stretch
	noise, covered []bool
}

type cellKind uint8

const (
	incoherent cellKind = iota // the receivers' own noise
	coherent
	aboveFloor // a station
)

func newNoiseFinder(antennas, cells, breadth int) *noiseFinder {
	return &noiseFinder{
		breadth:    breadth,
		signatures: table[complex128](cells, antennas),
		kinds:      make([]cellKind, cells),
		recent:     make([]complex128, antennas),
		noise:      make([]bool, cells),
		covered:    make([]bool, cells),
	}
}

// find returns which cells show the noise, and which it covers, stations and all. The floor is the reference's.
func (f *noiseFinder) find(cells []covariance, floor, levels []float64, reference int) (noise, covered []bool) {
	for cell, r := range cells {
		f.kinds[cell] = f.sign(f.signatures[cell], r, levels, reference)
		if r.power(reference) > standsOut*floor[cell] {
			f.kinds[cell] = aboveFloor
		}
	}
	clear(f.noise)
	clear(f.covered)
	for first := 0; first < len(cells); first++ {
		if f.kinds[first] != coherent {
			continue
		}
		end := f.follow(first)
		if !f.broad(floor[first:end], f.noise[first:end]) {
			clear(f.noise[first:end])
			continue
		}
		for cell := max(first-guardCells, 0); cell < min(end+guardCells, len(cells)); cell++ {
			f.covered[cell] = true
		}
		first = end - 1
	}
	return f.noise, f.covered
}

// sign sets a cell's signature, and returns whether it is coherent.
func (f *noiseFinder) sign(signature []complex128, r covariance, levels []float64, reference int) (kind cellKind) {
	clear(signature)
	for antenna, level := range levels {
		if both := r.power(antenna) * r.power(reference); antenna != reference && level > 0 && both > 0 {
			signature[antenna] = scaled(r[antenna][reference], 1/math.Sqrt(both))
		}
		if magnitude2(signature[antenna]) > leastCoherence {
			kind = coherent
		}
	}
	return kind
}

// follow marks as noise the cells whose signature carries on from the first's, and returns the cell after the last.
func (f *noiseFinder) follow(first int) (end int) {
	const (
		tolerance = 0.4 // of a signature's length
		turn      = 8   // radians across the band, by which cables and tuning may turn it unseen beneath a station
	)
	copy(f.recent, f.signatures[first])
	strays, hidden := 0, 0
	for cell := first; cell < len(f.kinds) && strays < strayCells; cell++ {
		if f.kinds[cell] == aboveFloor {
			hidden++
			continue
		}
		var distance, length float64
		for antenna, v := range f.signatures[cell] {
			distance += magnitude2(v - f.recent[antenna])
			length += magnitude2(f.recent[antenna])
		}
		allowed := tolerance + turn*float64(hidden)/float64(len(f.kinds))
		if f.kinds[cell] != coherent || distance > allowed*allowed*length {
			strays++
			continue
		}
		share := 0.25
		if distance > tolerance*tolerance*length {
			share = 1
		}
		for antenna, v := range f.signatures[cell] {
			f.recent[antenna] += scaled(v-f.recent[antenna], share)
		}
		f.noise[cell], end, strays, hidden = true, cell+1, 0, 0
	}
	return end
}

// broad reports whether a stretch is as broad as noise, and shows itself near its highest floor over a third of that
// breadth. The skirts of a station, or the valleys between several, do not.
func (f *noiseFinder) broad(floor []float64, noise []bool) bool {
	highest, shown := 0.0, 0
	for _, level := range floor {
		highest = max(highest, level)
	}
	for cell, level := range floor {
		if noise[cell] && standsOut*level >= highest {
			shown++
		}
	}
	return len(floor) >= f.breadth && 3*shown >= f.breadth
}
