package channelize

import (
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Survey is a glance at a band: enough to tell which way of working across it would suit.
type Survey struct {
	Signals int  // that stand above the floor, apart in frequency
	Noisy   bool // the first two antennas hear something in common over most of the band
}

// SurveyOf looks at some thousands of frames from two or more antennas.
func SurveyOf(antennas [][]complex64) (s Survey) {
	const bins = 256
	var (
		windowed dsp.Tile
		taper    [bins]float32
		powers   [bins][2]float64
		cross    [bins]complex128
	)
	for t := range taper {
		taper[t] = float32(math.Pow(math.Sin(math.Pi*(float64(t)+0.5)/bins), 4))
	}
	fft := dsp.NewFFT(bins)
	windowed.Resize(2, bins)
	for from := 0; from+bins <= len(antennas[0]); from += bins / 2 {
		for k := range 2 {
			windowed.Select(k, k+1).Load(antennas[k][from:])
		}
		for row := range windowed.Rows {
			vec.Product(windowed.Row(row), windowed.Row(row), taper[:])
		}
		fft.Forward(windowed, windowed)
		a, b := vec.Complex{Re: windowed.Row(0), Im: windowed.Row(1)}, vec.Complex{Re: windowed.Row(2), Im: windowed.Row(3)}
		for bin := range bins {
			u, v := a.At(bin), b.At(bin)
			powers[bin][0] += real(u)*real(u) + imag(u)*imag(u)
			powers[bin][1] += real(v)*real(v) + imag(v)*imag(v)
			cross[bin] += u * complex(real(v), -imag(v))
		}
	}

	levels, common := make([]float64, bins), 0
	for bin, p := range powers {
		levels[bin] = math.Sqrt(p[0] * p[1])
		if math.Hypot(real(cross[bin]), imag(cross[bin])) > 0.8*levels[bin] {
			common++
		}
	}
	// A signal begins 6 dB over the floor and ends within 3 dB of it, so that ripple on its skirts is not another.
	floor, within := slices.Sorted(slices.Values(levels))[bins/5], false
	for k := range bins {
		level := levels[(k+bins/2)%bins]
		if !within && level > 4*floor {
			s.Signals++
		}
		within = level > 4*floor || within && level > 2*floor
	}
	s.Noisy = common > bins*3/4
	return s
}
