package align

import "math"

const (
	mostDrift   = 120e-6         // by which two crystals may differ, with a margin
	offsetError = 0.02 / snippet // cycles a frame by which a first estimate of the carrier offset may be out
	leastJump   = 1.5            // frames; fading can mimic less
)

// tracker estimates a follower's clock. Each measurement is compared with the average of those before it, for as long
// as the same stations are on: how it has moved gives the drift and the carrier, precisely and whatever the stations.
// The average itself, once it is clean, gives the lag.
type tracker struct {
	clock
	lagLag, lagDrift, driftDrift float64 // the covariance of a Kalman filter, with the lag counted from the average's

	average spectra
	seen    int     // measurements in it
	doubt   float64 // the variance of the lag
	prior   float64 // the same before this average began
	moved   float64 // frames that this average has moved the lag by

	last      int64   // the last measurement's frame
	lastPhase float64 // its phase against the average, in cycles
	memory    float64 // frames of phase behind the frequency
}

// newTracker starts from a rough clock. carrier is the tuning in cycles a frame, or 0 if unknown. If it is known, the
// carrier offset gives the drift, since one crystal drives both tuner and sampler.
func newTracker(rough clock, carrier float64) tracker {
	t := tracker{clock: rough, driftDrift: square(mostDrift), doubt: square(reach)}
	if carrier > 0 {
		t.drift = min(max(-t.frequency/carrier, -mostDrift), mostDrift)
		t.driftDrift = square(0.03*t.drift) + square(1e-8+offsetError/carrier)
	}
	return t
}

// restart forgets all that was measured but the clock, from frame at on.
func (t *tracker) restart(at int64, carrier float64) {
	memory := t.memory
	*t = newTracker(t.from(at), carrier)
	t.memory = memory
}

// update takes a coherent measurement, made by the tracker's own clock. It returns the frames by which the lag jumped,
// if it did.
func (t *tracker) update(m *measurement, rate float64) (jump float64) {
	const (
		wander = 1e-8    // of a crystal, in a second
		memory = 1 << 14 // looks in the average
	)
	dt := float64(m.at - t.at)
	t.clock = t.from(m.at)
	t.lagLag += dt * (2*t.lagDrift + dt*t.driftDrift)
	t.lagDrift += dt * t.driftDrift
	t.driftDrift += square(wander) * math.Abs(dt) / rate

	late, variance, likeness := m.against(&t.average)
	jumped := likeness > 0 && square(late) > max(36*(t.lagLag+variance), square(leastJump))
	if jumped { // or else the stations' phases have moved, in a way that looks like it
		if alone, _ := m.late(); math.Abs(alone-late) > math.Abs(alone) {
			likeness = 0
		}
	}
	if likeness < 0.8 {
		t.updateFrequency(m, 0, false, rate)
		t.prior, t.average, t.seen, t.moved = t.doubt+t.lagLag, m.spectra, 1, 0
		t.doubt, t.lagLag, t.lagDrift = t.prior, 0, 0
		if t.driftDrift > square(1e-6) { // the drift is yet to be learned, and must not be from this one's noise
			_, own, _ := m.against(&m.spectra)
			t.lagLag = min(own/2, square(reach))
		}
		return t.anchor()
	}

	before, total := t.lag, t.lagLag+variance
	if jumped {
		jump = t.jump(late, variance)
	} else {
		t.lag += t.lagLag / total * late
		t.drift = min(max(t.drift+t.lagDrift/total*late, -mostDrift), mostDrift)
		t.driftDrift -= t.lagDrift * t.lagDrift / total
		t.lagLag, t.lagDrift = t.lagLag*variance/total, t.lagDrift*variance/total
	}
	m.shift(t.lag-before, 0)
	phase := m.phaseAgainst(&t.average)
	t.updateFrequency(m, phase/(2*math.Pi), true, rate)
	m.shift(0, phase)
	t.average.add(&m.spectra, memory)
	if t.seen++; t.seen&(t.seen-1) == 0 || t.seen%16 == 0 {
		jump += t.anchor()
	}
	return jump
}

// anchor weighs the lag that the average gives against what was known before it began. It returns the frames by which
// the two differ, if they cannot both be right.
func (t *tracker) anchor() (jump float64) {
	late, variance := t.average.late()
	late += t.moved
	if t.seen >= 4 && square(late) > max(36*(t.prior+variance), square(leastJump)) {
		jump, t.prior = late-t.moved, square(reach)
	}
	// Their errors are mostly the same bias, which does not average out: the better of the two counts.
	gain := square(t.prior) / (square(t.prior) + square(variance))
	step := gain*late - t.moved
	t.average.shift(step, 0)
	// A lag that was once well known is still known to within what it has moved since.
	t.lag, t.moved, t.doubt = t.lag+step, t.moved+step, min(t.prior, variance, square(math.Sqrt(t.doubt)+math.Abs(step)))
	return jump
}

// jump moves the lag by about the given frames, and returns by how many. Samples are lost whole, so if it is near a
// whole number, all that was known of the fraction still holds.
func (t *tracker) jump(frames, variance float64) float64 {
	if whole := math.Round(frames); square(frames-whole) < max(9*variance, square(0.3)) && whole != 0 {
		frames = whole
	} else {
		t.lagLag, t.lagDrift = variance, 0
	}
	t.lag += frames
	return frames
}

// updateFrequency takes a measurement's phase against the average, in cycles, which counts if the two are alike.
func (t *tracker) updateFrequency(m *measurement, phase float64, alike bool, rate float64) {
	const longest = 0.5 // seconds of memory
	dt, usual := float64(m.at-t.last), float64(max(hop(rate), m.frames()))
	switch {
	// From one measurement to the next, the phase may have gone round more than once.
	case square(m.sharp) > 16*m.sharpVariance && math.Abs(m.sharp)*min(math.Abs(dt), 2*usual) > 0.25:
		t.frequency, t.memory = t.frequency+m.sharp, 0
	case alike && dt > 0 && (dt < 2*usual || dt < t.memory/4):
		t.memory = min(t.memory+dt, max(longest*rate, dt))
		t.frequency += math.Remainder(phase-t.lastPhase-t.frequency*dt, 1) / t.memory
	}
	t.last, t.lastPhase = m.at, phase
}

// hop returns the frames from one measurement to the next: 10 ms, so that a slip is mended within 50.
func hop(rate float64) int64 { return max(int64(rate/100), snippet) }

// steer returns the clock to apply from frame at on, given the one applied so far. It corrects only what is beyond
// doubt, so that receivers on one clock are left still, and aligned ones untouched.
func (t *tracker) steer(applied clock, at int64, rate float64, fresh bool) clock {
	const (
		slowest = 4e-5 // cycles a frame; less may be fading, and the separator follows it as well
		nearest = 0.02 // frames
	)
	applied, wanted := applied.from(at), t.from(at)
	miss, doubt := wanted.lag-applied.lag, nearest+2*math.Sqrt(t.doubt+t.lagLag)
	if applied.lag == 0 {
		doubt = 1.5 * (doubt + nearest)
	}
	if math.Abs(t.frequency) > slowest+0.3/max(t.memory, snippet) || applied.frequency != 0 && math.Abs(t.frequency) > slowest/2 {
		applied.frequency = t.frequency
	} else {
		applied.frequency = 0
	}

	// Fading can mimic a drift for a while, so one that comes with no carrier offset must first move the lag.
	shown := math.Abs(t.drift) > 1e-6 && (applied.drift != 0 || math.Abs(miss) > doubt)
	drifting := square(t.drift) > 25*t.driftDrift && (shown || applied.frequency != 0)
	switch applied.drift = 0; {
	case drifting && (fresh || math.Abs(miss) > 0.5):
		applied.lag, applied.drift = wanted.lag, t.drift
	case drifting:
		applied.drift = t.drift + miss/float64(8*hop(rate))
	case math.Abs(miss) > doubt:
		if applied.lag = wanted.lag; math.Abs(math.Round(wanted.lag)-wanted.lag) < nearest {
			applied.lag = math.Round(wanted.lag)
		}
	}
	return applied
}
