package channelize

// onsets remembers when each cell's power last leapt up.
type onsets struct {
	surveys int
	cells   []onset
}

type onset struct {
	held   float64 // the recent highest power, so that pauses in keying make no onsets
	survey int     // that saw the leap; 0 if none has
	before float64 // the power that it leapt from
}

// update compares the newest look with those up to an earlier one.
func (o *onsets) update(earlier, newest *look) {
	const leap, decay = 2.5, 0.6
	o.surveys++
	if len(earlier.measured) == 0 || len(newest.measured) == 0 {
		return
	}
	perEarlier, perNewest := 1/float64(len(earlier.measured)), 1/float64(len(newest.measured))
	for i := range o.cells {
		c := &o.cells[i]
		c.held = max(decay*c.held, around(earlier.power, i)*perEarlier)
		if around(newest.power, i)*perNewest > leap*c.held {
			c.survey, c.before = o.surveys, c.held
		}
	}
}

// together reports whether two cells last leapt at the same time.
func (o *onsets) together(i, j int) bool {
	a, b := o.cells[i].survey, o.cells[j].survey
	return a > 0 && b > 0 && max(a-b, b-a) <= 1
}
