package channelize

import (
	"math"
	"slices"
)

const (
	noiseHertz    = 300e3 // what is narrower is a station: FM broadcasts, the widest that are common, take 250 kHz
	memorySpectra = 256   // that a cell's covariance is averaged over while nothing changes
	standsOut     = 2.0   // the ratio of powers that marks a station above the floor, or a change in a cell
	choiceRounds  = 32    // that an antenna's merit is averaged over
)

// planner turns a correlator into weights.
type planner struct {
	cells   []covariance
	spectra []int // behind each cell's covariance
	fresh   covariance
	weights [][]complex128 // for each cell and antenna

	breadth   int         // the fewest cells that noise covers
	floors    [][]float64 // each antenna's power in each cell, without the peaks that are narrower than noise
	levels    []float64   // each antenna's typical floor; 0 if it is of no use
	merits    []float64   // how far each antenna's stations stand above its floor
	rounds    int
	reference int

	finder *noiseFinder
	fit    *splineFit

	removed  float64 // dB, summed over the cells that were measured
	measured int64
}

func newPlanner(antennas, cells int, rate float64) *planner {
	breadth := int(math.Ceil(min(max(noiseHertz/rate, 1.0/16), 0.75) * float64(cells)))
	p := &planner{
		cells:   make([]covariance, cells),
		spectra: make([]int, cells),
		fresh:   table[complex128](antennas, antennas),
		weights: table[complex128](cells, antennas),
		breadth: breadth,
		floors:  table[float64](antennas, cells),
		levels:  make([]float64, antennas),
		merits:  make([]float64, antennas),
		finder:  newNoiseFinder(antennas, cells, breadth),
		fit:     newSplineFit(antennas, cells),
	}
	for cell := range p.cells {
		p.cells[cell] = table[complex128](antennas, antennas)
	}
	return p
}

// plan empties a correlator, and returns the weights for each cell and antenna, which are valid until the next call.
func (p *planner) plan(c *correlator) [][]complex128 {
	p.absorb(c)
	p.rounds++
	for antenna := range p.floors {
		p.assess(antenna)
	}
	p.chooseReference()
	p.dropUseless()
	noise, covered := p.finder.find(p.cells, p.floors[p.reference], p.levels, p.reference)
	if slices.Contains(noise, true) {
		p.fit.solve(p.weights, p.cells, noise, p.levels, p.reference)
	}
	for cell, w := range p.weights {
		if !covered[cell] {
			clear(w)
		}
		w[p.reference] = 1
		if p.rounds == 1 {
			p.measure(cell, p.cells[cell])
		}
	}
	return p.weights
}

// absorb averages the correlator into the cells. A cell forgets its past when its power changes, going in or coming out.
func (p *planner) absorb(c *correlator) {
	changed := func(a, b float64) bool { return max(a, b) > standsOut*min(a, b) }
	for cell, r := range p.cells {
		c.take(p.fresh, cell)
		p.spectra[cell] = min(p.spectra[cell], memorySpectra) + c.fresh
		share := float64(c.fresh) / float64(p.spectra[cell])
		if changed(r.power(p.reference), p.fresh.power(p.reference)) ||
			changed(r.output(p.weights[cell]), p.fresh.output(p.weights[cell])) {
			p.spectra[cell], share = 0, 1 // these spectra straddle the change, so they last for one fit only
		}
		for i, row := range r {
			for j := range row {
				row[j] = scaled(row[j], 1-share) + scaled(p.fresh[i][j], share)
			}
		}
		p.measure(cell, p.fresh)
	}
	c.fresh = 0
}

// measure counts what the weights remove from a cell, unless a station stands out there.
func (p *planner) measure(cell int, r covariance) {
	in, out := r.power(p.reference), r.output(p.weights[cell])
	if in > 0 && out > 0 && in <= standsOut*p.floors[p.reference][cell] {
		p.removed += 10 * math.Log10(in/out)
		p.measured++
	}
}

// assess updates an antenna's floor, level and merit. The floor is the spectrum's morphological opening.
func (p *planner) assess(antenna int) {
	floor := p.floors[antenna]
	for cell, r := range p.cells {
		floor[cell] = r.power(antenna)
	}
	p.slide(floor, 1)
	slices.Reverse(floor)
	clear(floor[:p.breadth-1]) // these windows reach outside the band
	p.slide(floor, -1)
	slices.Reverse(floor)

	merit := 0.0
	for cell, r := range p.cells {
		if power := r.power(antenna); floor[cell] > 0 && power > standsOut*floor[cell] {
			merit += math.Log(power / (standsOut * floor[cell]))
		}
	}
	p.merits[antenna] += (merit - p.merits[antenna]) / float64(min(p.rounds, choiceRounds))
	p.levels[antenna] = floor[len(floor)/2]
}

// slide replaces each value by the least of the breadth that starts there or, if sign is −1, by the greatest.
func (p *planner) slide(x []float64, sign float64) {
	for done := 1; done < p.breadth; done *= 2 {
		for i, next := range x[min(done, p.breadth-done):] {
			if sign*next < sign*x[i] {
				x[i] = next
			}
		}
	}
}

// chooseReference takes the antenna of most merit. A change turns the stations' phases, so it needs a clear reason.
func (p *planner) chooseReference() {
	toBeat := p.merits[p.reference]
	if p.rounds > 1 {
		toBeat = 1.25*toBeat + 1
	}
	if p.levels[p.reference] == 0 {
		toBeat = -1
	}
	for antenna, merit := range p.merits {
		if p.levels[antenna] > 0 && merit > toBeat {
			p.reference, toBeat = antenna, merit
		}
	}
}

// dropUseless zeroes the level of an antenna that is as good as dead, or that is a copy of the reference: it shares
// even the receiver's noise, and would cancel everything.
func (p *planner) dropUseless() {
	const dead, identical = 1e-20, 1 - 1e-8
	for antenna, level := range p.levels {
		same := 0
		for _, r := range p.cells {
			if magnitude2(r[antenna][p.reference]) >= identical*r.power(antenna)*r.power(p.reference) {
				same++
			}
		}
		if antenna != p.reference && (level < dead*p.levels[p.reference] || 2*same > len(p.cells)) {
			p.levels[antenna] = 0
		}
	}
}
