package align

// State says whether a receiver is aligned with the first.
type State string

// The states, best first.
const (
	// Locked is aligned, or holding the last alignment through silence.
	Locked State = "locked"
	// Searching has not yet heard enough to tell.
	Searching State = "searching"
	// Unrelated has searched the whole range, and found that the receivers hear nothing in common.
	Unrelated State = "nothing in common"
)

// Offset is how one receiver stands against the first.
type Offset struct {
	State   State
	Start   float64 // its sample at the first receiver's sample 0, when it first locked: positive if it started earlier
	Lag     float64 // the same now, after drift and slips
	PPM     float64 // how much faster it samples
	Carrier float64 // Hz by which it hears a signal higher
	Slips   int     // times that either lost samples without saying so
	Slipped int64   // samples in all, by which those moved it
}

// Status describes an Aligner's receivers. It is never modified.
type Status struct {
	State     State    // the worst of theirs
	Receivers []Offset // the first is the reference, and always Locked
}
