package audio

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

const (
	memory   = 1.0 // seconds over which a centre is averaged: long against any run of FSK's ones or zeros
	stronger = 2   // the power, against the present station's, that draws the finder to another
	onset    = 4   // the rise in power from one frame to the next that is taken for a new transmission
)

// finder follows the centre of the strongest signal, which is the centroid of its spectrum: the carrier of AM, and the
// mean frequency of FM.
type finder struct {
	fft    *dsp.FFT
	window []float32
	half   int     // bins on either side of a centre that belong to its station
	decay  float64 // of the past's weight, in a frame

	segment dsp.Tile
	power   []float32 // from the lowest frequency up

	centre float64 // as an index of power
	weight float64 // the power that has gone into it
	last   float64 // the power round it in the last frame
}

// newFinder takes the width of a station in cycles a sample, and the length of a frame in seconds.
func newFinder(bins int, width, seconds float64) *finder {
	f := &finder{
		fft: dsp.NewFFT(bins), window: make([]float32, bins), power: make([]float32, bins),
		half: int(math.Ceil(min(width, 2) * float64(bins) / 2)), decay: math.Exp(-seconds / memory), centre: float64(bins / 2),
	}
	f.segment.Resize(1, bins)
	for i := range f.window { // Hann's, with every other sign turned, which puts 0 Hz in the middle of the spectrum
		hann := math.Pow(math.Sin(math.Pi*(float64(i)+0.5)/float64(bins)), 2)
		f.window[i] = float32(hann * float64(1-i%2*2) / float64(bins))
	}
	return f
}

// follow returns the station's frequency at the start and at the end of the next frame, in cycles a sample.
func (f *finder) follow(frame dsp.Tile) (from, to float64) {
	f.measure(frame)
	centroid, here := f.around(f.centre)
	if best, most := f.strongest(); most > stronger*here || here > onset*f.last {
		f.centre, _ = f.around(best)
		f.weight = 0
		centroid, here = f.around(f.centre)
		f.centre = centroid
	}
	from = f.centre
	if f.last, f.weight = here, f.weight*f.decay+here; here > 0 {
		f.centre += (centroid - f.centre) * here / f.weight
	}
	bins := float64(len(f.power))
	return from/bins - 0.5, f.centre/bins - 0.5
}

func (f *finder) measure(frame dsp.Tile) {
	clear(f.power)
	for at, n := 0, len(f.power); at < frame.Len(); at += n {
		for row := range frame.Rows {
			vec.Product(f.segment.Row(row), frame.Row(row)[at:], f.window)
		}
		f.fft.AddPowers(f.power, f.segment)
	}
}

// around returns the centroid and the power of a station at a centre.
func (f *finder) around(centre float64) (centroid, power float64) {
	middle, moment := int(math.Round(centre)), 0.0
	for i := max(middle-f.half, 0); i < min(middle+f.half+1, len(f.power)); i++ {
		power += float64(f.power[i])
		moment += float64(f.power[i]) * float64(i)
	}
	if !(power > 0) || math.IsInf(power, 0) {
		return centre, 0
	}
	return moment / power, power
}

// strongest returns the centre round which there is the most power.
func (f *finder) strongest() (centre, most float64) {
	sum := 0.0
	for i, p := range f.power {
		if sum += float64(p); i > 2*f.half {
			sum -= float64(f.power[i-2*f.half-1])
		}
		if sum > most {
			centre, most = float64(max(i-f.half, 0)), sum
		}
	}
	return centre, most
}
