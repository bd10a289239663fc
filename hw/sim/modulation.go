package sim

import (
	"fmt"
	"strings"
)

// Modulation is the kind of signal that a station sends.
type Modulation uint8

// The modulations. PSK and QAM have root-raised-cosine pulses.
const (
	QPSK     Modulation = iota
	BPSK                // on the real axis
	PSK8                // eight phases
	QAM16               // a square grid
	FM                  // by noise-like audio
	AM                  // likewise, with its carrier
	SSB                 // the upper sideband, in syllables
	FSK                 // two tones, with continuous phase
	OOK                 // on-off keying
	Gaussian            // band-limited noise, as OFDM nearly is
	Carrier             // unmodulated
)

// rollOff is the excess bandwidth of the root-raised-cosine pulses.
const rollOff = 0.35

var modulationNames = [...]string{
	QPSK: "qpsk", BPSK: "bpsk", PSK8: "8psk", QAM16: "16qam", FM: "fm", AM: "am", SSB: "ssb", FSK: "fsk", OOK: "ook",
	Gaussian: "gaussian", Carrier: "carrier",
}

func (m Modulation) String() string { return modulationNames[m] }

// ModulationNames lists the names that ParseModulation knows, for people to read.
func ModulationNames() string { return strings.Join(modulationNames[:], ", ") }

// ParseModulation undoes String, in either case.
func ParseModulation(name string) (Modulation, error) {
	for m, known := range modulationNames {
		if strings.EqualFold(name, known) {
			return Modulation(m), nil
		}
	}
	return 0, fmt.Errorf("unknown modulation %q: choose from %s", name, ModulationNames())
}
