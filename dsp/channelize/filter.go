package channelize

import (
	"math"
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// edgeBins is the narrowest edge whose response fits a spectrum's margins, to −80 dB.
const edgeBins = 24

// passband is a stretch of frequencies. Nothing passes outside its Width, which includes an Edge on either side.
type passband struct{ Centre, Width, Edge float64 }

// gain returns the response at a distance from the centre.
func (b passband) gain(distance float64) float32 {
	table := edgeTable()
	x := min(max((b.Width/2-math.Abs(distance))/b.Edge, 0), 1) * edgeSteps
	i := min(int(x), edgeSteps-1)
	return float32(table[i] + (x-float64(i))*(table[i+1]-table[i]))
}

const edgeSteps = 1024

// edgeTable rises from 0 to 1 as the integral of a bell that is as brief in time as Kaiser's window.
var edgeTable = sync.OnceValue(func() *[edgeSteps + 1]float64 {
	const beta = math.Pi * edgeBins / 8 // its main lobe then ends an eighth of a window away
	var table [edgeSteps + 1]float64
	for i := range edgeSteps {
		u := (2*float64(i)+1)/edgeSteps - 1
		table[i+1] = table[i] + math.Cosh(beta*math.Sqrt(1-u*u))
	}
	for i := range table {
		table[i] /= table[edgeSteps]
	}
	return &table
})

// filter takes a band out of a bank's spectra: shifted to 0 Hz, decimated, with unit gain and no delay.
type filter struct {
	decimation int
	fft        *dsp.FFT
	band       passband
	bin        int       // nearest to the centre
	gains      []float32 // of the bins round it, in the order of a transform
	narrow     dsp.Tile
}

// newFilter returns a filter for spectra of the given size. Its frame m is the input's frame m·decimation, a power of
// two up to an eighth of the size.
func newFilter(size, decimation int, band passband) *filter {
	n := size / decimation
	f := &filter{decimation: decimation, fft: dsp.NewFFT(n), gains: make([]float32, n)}
	f.SetBand(band)
	return f
}

// SetBand changes the band, which is no wider than 1/decimation, and has edges of edgeBins or more.
func (f *filter) SetBand(band passband) {
	n := len(f.gains)
	size := float64(n * f.decimation)
	f.band, f.bin = band, int(math.Round(band.Centre*size))
	for k := -n / 2; k < n/2; k++ {
		f.gains[k&(n-1)] = band.gain(float64(f.bin+k)/size-band.Centre) / float32(size)
	}
}

// eachRun pairs the bins within reach of a centre, in a wide transform, with those round 0 Hz in a narrow one. It gives
// them from the lowest up, in runs over which neither transform wraps round.
func eachRun(centre, reach, wideSize, narrowSize int, do func(wide, narrow, run int)) {
	for k := -reach; k < reach; {
		wide, narrow := (centre+k)&(wideSize-1), k&(narrowSize-1)
		run := min(wideSize-wide, narrowSize-narrow, reach-k)
		do(wide, narrow, run)
		k += run
	}
}

// Extract appends the band's frames in consecutive spectra to a CF32 block that they follow on from, and returns it. If
// that is nil, it begins one from the pool, unless there are no such frames.
func (f *filter) Extract(b *dsp.Block, pool *dsp.Pool, spectra ...spectrum) *dsp.Block {
	start, end := f.frame(spectra[0].Start), f.frame(spectra[len(spectra)-1].End)
	if start == end {
		return b
	}
	channels := spectra[0].Channels()
	if b == nil {
		b = pool.Get(dsp.Layout{Format: dsp.CF32, Channels: channels}, start, 0)
	}
	frames := b.Extend(int(end - start))
	for i := range spectra {
		f.pass(&spectra[i]).Store(frames[int(f.frame(spectra[i].Start)-start)*channels:])
	}
	return b
}

// frame returns the first of the filter's frames at or after one of the input's.
func (f *filter) frame(input int64) int64 {
	return (input + int64(f.decimation) - 1) / int64(f.decimation)
}

// pass returns the band's frames in a spectrum.
func (f *filter) pass(s *spectrum) dsp.Tile {
	n, step := len(f.gains), int64(f.decimation)
	start, end := f.frame(s.Start), f.frame(s.End)
	f.narrow.Resize(s.Channels(), n)
	reach := min(int(f.band.Width/2*float64(s.Len()))+2, n/2) // bins on either side that may pass
	f.narrow.Slice(reach, n-reach).Clear()
	eachRun(f.bin, reach, s.Len(), n, func(from, to, run int) {
		for row := range s.Rows { // a scan's spectra have left the cache, and runs are too short for the processor to guess
			vec.Prefetch(s.Row(row)[from:][:run])
		}
		for row := range s.Rows {
			vec.Product(f.narrow.Row(row)[to:][:run], s.Row(row)[from:], f.gains[to:])
		}
	})
	f.fft.Inverse(f.narrow, f.narrow)

	first := int(start - s.Origin/step)
	frames := f.narrow.Slice(first, first+int(end-start))
	// The bins gave the shift to the nearest whole bin, counted from the window's origin.
	rest := (f.band.Centre - float64(f.bin)/float64(s.Len())) * float64(step)
	(&dsp.Shifter{Frequency: -rest, Phase: -f.band.Centre*float64(s.Origin) - rest*float64(first)}).Shift(frames)
	return frames
}
