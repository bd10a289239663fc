package replay

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/unmix-sdr/unmix/dsp"
)

var le = binary.LittleEndian

// SampleType is how a file stores one complex sample: I, then Q.
type SampleType struct {
	name      string
	size      int                   // bytes
	format    dsp.Format            // in which it is delivered
	convert   func(dst, src []byte) // from little-endian to that format; nil if they are the same
	bigEndian bool
}

// Integer full scale stands for 1, and the middle of an unsigned range for 0.
var (
	cu8  = SampleType{name: "cu8", size: 2, format: dsp.CU8}
	ci8  = SampleType{name: "ci8", size: 2, format: dsp.CI8}
	ci16 = SampleType{name: "ci16", size: 4, format: dsp.CI16}
	cu16 = SampleType{name: "cu16", size: 4, format: dsp.CI16, convert: fromU16}
	ci24 = SampleType{name: "ci24", size: 6, format: dsp.CF32, convert: fromI24}
	ci32 = SampleType{name: "ci32", size: 8, format: dsp.CF32, convert: fromI32(0, 0x1p-31)}
	cu32 = SampleType{name: "cu32", size: 8, format: dsp.CF32, convert: fromI32(1<<31, 0x1p-31)}
	cf32 = SampleType{name: "cf32", size: 8, format: dsp.CF32}
	cf64 = SampleType{name: "cf64", size: 16, format: dsp.CF32, convert: fromF64}

	ci24in32 = SampleType{name: "ci24in32", size: 8, format: dsp.CF32, convert: fromI32(0, 0x1p-23)}

	sampleTypes = []SampleType{cu8, ci8, ci16, cu16, ci24, ci24in32, ci32, cu32, cf32, cf64}
)

// SampleTypeNames returns the little-endian types, spelt as most programs do.
func SampleTypeNames() (names []string) {
	for _, t := range sampleTypes {
		names = append(names, strings.Replace(t.name, "ci", "cs", 1))
	}
	return names
}

// ParseSampleType reads a name such as cs16, or SigMF's ci16_le. It is little-endian unless it ends in _be.
func ParseSampleType(text string) (*SampleType, error) {
	name, order, _ := strings.Cut(strings.Replace(strings.ToLower(text), "cs", "ci", 1), "_")
	for _, t := range sampleTypes {
		if t.name == name && (order == "" || order == "le" || order == "be") {
			t.bigEndian = order == "be" && t.size > 2
			return &t, nil
		}
	}
	if strings.HasPrefix(name, "r") {
		return nil, fmt.Errorf("%.40q is real-valued, and unmix needs complex (IQ) samples: record IQ, not audio", text)
	}
	return nil, fmt.Errorf("%.40q is no sample type: choose from %s", text, strings.Join(SampleTypeNames(), ", "))
}

func (t *SampleType) String() string {
	if t.bigEndian {
		return t.name + "_be"
	}
	return t.name
}

// Native returns the format in which the samples are delivered, and whether they are stored just so.
func (t *SampleType) Native() (dsp.Format, bool) { return t.format, t.convert == nil && !t.bigEndian }

// decode fills dst from as many stored samples, which it spoils. They may be dst itself if convert is nil.
func (t *SampleType) decode(dst, src []byte) {
	if t.bigEndian {
		swapBytes(src, t.size/2)
	}
	if t.convert != nil {
		t.convert(dst, src)
	}
}

// swapBytes reverses every value of the given width, in whole complex samples.
func swapBytes(b []byte, width int) {
	switch width {
	case 2:
		for ; len(b) >= 4; b = b[4:] {
			le.PutUint32(b, bits.RotateLeft32(binary.BigEndian.Uint32(b), 16))
		}
	case 3:
		for ; len(b) >= 3; b = b[3:] {
			b[0], b[2] = b[2], b[0]
		}
	case 4:
		for ; len(b) >= 8; b = b[8:] {
			le.PutUint64(b, bits.RotateLeft64(binary.BigEndian.Uint64(b), 32))
		}
	case 8:
		for ; len(b) >= 8; b = b[8:] {
			le.PutUint64(b, binary.BigEndian.Uint64(b))
		}
	}
}

func fromU16(dst, src []byte) {
	for ; len(src) >= 4 && len(dst) >= 4; dst, src = dst[4:], src[4:] {
		le.PutUint32(dst, le.Uint32(src)^0x8000_8000)
	}
}

func fromI24(dst, src []byte) {
	for ; len(src) >= 6 && len(dst) >= 8; dst, src = dst[8:], src[6:] {
		i, q := int32(le.Uint32(src)<<8), int32(le.Uint32(src[2:])&^0xff)
		putCF32(dst, float32(i)*0x1p-31, float32(q)*0x1p-31)
	}
}

// fromI32 converts 32-bit integers in which zero stands for 0, and one step for the given step.
func fromI32(zero uint32, step float32) func(dst, src []byte) {
	return func(dst, src []byte) { scaleI32(dst, src, zero, step) }
}

func scaleI32(dst, src []byte, zero uint32, step float32) {
	for ; len(src) >= 8 && len(dst) >= 8; dst, src = dst[8:], src[8:] {
		putCF32(dst, float32(int32(le.Uint32(src)-zero))*step, float32(int32(le.Uint32(src[4:])-zero))*step)
	}
}

func fromF64(dst, src []byte) {
	for ; len(src) >= 16 && len(dst) >= 8; dst, src = dst[8:], src[16:] {
		putCF32(dst, float32(math.Float64frombits(le.Uint64(src))), float32(math.Float64frombits(le.Uint64(src[8:]))))
	}
}

func putCF32(dst []byte, i, q float32) {
	le.PutUint32(dst, math.Float32bits(i))
	le.PutUint32(dst[4:], math.Float32bits(q))
}
