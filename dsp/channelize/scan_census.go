package channelize

import (
	"cmp"
	"math"
	"slices"
)

// What makes a station, as ratios of power.
const (
	occupied   = 2.5   // a peak to the floor, with the usual number of spectra
	vacant     = 1.4   // the level to the floor, where a station has ended
	prominence = 4     // a peak to the valley between it and a higher one
	coreDepth  = 0.1   // the level to the peak, where a station's core ends
	skirtDepth = 0.001 // and where its skirts do
	floorSlope = 300   // the most by which the floor rises across the whole band
	rollOff    = 30    // how far a receiver's own filter may lower the floor in the outer part of the band
	outerPart  = 0.07  // on either side
	deepest    = 1e-9  // the floor to the highest peak; below it is the taper's leakage and rounding
)

// extent is a stretch of frequencies.
type extent struct{ low, high float64 }

func (e extent) centre() float64 { return (e.low + e.high) / 2 }
func (e extent) width() float64  { return e.high - e.low }

func (e extent) join(o extent) extent { return extent{min(e.low, o.low), max(e.high, o.high)} }

// reach returns how far e extends from a frequency.
func (e extent) reach(from float64) float64 { return max(from-e.low, e.high-from) }

// station is a peak of the spectrum, with those that belong to it.
type station struct {
	top          int // cell
	level        float64
	centre       float64
	core, skirts extent
	joined       bool // it has peaks at the ends of its core
	current      bool // it shows in the middle look, rather than only coming or going
}

// census finds the stations in three looks.
type census struct {
	looks     *[3]look
	hertz     float64   // cycles a frame
	level     []float64 // of each cell, smoothed
	floor     []float64
	noise     float64 // the quietest antenna's power a frame
	best      int     // the antenna that is compared with itself at two frequencies
	peaks     []station
	found     []station
	envelopes envelopes
	onsets    onsets
	blames    []blame // of each cell
	means     []float64
}

func newCensus(looks *[3]look, size int, hertz float64) *census {
	cells := size / scanBins
	return &census{
		looks: looks, hertz: hertz,
		level: make([]float64, cells), floor: make([]float64, cells),
		envelopes: newEnvelopes(), onsets: onsets{cells: make([]onset, cells)}, blames: make([]blame, cells),
	}
}

// stations returns those on the air, strongest first. apart says if two frequencies are known to be different stations'.
func (c *census) stations(apart func(a, b float64) bool) []station {
	c.peaks, c.found = c.peaks[:0], c.found[:0]
	measured := len(c.looks[0].measured) + len(c.looks[1].measured) + len(c.looks[2].measured)
	if measured == 0 {
		return nil
	}
	for i := range c.level {
		c.floor[i] = (c.looks[0].power[i] + c.looks[1].power[i] + c.looks[2].power[i]) / float64(measured)
	}
	for i := range c.level {
		c.level[i] = around(c.floor, i)
	}
	if earlier := &c.looks[0]; len(earlier.measured) > 0 {
		c.onsets.update(earlier, &c.looks[2])
	} else {
		c.onsets.update(&c.looks[1], &c.looks[2])
	}
	c.findFloor()
	c.weighAntennas()

	doubt := max(1, math.Sqrt(10/float64(measured))) // few spectra give a rough level
	for i, level := range c.level {
		if level > occupied*doubt*c.floor[i] {
			c.addPeak(i)
		}
	}
	c.joinTones(apart)
	slices.SortFunc(c.peaks, func(a, b station) int { return cmp.Compare(b.level, a.level) })
	for _, peak := range c.peaks[:min(len(c.peaks), 8*MaxChannels)] {
		if !c.adopt(peak, apart) {
			c.found = append(c.found, peak)
		}
	}
	return c.found
}

// around returns the mean of a cell and its neighbours.
func around(power []float64, i int) float64 {
	i = min(max(i, 1), len(power)-2)
	return (power[i-1] + power[i] + power[i+1]) / 3
}

// findFloor sets the floor to the highest gentle curve that lies under the spectrum, in means of several cells.
func (c *census) findFloor() {
	n := len(c.level)
	run := min(max(n/64, 4), 16)
	step := math.Pow(floorSlope, float64(run)/float64(n))
	means, highest := c.means[:0], 0.0
	for from := 0; from < n; from += run {
		var sum float64
		for _, level := range c.level[from:][:run] {
			sum += level
		}
		means, highest = append(means, sum/float64(run)), max(highest, sum)
	}
	outer := int(math.Ceil(outerPart * float64(len(means))))
	for i := range outer {
		means[i] *= rollOff
		means[len(means)-1-i] *= rollOff
	}
	for i := 1; i < len(means); i++ {
		means[i] = min(means[i], means[i-1]*step)
	}
	for i := len(means) - 2; i >= 0; i-- {
		means[i] = min(means[i], means[i+1]*step)
	}
	const bias = 1.1 // the least of several means is under the truth
	for i := range c.floor {
		c.floor[i] = max(bias*means[i/run], deepest*highest)
	}
	c.noise, c.means = bias*slices.Min(means), means
	if quiet := c.quietLevel(2 * c.noise); quiet > 0 {
		c.noise = quiet
	}
}

// quietLevel returns the mean of the levels that are under a limit, or NaN if none is.
func (c *census) quietLevel(limit float64) float64 {
	var sum, count float64
	for _, level := range c.level {
		if level < limit {
			sum, count = sum+level, count+1
		}
	}
	return sum / count
}

// weighAntennas refers the noise, which is that of the average antenna, to the quietest that is not dead.
func (c *census) weighAntennas() {
	least, sum, live := math.Inf(1), 0.0, 0.0
	for antenna := range c.looks[0].typical {
		typical := c.looks[0].typical[antenna] + c.looks[1].typical[antenna] + c.looks[2].typical[antenna]
		if typical == 0 {
			continue
		}
		if sum, live = sum+typical, live+1; typical < least {
			least, c.best = typical, antenna
		}
	}
	if live > 0 {
		c.noise *= least / sum * live
	}
}

// at returns a cell's level. The band is a circle.
func (c *census) at(cell int) float64 { return c.level[cell&(len(c.level)-1)] }

// addPeak notes a cell if it is the top of a hill that stands out.
func (c *census) addPeak(top int) {
	level := c.level[top]
	if c.at(top-1) >= level || c.at(top+1) > level {
		return
	}
	// A burst that few spectra hold has deep valleys by chance.
	var sum, squares float64
	for i := range c.looks {
		sum, squares = sum+c.looks[i].power[top], squares+c.looks[i].squares[top]
	}
	const ample = 7 // spectra
	ratio := prominence * max(1, ample*squares/(sum*sum))
	low, ok := c.foot(top, -1, ratio)
	if !ok {
		return
	}
	high, ok := c.foot(top, 1, ratio)
	if !ok {
		return
	}
	peak := station{top: top, level: level, core: c.above(low, high, coreDepth*level), skirts: c.above(low, high, skirtDepth*level)}
	peak.centre = c.centroid(peak.core)
	middle := around(c.looks[1].power, top) / float64(len(c.looks[1].measured))
	peak.current = middle > max(occupied*c.floor[top], level/100)
	c.peaks = append(c.peaks, peak)
}

// foot goes down one side of a hill, to the floor or the first valley that is deep by a ratio. It fails if it meets
// higher ground first. The wider the hill, the longer the level must stay at the floor.
func (c *census) foot(top, step int, ratio float64) (cell int, ok bool) {
	valley, flat := top, 0
	for distance := 1; distance < len(c.level); distance++ {
		i := top + step*distance
		level := c.at(i)
		if level < c.at(valley) && flat == 0 {
			valley = i
		}
		if flat++; level > vacant*c.floor[i&(len(c.floor)-1)] {
			flat = 0
		}
		switch {
		case 16*flat > distance:
			return i - step*(flat-1), true
		case level > c.at(valley)*ratio:
			return valley, true
		case level > c.level[top]:
			return valley, false
		}
	}
	return valley, true
}

// above returns the extent of the cells from low to high that reach a level, as one does.
func (c *census) above(low, high int, level float64) extent {
	for c.at(low) < level {
		low++
	}
	for c.at(high) < level {
		high--
	}
	return extent{c.frequency(float64(low)), c.frequency(float64(high + 1))}
}

// centroid returns the mean frequency of the power in an extent.
func (c *census) centroid(e extent) float64 {
	var moment, sum float64
	for i, end := c.cell(e.low), c.cell(e.high); i < end; i++ {
		moment, sum = moment+c.at(i)*(float64(i)+0.5), sum+c.at(i)
	}
	return c.frequency(moment / sum)
}

// frequency returns that of a cell's lower edge, which is half a bin under its first.
func (c *census) frequency(cell float64) float64 {
	return (cell-0.5/scanBins)/float64(len(c.level)) - 0.5
}

// cell returns the one whose lower edge is nearest to a frequency.
func (c *census) cell(frequency float64) int {
	return int(math.Round((frequency + 0.5) * float64(len(c.level))))
}
