package dsp_test

import (
	"bytes"
	"math"
	"math/cmplx"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

var allFormats = []dsp.Format{dsp.CF32, dsp.CU8, dsp.CI8, dsp.CI16}

func TestFormatsOnTheWire(t *testing.T) {
	for _, c := range []struct {
		format dsp.Format
		name   string
		wire   []byte
		sample complex64
	}{
		{dsp.CF32, "cf32", []byte{0, 0, 0, 0x3f, 0, 0, 0, 0xc0}, 0.5 - 2i},
		{dsp.CU8, "cu8", []byte{255, 51}, 1 - 0.6i},
		{dsp.CI8, "ci8", []byte{0x40, 0x80}, 0.5 - 1i},
		{dsp.CI16, "ci16", []byte{0x01, 0x40, 0, 0x80}, 0.5 + 1.0/32768 - 1i},
	} {
		if c.format.String() != c.name || c.format.Size() != len(c.wire) {
			t.Errorf("%s is called %s and has %d bytes", c.name, c.format, c.format.Size())
		}
		const n = 11 // a vector and a tail
		wire, samples := bytes.Repeat(c.wire, n), make([]complex64, n)
		c.format.Decode(samples, wire)
		for _, z := range samples {
			if cmplx.Abs(complex128(z-c.sample)) > 1e-7 {
				t.Fatalf("%s: decoded %v, want %v", c.name, z, c.sample)
			}
		}
		encoded := make([]byte, len(wire)+1)
		c.format.Encode(encoded, samples)
		if !bytes.Equal(encoded, append(wire, 0)) {
			t.Errorf("%s: encoded % x, want % x", c.name, encoded, wire)
		}
	}
}

// throughWire returns z as it is after being sent in a format.
func throughWire(f dsp.Format, z []complex64) []complex64 {
	wire, received := make([]byte, len(z)*f.Size()), make([]complex64, len(z))
	f.Encode(wire, z)
	f.Decode(received, wire)
	return received
}

// A full-scale tone has an SNR of 6.02 dB a bit plus 1.76 dB.
func TestQuantisationNoise(t *testing.T) {
	const level = 0.98
	tone := make([]complex64, 10_001)
	for i := range tone {
		tone[i] = complex64(cmplx.Rect(level, 0.7391*float64(i)))
	}
	for _, f := range []dsp.Format{dsp.CU8, dsp.CI8, dsp.CI16} {
		var noise float64
		for i, z := range throughWire(f, tone) {
			noise += math.Pow(cmplx.Abs(complex128(z-tone[i])), 2) / float64(len(tone))
		}
		bits := float64(4 * f.Size())
		if snr, want := -10*math.Log10(noise), 6.02*bits+1.76; math.Abs(snr-want) > 0.5 {
			t.Errorf("%s: SNR %.1f dB, want %.1f", f, snr, want)
		}
	}
}

func TestLimitMarksClippingOnly(t *testing.T) {
	for f, largestClean := range map[dsp.Format]float32{
		dsp.CF32: 1e29, dsp.CU8: 126.5 / 127.5, dsp.CI8: 126.0 / 128, dsp.CI16: 32766.0 / 32768,
	} {
		for z, want := range map[complex64]int{complex(largestClean, -largestClean): 0, 1e35 - 1e35i: 2} {
			if got := vec.CountOver(dsp.Floats(throughWire(f, []complex64{z})), f.Limit()); got != want {
				t.Errorf("%s: %d values of %v are over the limit, want %d", f, got, z, want)
			}
		}
	}
}
