// Package dsp is the signal processing under unmix: sample formats, the blocks in which samples travel, and the planar
// tiles on which they are worked.
package dsp

import (
	"unsafe"

	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Format is the encoding of one complex sample: I then Q, little-endian. Integer full scale stands for 1.
type Format uint8

// The formats in which samples travel.
const (
	CF32 Format = iota // float32
	CU8                // unsigned bytes about 127.5: RTL-SDR
	CI8                // signed bytes: HackRF
	CI16               // signed 16-bit words
)

// Absurd is the magnitude from which a float is taken for damage rather than signal.
const Absurd = 1e30

var formats = [...]struct {
	name   string
	size   int
	limit  float32
	decode func(dst []float32, src []byte) (clipped int)
	encode func(dst []byte, src []float32)
}{
	CF32: {"cf32", 8, Absurd,
		func(dst []float32, src []byte) int { copy(dst, View[float32](src)); return 0 },
		func(dst []byte, src []float32) { copy(dst, View[byte](src)) }},
	CU8: {"cu8", 2, 127.0 / 127.5, vec.WidenU8, vec.NarrowU8},
	CI8: {"ci8", 2, 127.0 / 128,
		func(dst []float32, src []byte) int { return vec.WidenI8(dst, View[int8](src)) },
		func(dst []byte, src []float32) { vec.NarrowI8(View[int8](dst), src) }},
	CI16: {"ci16", 4, 32767.0 / 32768,
		func(dst []float32, src []byte) int { return vec.WidenI16(dst, View[int16](src)) },
		func(dst []byte, src []float32) { vec.NarrowI16(View[int16](dst), src) }},
}

func (f Format) String() string { return formats[f].name }

// Size returns the bytes in one complex sample.
func (f Format) Size() int { return formats[f].size }

// Limit returns the magnitude from which a decoded I or Q is clipped or, for floats, absurd.
func (f Format) Limit() float32 { return formats[f].limit }

// Decode fills dst from the samples at the start of src, and returns how many I or Q values are clipped. Floats never are.
func (f Format) Decode(dst []complex64, src []byte) (clipped int) {
	return formats[f].decode(Floats(dst), src[:len(dst)*f.Size()])
}

// Encode writes src to the start of dst. Integers are rounded, and saturate at full scale.
func (f Format) Encode(dst []byte, src []complex64) {
	formats[f].encode(dst[:len(src)*f.Size()], Floats(src))
}

// Floats views complex samples as their I and Q values.
func Floats(z []complex64) []float32 { return View[float32](z) }

// Words views CI16 samples as their I and Q values.
func Words(samples []byte) []int16 { return View[int16](samples) }

// Bytes views complex samples as CF32.
func Bytes(z []complex64) []byte { return View[byte](z) }

// View reinterprets memory without copying it. Every platform that unmix builds for is little-endian.
func View[To, From any](s []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}
