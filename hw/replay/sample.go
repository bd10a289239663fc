package replay

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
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
	ci24 = SampleType{name: "ci24", size: 6, format: dsp.CF32, convert: fromI32}
	ci32 = SampleType{name: "ci32", size: 8, format: dsp.CF32, convert: fromI32}
	cu32 = SampleType{name: "cu32", size: 8, format: dsp.CF32, convert: fromU32}
	cf32 = SampleType{name: "cf32", size: 8, format: dsp.CF32}
	cf64 = SampleType{name: "cf64", size: 16, format: dsp.CF32, convert: fromF64}

	ci24in32 = SampleType{name: "ci24in32", size: 8, format: dsp.CF32, convert: fromI24in32}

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
	width := t.size / 2
	switch {
	case width == 3:
		padded[t.bigEndian].Apply(dst, src, 0)
		src = dst
	case t.bigEndian:
		reversed[width].Apply(src, src, 0)
	}
	if t.convert != nil {
		t.convert(dst, src)
	}
}

var (
	// reversed makes big-endian numbers little-endian, by their width in bytes.
	reversed = map[int]*vec.Shuffle{2: arrange(2, 1, 0), 4: arrange(4, 3, 2, 1, 0), 8: arrange(8, 7, 6, 5, 4, 3, 2, 1, 0)}
	// padded makes 24-bit numbers the upper part of 32-bit ones, by whether they are big-endian.
	padded = map[bool]*vec.Shuffle{false: arrange(3, -1, 0, 1, 2), true: arrange(3, -1, 2, 1, 0)}
)

// arrange returns the shuffle that takes the given bytes of each number, and zero for −1.
func arrange(width int, bytes ...int) *vec.Shuffle {
	picks := make([]vec.Pick, len(bytes))
	for i, b := range bytes {
		picks[i].Byte = b
	}
	return vec.NewShuffle(width, picks)
}

func fromU16(dst, src []byte) {
	vec.Flip(dsp.View[int32](dst), dsp.View[int32](src), math.MinInt32|0x8000)
}

func fromI24in32(dst, src []byte) {
	vec.WidenI32(dsp.View[float32](dst), dsp.View[int32](src), 0x1p-23)
}

func fromI32(dst, src []byte) { vec.WidenI32(dsp.View[float32](dst), dsp.View[int32](src), 0x1p-31) }

func fromU32(dst, src []byte) {
	vec.Flip(dsp.View[int32](dst), dsp.View[int32](src), math.MinInt32)
	fromI32(dst, dst)
}

func fromF64(dst, src []byte) { vec.NarrowF64(dsp.View[float32](dst), dsp.View[float64](src)) }
