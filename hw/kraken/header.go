package kraken

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

// HeaderSize is the bytes before each frame of Heimdall DAQ, on the wire and in an .iqf file.
const HeaderSize = 1024

// How each protocol's headers begin.
const (
	daqMagic = "\x5a\xb9\xf7\x2b"
	v2Magic  = "MCHQ"
)

// ErrNoFrame says that bytes do not begin as a header does.
var ErrNoFrame = errors.New("this is not a KrakenSDR frame: check that the port is the data port, 5000 or 8091")

var le, be = binary.LittleEndian, binary.BigEndian

// Header describes one of the Kraken's frames, whose payload is Length samples of each channel in turn.
type Header struct {
	Layout    dsp.Layout
	Length    int
	Rate      float64                  // samples a second; calibration frames have their own
	Frequency float64                  // Hz
	Gains     [dsp.MaxChannels]float64 // dB
	Index     uint32                   // counts frames of every type; always 0 in Heimdall v2
	Usable    bool                     // the payload is from the antennas, and calibrated
}

// PayloadSize returns the bytes that follow the header.
func (h *Header) PayloadSize() int { return h.Length * h.Layout.FrameSize() }

// Span returns how many samples of a data frame's rate a frame stands for, since calibration frames are not decimated. An
// empty one stands for a whole data frame.
func (h *Header) Span(data *Header) float64 {
	if h.Length == 0 || h.Rate == 0 || data.Length == 0 {
		return float64(data.Length)
	}
	return max(float64(h.Length)*data.Rate/h.Rate, 1)
}

func (h *Header) info() hw.Info {
	return hw.Info{Layout: h.Layout, Rate: h.Rate, Frequency: h.Frequency}
}

// ParseHeader reads a header of Heimdall DAQ (its iq_header.h), and refuses one that announces over 256 MiB.
func ParseHeader(data *[HeaderSize]byte) (Header, error) {
	const (
		atType, atChannels, atFrequency, atRate, atLength = 4, 28, 40, 56, 64
		atIndex, atDepth, atGains                         = 84, 100, 108
		atDelaySync, atIQSync, atNoiseSource              = 236, 240, 248

		dataFrame   = 0
		highestRate = 100e6
	)
	if string(data[:4]) != daqMagic {
		return Header{}, ErrNoFrame
	}
	word := func(at int) uint32 { return le.Uint32(data[at:]) }
	h := Header{
		Rate: float64(le.Uint64(data[atRate:])), Frequency: float64(le.Uint64(data[atFrequency:])), Index: word(atIndex),
	}
	if word(atLength) == 0 || word(atChannels) == 0 || word(atDepth) == 0 {
		return h, nil
	}
	format := dsp.CF32
	switch depth := word(atDepth); {
	case depth == 8:
		format = dsp.CU8
	case depth != 32:
		return Header{}, fmt.Errorf("a frame has samples of %d bits, where a KrakenSDR's have 32: check the port, and the server's version", depth)
	}
	if err := h.setSize(format, word(atChannels), word(atLength)); err != nil {
		return Header{}, err
	}
	for k := range h.Layout.Channels {
		h.Gains[k] = float64(word(atGains+4*k)) / 10
	}
	h.Usable = word(atType) == dataFrame && word(atDelaySync) == 1 && word(atIQSync) == 1 && word(atNoiseSource) == 0
	if h.Usable && (h.Rate == 0 || h.Rate > highestRate) {
		return Header{}, fmt.Errorf("a frame claims an impossible rate of %.0f S/s: check the server's daq_chain_config.ini", h.Rate)
	}
	return h, nil
}

func (h *Header) setSize(format dsp.Format, channels, length uint32) error {
	if channels < 1 || channels > dsp.MaxChannels || uint64(length)*uint64(channels)*uint64(format.Size()) > redial.MaxPayload {
		return fmt.Errorf("a frame announces %d channels of %d samples, and the limits are %d channels and %d MiB: shorten the server's frames",
			channels, length, dsp.MaxChannels, redial.MaxPayload>>20)
	}
	h.Layout, h.Length = dsp.Layout{Format: format, Channels: int(channels)}, int(length)
	return nil
}

// readV2Header reads a header of Heimdall v2, whose integers are big-endian and whose floats are not.
func readV2Header(c *redial.Conn) (h Header, err error) {
	const (
		atChannels, atLength, atPhaseState, atNoiseSource, atRetuning = 4, 8, 12, 16, 28

		size, sizePerChannel = 32, 8
		converged            = 4
	)
	data, err := c.Take(size)
	if err != nil {
		return h, err
	} else if string(data[:4]) != v2Magic {
		return h, ErrNoFrame
	}
	word := func(at int) uint32 { return be.Uint32(data[at:]) }
	if err := h.setSize(dsp.CU8, word(atChannels), word(atLength)); err != nil {
		return h, err
	}
	h.Usable = h.Length > 0 && word(atPhaseState) == converged && word(atNoiseSource) == 0 && word(atRetuning) == 0

	tuners, err := c.Take(sizePerChannel * h.Layout.Channels)
	if err != nil {
		return h, err
	}
	float := func(at int) float64 { return float64(math.Float32frombits(le.Uint32(tuners[at:]))) }
	h.Frequency = float(0)
	for k := range h.Layout.Channels {
		h.Gains[k] = float(sizePerChannel*k + 4)
		if h.Usable && (float(sizePerChannel*k) != h.Frequency || math.IsInf(h.Frequency, 0)) {
			return h, errors.New("the channels are tuned apart, so they cannot be separated: turn the server's wideband mode off")
		}
	}
	return h, nil
}
