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
	level        float64
	centre       float64
	core, skirts extent
	current      bool // it shows in the middle look, rather than only coming or going
}

// survey finds the stations in three looks.
type survey struct {
	looks *[3]look
	hertz float64   // cycles a frame
	level []float64 // of each cell, smoothed
	floor []float64
	noise float64 // the quietest antenna's power a frame
	best  int     // the antenna that is compared with itself at two frequencies
	peaks []station
	found []station
	kin   envelopes
	ranks []float64
}

func newSurvey(looks *[3]look, size int, hertz float64) *survey {
	cells := size / cellBins
	return &survey{looks: looks, hertz: hertz, level: make([]float64, cells), floor: make([]float64, cells), kin: newEnvelopes()}
}

// stations returns those on the air, strongest first. apart says if two frequencies are known to be different stations'.
func (v *survey) stations(apart func(a, b float64) bool) []station {
	v.peaks, v.found = v.peaks[:0], v.found[:0]
	measured := v.looks[0].measured + v.looks[1].measured + v.looks[2].measured
	if measured == 0 {
		return nil
	}
	for i := range v.level {
		v.floor[i] = (v.looks[0].power[i] + v.looks[1].power[i] + v.looks[2].power[i]) / float64(measured)
	}
	for i := range v.level {
		v.level[i] = around(v.floor, i)
	}
	v.findFloor()
	v.weighAntennas()

	doubt := max(1, math.Sqrt(10/float64(measured))) // few spectra give a rough level
	for i, level := range v.level {
		if level > occupied*doubt*v.floor[i] {
			v.addPeak(i, prominence*doubt)
		}
	}
	slices.SortFunc(v.peaks, func(a, b station) int { return cmp.Compare(b.level, a.level) })
	for _, peak := range v.peaks[:min(len(v.peaks), 8*MaxChannels)] {
		if !v.adopt(peak, apart) {
			v.found = append(v.found, peak)
		}
	}
	return v.found
}

// around returns the mean of a cell and its neighbours.
func around(power []float64, i int) float64 {
	i = min(max(i, 1), len(power)-2)
	return (power[i-1] + power[i] + power[i+1]) / 3
}

// findFloor sets the floor to the highest gentle curve that lies under the spectrum, in means of several cells.
func (v *survey) findFloor() {
	n := len(v.level)
	run := min(max(n/64, 4), 16)
	step := math.Pow(floorSlope, float64(run)/float64(n))
	means, highest := v.ranks[:0], 0.0
	for from := 0; from < n; from += run {
		var sum float64
		for _, level := range v.level[from:][:run] {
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
	for i := range v.floor {
		v.floor[i] = max(bias*means[i/run], deepest*highest)
	}
	v.noise, v.ranks = bias*slices.Min(means), means
	if quiet := v.quietLevel(2 * v.noise); quiet > 0 {
		v.noise = quiet
	}
}

// quietLevel returns the mean of the levels that are under a limit, or NaN if none is.
func (v *survey) quietLevel(limit float64) float64 {
	var sum, count float64
	for _, level := range v.level {
		if level < limit {
			sum, count = sum+level, count+1
		}
	}
	return sum / count
}

// weighAntennas refers the noise, which is that of the average antenna, to the quietest that is not dead.
func (v *survey) weighAntennas() {
	least, sum, live := math.Inf(1), 0.0, 0.0
	for antenna := range v.looks[0].typical {
		typical := v.looks[0].typical[antenna] + v.looks[1].typical[antenna] + v.looks[2].typical[antenna]
		if typical == 0 {
			continue
		}
		if sum, live = sum+typical, live+1; typical < least {
			least, v.best = typical, antenna
		}
	}
	if live > 0 {
		v.noise *= least / sum * live
	}
}

// addPeak notes a cell if it is the top of a hill that stands out by a given ratio.
func (v *survey) addPeak(top int, ratio float64) {
	level := v.level[top]
	if top > 0 && v.level[top-1] >= level || top+1 < len(v.level) && v.level[top+1] > level {
		return
	}
	low, ok := v.foot(top, -1, ratio)
	if !ok {
		return
	}
	high, ok := v.foot(top, 1, ratio)
	if !ok {
		return
	}
	peak := station{level: level, core: v.above(low, high, coreDepth*level), skirts: v.above(low, high, skirtDepth*level)}
	var moment, sum float64
	for i := v.cell(peak.core.low); i < v.cell(peak.core.high); i++ {
		moment, sum = moment+v.level[i]*(float64(i)+0.5), sum+v.level[i]
	}
	peak.centre = v.frequency(moment / sum)
	middle := around(v.looks[1].power, top) / float64(v.looks[1].measured)
	peak.current = middle > max(occupied*v.floor[top], level/100)
	v.peaks = append(v.peaks, peak)
}

// foot goes down one side of a hill, to the floor or the first deep valley. It fails if it meets higher ground first.
func (v *survey) foot(top, step int, ratio float64) (cell int, ok bool) {
	valley := top
	for i := top + step; i >= 0 && i < len(v.level); i += step {
		switch level := v.level[i]; {
		case level < v.level[valley]:
			if valley = i; level < vacant*v.floor[i] && level*ratio < 2*v.level[top] {
				return i, true
			}
		case level > v.level[top] || level == v.level[top] && step < 0:
			return valley, v.level[valley]*ratio < v.level[top]
		case level > v.level[valley]*ratio:
			return valley, true
		}
	}
	return valley, true
}

// above returns the extent of the cells from low to high that reach a level, as one does.
func (v *survey) above(low, high int, level float64) extent {
	for v.level[low] < level {
		low++
	}
	for v.level[high] < level {
		high--
	}
	return extent{v.frequency(float64(low)), v.frequency(float64(high + 1))}
}

// frequency returns that of a cell's lower edge, which is half a bin under its first.
func (v *survey) frequency(cell float64) float64 {
	return (cell-0.5/cellBins)/float64(len(v.level)) - 0.5
}

// cell returns the one whose lower edge is nearest to a frequency.
func (v *survey) cell(frequency float64) int {
	return int(math.Round((frequency + 0.5) * float64(len(v.level))))
}
