// Package symbol tells, from a snapshot and nothing else, how a station is modulated, and recovers its symbols.
package symbol

// Modulation names a kind of signal.
type Modulation string

// The modulations that are told apart.
const (
	BPSK    Modulation = "BPSK"
	QPSK    Modulation = "QPSK"
	PSK8    Modulation = "8PSK"
	QAM16   Modulation = "16-QAM"
	FSK     Modulation = "FSK"
	FM      Modulation = "FM"
	AM      Modulation = "AM"
	OOK     Modulation = "OOK"
	Carrier Modulation = "carrier"
	Noise   Modulation = "noise-like"
	Unknown Modulation = "unknown"
)

// Ample is the most samples that are read: a longer snapshot is cut to its latest.
const Ample = 1 << 15

// TraceSteps is the points to a symbol in the Trace of FSK and OOK.
const TraceSteps = 8

// Reading is what a snapshot shows.
type Reading struct {
	Modulation Modulation
	Offset     float64 // of the carrier or centre, in cycles a sample
	Bandwidth  float64 // occupied, in cycles a sample
	Rate       float64 // symbols a sample; 0 if it has none
	Locked     bool    // carrier and timing are recovered (PSK, QAM), or timing (FSK, OOK), or the carrier (AM, carrier)
	EVM        float64 // as a ratio of rms values; 0 unless PSK or QAM is locked

	// Symbols are those of PSK and QAM, at unit power and upright: BPSK on the real axis, QPSK on the diagonals.
	Symbols []complex64

	// Trace is the frequency of FSK and FM, or the envelope of AM and OOK, filtered and scaled to about ±1.
	// For FSK and OOK the symbols' centres lie at the multiples of TraceSteps, so that it folds into an eye diagram.
	Trace []float32
}

// Analyzer reads snapshots. The zero value is ready, and one goroutine uses it at a time.
type Analyzer struct{}

// Read describes the station in z. The Reading's slices are the caller's to keep.
func (a *Analyzer) Read(z []complex64) Reading {
	return Reading{Modulation: Unknown}
}
