package ica

// Station is a transmitter, as it is heard during one Span.
type Station struct {
	ID       int          // from 1, in order of appearance; one that returns from the same direction keeps its own
	Lane     int          // the output that carries it, from 0
	Level    float64      // mean power on its lane, in dB against full scale
	SINR     float64      // estimated, in dB
	Steering []complex128 // how each antenna hears it, relative to the best one
	Verdict  Verdict
}

// Verdict says how far a lane can be trusted to hold one station.
type Verdict string

// The verdicts.
const (
	// Separated is one station, with the others nulled as far as the noise allows.
	Separated Verdict = "separated"
	// Mixed is several stations that the antennas cannot part.
	Mixed Verdict = "mixed"
	// Searching is a signal too weak or too brief, so far, for its weights to be sure.
	Searching Verdict = "searching"
)

// Span is a stretch of frames over which the same stations are on. Its Stations are never modified.
type Span struct {
	Start, End int64
	Stations   []Station // in order of lane
}
