package align

// settle turns a rough match into a tracker, by measurements within the frames that both receivers hold. It also returns
// the last of them that was coherent, if any was.
func (a *Aligner) settle(f *follower, m match, both stretch) (t tracker, best measurement) {
	const mostFrames = 40 * snippet
	t, length := a.approach(f, m, both)
	take := func(at int64) {
		if a.meter.measure(&a.measurement, &a.reference, &f.History, t.clock, at, length); a.measurement.coherent() {
			t.update(&a.measurement, a.options.Rate)
			best = a.measurement
		}
	}
	start := both.centre(m.at, length)
	follow := func(frames int64) (end int64) {
		for end = start; end == start || end < start+frames && end+length/2 <= both.to; end += length {
			take(end)
		}
		return end
	}

	// Once round to settle the carrier, and with it the drift, and afresh for the lag, which was rough enough to bias it.
	if follow(4 * length); !best.coherent() {
		return t, best
	}
	t.restart(start, a.carrier())
	owed := mostFrames - (follow(mostFrames) - start)

	// Then backwards: for any frames still owed, and on to where the output waits, in steps that grow as the drift becomes sure.
	earliest, waiting := both.centre(both.from, length), both.centre(a.at, length)
	for at := start; at > waiting || owed > 0 && at > earliest; {
		step := length
		if owed -= length; owed <= 0 {
			step = max(length, (start-at)/2)
		}
		at = max(at-step, earliest)
		take(at)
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
		for _, offset := range a.searcher.carriers(&a.reference, &f.History, near, limit) {
			t, n := newTracker(clock{at: near.at, lag: float64(near.lag), frequency: offset}, a.carrier()), int64(snippet)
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
				return best, length
			}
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
