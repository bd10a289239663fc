package channelize

import (
	"math"
	"slices"
)

const (
	leastCoherence = 0.15 // squared, with the reference, summed over the other antennas: worth 0.7 dB
	strayCells     = 8    // in a row, with no station above the floor and no likeness to a stretch, end it
	guardCells     = 2    // by which the weights reach past the noise, since the beam smooths them as far
)

// noiseFinder tells noise from stations. Noise is a broad stretch of the floor over which the antennas are coherent,
// in a way that is steady from cell to cell.
type noiseFinder struct {
	breadth        int
	signatures     [][]complex128 // for each cell, how each other antenna hears what the reference does
	kinds          []cellKind
	recent         []complex128 // the signature of the last few cells of a stretch
	noise, covered []bool
}

type cellKind uint8

const (
	incoherent cellKind = iota // the receivers' own noise
	coherent
	aboveFloor // a station, or a hump of the noise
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
		f.kinds[cell] = sign(f.signatures[cell], r, levels, reference)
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
		if !f.broad(floor, first, end) {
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
func sign(signature []complex128, r covariance, levels []float64, reference int) cellKind {
	clear(signature)
	coherence := 0.0
	for antenna, level := range levels {
		cross := r[antenna][reference]
		if antenna == reference || level == 0 || cross == 0 {
			continue
		}
		signature[antenna] = scaled(cross, math.Sqrt(levels[reference]/level)/r.power(reference))
		coherence += magnitude2(cross) / (r.power(antenna) * r.power(reference))
	}
	if coherence > leastCoherence {
		return coherent
	}
	return incoherent
}

// follow marks as noise the cells whose signature carries on from the first's, and returns the cell after the last.
func (f *noiseFinder) follow(first int) (end int) {
	const (
		loose  = 0.4  // of its length, by which a signature on the floor may differ from the recent ones
		strict = 0.15 // and one above the floor, if it is to be a hump of the noise and not a station
		turn   = 8    // radians across the band, by which cables and tuning may turn it unseen beneath a station
		share  = 0.25 // of a cell in the recent signature
	)
	copy(f.recent, f.signatures[first])
	end = first + 1
	strays, hidden := 0, 0.0
	for cell := first; cell < len(f.kinds) && strays < strayCells; cell++ {
		var distance, length float64
		for antenna, v := range f.signatures[cell] {
			distance += magnitude2(v - f.recent[antenna])
			length += magnitude2(f.recent[antenna])
		}
		switch kind, change := f.kinds[cell], math.Sqrt(distance/length); {
		case kind == aboveFloor && change > strict:
			hidden += 1 / float64(len(f.kinds))
		case kind == incoherent || change > loose+turn*hidden:
			strays++
		default:
			for antenna, v := range f.signatures[cell] {
				f.recent[antenna] += scaled(v-f.recent[antenna], share)
			}
			f.noise[cell], end, strays, hidden = true, cell+1, 0, hidden*(1-share)
		}
	}
	return end
}

// broad reports whether a stretch holds a whole breadth of which a third lies on its highest floor, or nearly. A
// station with wide skirts does not, nor do several with valleys between them.
func (f *noiseFinder) broad(floor []float64, first, end int) bool {
	highest, shown := slices.Max(floor[first:end]), 0
	shows := func(cell int) bool {
		return cell >= first && f.noise[cell] && f.kinds[cell] == coherent && standsOut*floor[cell] >= highest
	}
	for cell := first; cell < end; cell++ {
		if shows(cell) {
			shown++
		}
		if shows(cell - f.breadth) {
			shown--
		}
		if cell+1-first >= f.breadth && 3*shown >= f.breadth {
			return true
		}
	}
	return false
}
