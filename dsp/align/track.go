package align

import (
	"math"
	"math/cmplx"
)

// mostDrift is the most by which two crystals may differ, with a margin.
const mostDrift = 120e-6

// tracker estimates a follower's clock from measurements: its lag and drift by a Kalman filter, and its carrier by how
// the phase moves from one to the next.
type tracker struct {
	clock
	lagLag, lagDrift, driftDrift float64 // covariance

	memory   float64 // frames of phase behind the frequency
	previous measurement
	outliers int
}

// newTracker starts from a rough lag and carrier. One crystal drives both tuner and sampler, so the carrier tells the
// drift, if the tuning is known: carrier is that in cycles a frame, or 0.
func newTracker(m match, frequency, carrier float64) tracker {
	t := tracker{clock: clock{at: m.at, lag: float64(m.lag), frequency: frequency}, lagLag: 4, driftDrift: square(mostDrift)}
	t.guessDrift(carrier)
	return t
}

func (t *tracker) guessDrift(carrier float64) {
	if carrier > 0 {
		t.drift = min(max(-t.frequency/carrier, -mostDrift), mostDrift)
		t.driftDrift, t.lagDrift = square(0.1*t.drift)+square(1e-8+0.1/snippet/carrier), 0
	}
}

// update takes a coherent measurement, made by the tracker's own clock. It returns the frames by which the lag jumped,
// if it did.
func (t *tracker) update(m *measurement, rate float64) (jump float64) {
	t.updateFrequency(m, rate)

	// Crystals wander by some 0.01 ppm in a second.
	dt := float64(m.at - t.at)
	t.clock = t.from(m.at)
	t.lagLag += dt * (2*t.lagDrift + dt*t.driftDrift)
	t.lagDrift += dt * t.driftDrift
	t.driftDrift += square(1e-8) * math.Abs(dt) / rate

	total := t.lagLag + m.lateVariance
	if square(m.late) > max(36*total, square(0.6)) {
		if t.outliers++; t.outliers < 2 {
			return 0
		}
		t.lag, t.lagLag, t.lagDrift, t.outliers = t.lag+m.late, m.lateVariance, 0, 0
		return m.late
	}
	t.outliers = 0
	t.lag += t.lagLag / total * m.late
	t.drift = min(max(t.drift+t.lagDrift/total*m.late, -mostDrift), mostDrift)
	t.driftDrift -= t.lagDrift * t.lagDrift / total
	t.lagLag, t.lagDrift = t.lagLag*m.lateVariance/total, t.lagDrift*m.lateVariance/total
	return 0
}

func (t *tracker) updateFrequency(m *measurement, rate float64) {
	const longest = 0.5 // seconds of memory
	var turn complex128
	var then, now float64
	for bin, v := range m.cross {
		turn, then, now = turn+v*cmplx.Conj(t.previous.cross[bin]), then+power(t.previous.cross[bin]), now+power(v)
	}
	dt := float64(m.at - t.previous.at)
	t.previous = *m
	switch {
	// From one measurement to the next, the phase may have gone round more than once.
	case square(m.sharp) > 16*m.sharpVariance && math.Abs(m.sharp*dt) > 0.25:
		t.frequency, t.memory = t.frequency+m.sharp, 0
	case power(turn) > 0.6*then*now && dt > 0 && (dt < 2*float64(hop(rate)) || dt < t.memory/4): // the same stations are on
		t.memory = min(t.memory+dt, max(longest*rate, dt))
		t.frequency += math.Remainder(cmplx.Phase(turn)/(2*math.Pi)-t.frequency*dt, 1) / t.memory
	}
}

// hop returns the frames from one measurement to the next: 10 ms, so that a slip is mended within 50.
func hop(rate float64) int64 { return max(int64(rate/100), snippet) }

// steer returns the clock to apply from frame at on, given the one applied so far. It corrects only what is beyond
// doubt, so that receivers on one clock are left still, and aligned ones untouched.
func (t *tracker) steer(applied clock, at int64, rate float64, fresh bool) clock {
	const (
		slowest = 4e-5 // cycles a frame; less may be fading, and the separator follows it as well
		nearest = 0.03 // frames
	)
	applied, wanted := applied.from(at), t.from(at)
	miss, doubt := wanted.lag-applied.lag, max(nearest, 4*math.Sqrt(t.lagLag))
	if limit := slowest / 2; math.Abs(t.frequency) > 2*limit || applied.frequency != 0 && math.Abs(t.frequency) > limit {
		applied.frequency = t.frequency
	} else {
		applied.frequency = 0
	}

	drifting := square(t.drift) > 16*t.driftDrift && math.Abs(t.drift) > 1e-7
	switch applied.drift = 0; {
	case drifting && (fresh || math.Abs(miss) > 0.5):
		applied.lag, applied.drift = wanted.lag, t.drift
	case drifting:
		applied.drift = t.drift + miss/float64(8*hop(rate))
	case math.Abs(miss) > doubt:
		if applied.lag = wanted.lag; math.Abs(math.Round(wanted.lag)-wanted.lag) < doubt/2 {
			applied.lag = math.Round(wanted.lag)
		}
	}
	return applied
}
