package ica

import (
	"cmp"
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// remembered is the number of stations whose direction is kept, so that they get their ID back when they return.
const remembered = 1024

// identity is a transmitter, known by its direction.
type identity struct {
	id       int
	steering []complex128   // at the amplitude at which each antenna last heard it
	drift    []complex128   // how that moves in a frame, against its own phase
	scales   []float64      // that balanced the antennas then
	centre   float64        // the frame for which the steering holds
	former   [][]complex128 // its steering before the last few jumps, to which it may return
	weights  []complex128   // that last carried it
	lane     int            // that last carried it
	heard    int64          // the frame up to which it was on
}

// hear updates what is known of a transmitter from a piece over which it was on, or stayed on.
func (who *identity) hear(steering []complex128, scales []float64, piece stretch, stayed bool) {
	const driftMemory = 1 << 11 // frames
	centre, drift := piece.centre(), make([]complex128, len(steering))
	if stayed && cmat.Likeness(steering, who.steering) < 0.9 {
		const jumpsKept = 4
		who.former = append(who.former[max(len(who.former)-jumpsKept+1, 0):], who.steering)
	} else if stayed {
		// Bring the past to the new vector's phase and length, which a fit leaves open or estimates poorly.
		turn := cmat.Dot(steering, who.steering) * complex(1/(cmat.Energy(who.steering)+silence), 0)
		span := max(centre-who.centre, 1)
		cmat.AddScaled(drift, complex(1/(span+driftMemory), 0), steering)
		cmat.AddScaled(drift, -turn*complex(1/(span+driftMemory), 0), who.steering)
		cmat.AddScaled(drift, turn*complex(driftMemory/(span+driftMemory), 0), who.drift)
	}
	who.steering, who.drift, who.scales, who.centre, who.heard = steering, drift, scales, centre, piece.to
}

// expected returns the steering vector that its drift leads to by the middle of a piece.
func (who *identity) expected(piece stretch) []complex128 {
	const farthest = 1 << 12 // frames
	steering := slices.Clone(who.steering)
	cmat.AddScaled(steering, complex(min(piece.centre()-who.centre, farthest), 0), who.drift)
	return steering
}

// hasBeen reports whether the transmitter had a balanced steering vector before one of its last jumps.
func (who *identity) hasBeen(balanced []complex128, scales []float64) bool {
	var room [dsp.MaxChannels]complex128
	return slices.ContainsFunc(who.former, func(steering []complex128) bool {
		return cmat.Likeness(balanced, balanceIn(room[:len(steering)], steering, scales)) > 0.995
	})
}

// register is the transmitters heard most lately.
type register struct {
	known  []*identity
	lastID int
}

// recall returns the transmitter that is likeliest to have the given steering vector, among those that are not taken,
// or else a new one. scales balance the antennas' gains.
func (r *register) recall(steering []complex128, scales []float64, taken []*identity) *identity {
	// A random direction comes within this sine² of a given one with a chance of 10⁻⁵, or as near that as a real channel
	// allows.
	tolerance := min(max(math.Pow(1e-5, 1/float64(max(len(steering)-1, 1))), 0.01), 0.1)
	var best *identity
	most, balanced, other := 1-tolerance, balance(steering, scales), make([]complex128, len(steering))
	for _, k := range r.known {
		if likeness := cmat.Likeness(balanced, balanceIn(other, k.steering, scales)); likeness > most && !slices.Contains(taken, k) {
			best, most = k, likeness
		}
	}
	if best != nil {
		return best
	}
	if len(r.known) == remembered {
		oldest := slices.Index(r.known, slices.MinFunc(r.known, func(a, b *identity) int { return cmp.Compare(a.heard, b.heard) }))
		r.known = slices.Delete(r.known, oldest, oldest+1)
	}
	r.lastID++
	r.known = append(r.known, &identity{id: r.lastID, lane: -1, steering: steering, heard: math.MaxInt64})
	return r.known[len(r.known)-1]
}

// balancing returns the scales that bring each antenna to unit power, so that receivers' gains do not count.
func balancing(R cmat.Matrix) []float64 {
	scales := make([]float64, R.Rows)
	for i := range scales {
		scales[i] = 1 / math.Sqrt(real(R.At(i, i))+silence)
	}
	return scales
}

func balance(steering []complex128, scales []float64) []complex128 {
	return balanceIn(make([]complex128, len(steering)), steering, scales)
}

func balanceIn(dst, steering []complex128, scales []float64) []complex128 {
	for i, h := range steering {
		dst[i] = complex(real(h)*scales[i], imag(h)*scales[i])
	}
	return dst
}
