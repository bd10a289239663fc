package align

// settle turns a rough match into a tracker, by measurements within the frames that both receivers hold. It also returns
// the last of them that was coherent, if any was.
func (a *Aligner) settle(f *follower, m match, both stretch) (t tracker, best measurement) {
	const mostFrames = 40 * snippet
	t, length := a.approach(f, m, both)
	follow := func(from, frames int64) {
		for at := from; at == from || at < from+frames && at+length/2 <= both.to; at += length {
			if a.meter.measure(&a.measurement, &a.reference, &f.History, t.clock, at, length); a.measurement.coherent() {
				t.update(&a.measurement, a.options.Rate)
				best = a.measurement
			}
		}
	}

	// Once round to settle the carrier, and with it the drift, and again for the lag.
	start := both.centre(m.at, length)
	if follow(start, 4*length); best.coherent() {
		t.guessDrift(a.carrier())
		follow(both.centre(min(start, both.to-mostFrames+length/2), length), mostFrames)
	}
	return t, best
}

// approach returns a first tracker, and the frames that its measurements need. Where the receivers share little, those
// are more than a snippet, and the envelopes may have missed the lag by more than a measurement reaches.
func (a *Aligner) approach(f *follower, m match, both stretch) (best tracker, length int64) {
	limit := 0.25 // cycles a frame of carrier offset
	if a.carrier() > 0 {
		limit = min(max(2*mostDrift*a.carrier(), 1e-3), 0.5)
	}
	m.at = both.centre(m.at, snippet)
	most := -1.0 // information in a frame
	for _, miss := range [...]int64{0, -reach, reach, -2 * reach, 2 * reach, -3 * reach, 3 * reach} {
		near := match{lag: m.lag + miss, at: m.at}
		t := newTracker(near, a.searcher.carrier(&a.reference, &f.History, near, limit), a.carrier())
		n := int64(snippet)
		for ; ; n *= 2 {
			a.meter.measure(&a.measurement, &a.reference, &f.History, t.clock, both.centre(m.at, n), n)
			if a.measurement.nextLength() <= n || 2*n > both.len() {
				break
			}
		}
		if density := a.measurement.information / float64(n); density > most {
			best, length, most = t, n, density
		}
		if most*snippet >= enough {
			break
		}
	}
	return best, length
}

// carrier returns the tuning in cycles a frame. It is 0 if that is unknown, or too low to say anything of the drift.
func (a *Aligner) carrier() float64 {
	if carrier := a.options.Frequency / a.options.Rate; carrier*mostDrift > offsetError {
		return carrier
	}
	return 0
}
