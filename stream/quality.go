package stream

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/ica"
)

// verdicts are in order of caution, which settles a tie.
var verdicts = [...]ica.Verdict{ica.Searching, ica.Mixed, ica.Separated}

// Quality sums up how well a station was separated over many spans. The zero value is empty.
type Quality struct {
	frames [len(verdicts)]int64
	total  int64
	sinr   float64 // dB × frames
}

// Add takes in a station as it was heard for a number of frames.
func (q *Quality) Add(station ica.Station, frames int64) {
	const limit = 1000 // dB either way, so that the mean is finite
	q.frames[max(slices.Index(verdicts[:], station.Verdict), 0)] += frames
	q.total += frames
	if !math.IsNaN(station.SINR) {
		q.sinr += float64(frames) * min(max(station.SINR, -limit), limit)
	}
}

// SINR returns the mean over time of the estimate in dB.
func (q *Quality) SINR() float64 { return q.sinr / float64(max(q.total, 1)) }

// Verdict returns the one that held longest.
func (q *Quality) Verdict() ica.Verdict {
	return verdicts[slices.Index(q.frames[:], slices.Max(q.frames[:]))]
}

// Frames returns how long each verdict held.
func (q *Quality) Frames() map[ica.Verdict]int64 {
	frames := map[ica.Verdict]int64{}
	for i, verdict := range verdicts {
		frames[verdict] = q.frames[i]
	}
	return frames
}
