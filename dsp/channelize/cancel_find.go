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
	coherences     []float64
	kinds          []cellKind
	powers         []float64    // of a stretch's source, in each cell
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
		coherences: make([]float64, cells),
		powers:     make([]float64, cells),
		kinds:      make([]cellKind, cells),
		recent:     make([]complex128, antennas),
		noise:      make([]bool, cells),
		covered:    make([]bool, cells),
	}
}

// find returns which cells show the noise, and which it covers, stations and all. The floor is the reference's.
func (f *noiseFinder) find(cells []covariance, floor, levels []float64, reference int) (noise, covered []bool) {
	for cell, r := range cells {
		f.coherences[cell] = sign(f.signatures[cell], r, levels, reference)
		switch {
		case r.power(reference) > standsOut*floor[cell]:
			f.kinds[cell] = aboveFloor
		case f.coherences[cell] > leastCoherence:
			f.kinds[cell] = coherent
		default:
			f.kinds[cell] = incoherent
		}
	}
	clear(f.noise)
	clear(f.covered)
	for first := 0; first < len(cells); first++ {
		if f.kinds[first] != coherent {
			continue
		}
		end := f.follow(first, 1) + 1
		switch {
		case !f.broad(floor, first, end):
			clear(f.noise[first:end])
			continue // a later cell may start a better stretch
		case f.splatter(cells, reference, first, end):
			clear(f.noise[first:end])
		default:
			first = f.follow(first, -1) // it may begin with a hump
			for cell := max(first-guardCells, 0); cell < min(end+guardCells, len(cells)); cell++ {
				f.covered[cell] = true
			}
		}
		first = end - 1
	}
	return f.noise, f.covered
}

// sign sets a cell's signature, and returns its coherence.
func sign(signature []complex128, r covariance, levels []float64, reference int) (coherence float64) {
	clear(signature)
	for antenna, level := range levels {
		cross := r[antenna][reference]
		if antenna == reference || level == 0 || cross == 0 {
			continue
		}
		signature[antenna] = scaled(cross, math.Sqrt(levels[reference]/level)/r.power(reference))
		coherence += magnitude2(cross) / (r.power(antenna) * r.power(reference))
	}
	return coherence
}

// follow marks as noise the cells whose signature carries on from the first's, up the band or down it as far as another
// stretch, and returns the last.
func (f *noiseFinder) follow(first, step int) (last int) {
	const (
		loose  = 0.4  // of its length, by which a signature on the floor may differ from the recent ones
		strict = 0.15 // and one above the floor, if it is to be a hump of the noise and not a station
		turn   = 8    // radians across the band, by which cables and tuning may turn it unseen beneath a station
		share  = 0.25 // of a cell in the recent signature
	)
	copy(f.recent, f.signatures[first])
	last = first
	strays, hidden := 0, 0.0
	for cell := first; cell >= 0 && cell < len(f.kinds) && strays < strayCells; cell += step {
		if step < 0 && f.covered[cell] {
			break
		}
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
			f.noise[cell], last, strays, hidden = true, cell, 0, hidden*(1-share)
		}
	}
	return last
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

// splatter reports whether nearly all of a stretch's power lies within half a breadth. It is then a strong station,
// whose key clicks or phase noise reach as far as noise would.
func (f *noiseFinder) splatter(cells []covariance, reference, first, end int) bool {
	const faint = 0.8 // a coherence under which the receivers' noise shortens a signature, and only its direction counts
	var total, within, most float64
	last := first
	for cell := first; cell < end; cell++ {
		if f.noise[cell] {
			last = cell
		}
		f.powers[cell] = 0
		if f.noise[cell] || f.coherences[last] < faint && parallel(f.signatures[cell], f.signatures[last]) {
			f.powers[cell] = cells[cell].power(reference)
		}
		total, within = total+f.powers[cell], within+f.powers[cell]
		if leaving := cell - f.breadth/2; leaving >= first {
			within -= f.powers[leaving]
		}
		most = max(most, within)
	}
	return most > 0.9*total
}

// parallel reports whether two signatures point the same way, to within about 18°.
func parallel(a, b []complex128) bool {
	var ab, aa, bb float64
	for i := range a {
		ab += real(a[i])*real(b[i]) + imag(a[i])*imag(b[i])
		aa += magnitude2(a[i])
		bb += magnitude2(b[i])
	}
	return ab > 0.95*math.Sqrt(aa*bb)
}
