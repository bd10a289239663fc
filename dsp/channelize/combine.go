package channelize

import (
	"cmp"
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Combiner puts channels back at their true frequency, phase and time, on lanes as wide as the input. It is a bank and
// its Filters in reverse, on the same windows: a small transform for each channel, and a large one back for each lane.
// One goroutine uses it at a time.
type Combiner struct {
	lanes  [][]*strand // by channel ID, so that the sums do not depend on the order of arrival
	fft    *dsp.FFT
	window dsp.Tile // of every lane
	hiss   dsp.Hiss
	at     int64 // the frames before it have been given

	narrow, wide dsp.Pool
}

// NewCombiner returns a Combiner for channels that were cut from spectra of the given size.
func NewCombiner(size, lanes int) *Combiner {
	c := &Combiner{lanes: make([][]*strand, lanes), fft: dsp.NewFFT(size), hiss: dsp.NewHiss(size)}
	c.window.Resize(lanes, size)
	return c
}

// Add copies a channel's next frames for a lane from a CF32 block of one channel. A jump in Start is a gap. Channels may
// be far ahead of each other, but not behind what Next has given.
func (c *Combiner) Add(lane int, channel *Channel, b *dsp.Block) {
	if b.Len() == 0 {
		return
	}
	i, found := slices.BinarySearchFunc(c.lanes[lane], channel.ID, func(s *strand, id int) int { return cmp.Compare(s.id, id) })
	if !found {
		c.lanes[lane] = slices.Insert(c.lanes[lane], i, newStrand(c.window.Len(), channel))
	}
	kept := c.narrow.Get(b.Layout, b.Start, b.Len())
	copy(kept.Data, b.Data)
	c.lanes[lane][i].history.Add(kept)
}

// Next returns the next CF32 block of all lanes within the frames from start up to end, which the caller releases.
// Wherever a lane has no channel, in frequency or in time, it has white noise whose power over the whole band is floor.
// But while no other lane has a channel, the first has a Sweep's Background, unless that is nil. So what
// is too weak for a channel of its own is not lost, and no lane hears the splatter of another's station.
//
// Everything before the frame complete has been added. Next looks up to a window ahead, and returns nil if complete is
// short of that, or if it has reached end. After the last Add, complete is math.MaxInt64.
func (c *Combiner) Next(start, end, complete int64, floor float64, background *dsp.Block) *dsp.Block {
	size := int64(c.window.Len())
	margin, hop := size/8, size/4*3
	start = max(start, c.at)
	origin := start/hop*hop - margin
	if start >= end || complete < origin+size {
		return nil
	}
	c.at = min(end, origin+margin+hop)
	for lane, strands := range slices.Backward(c.lanes) {
		occupied := false
		for _, s := range strands {
			occupied = s.moveTo(origin) || occupied
		}
		c.hiss.Seed(origin, lane)
		switch window := c.window.Select(lane, lane+1); {
		case lane == 0 && background != nil && floor > faintest:
			loadBackground(window, background.Samples()[start/hop*size-background.Start:])
			c.synthesize(window, strands, audible(floor))
		case occupied:
			c.hiss.Fill(window, audible(floor)/float64(size))
			c.synthesize(window, strands, audible(floor))
			background = nil
		default: // white noise is its own transform
			c.hiss.Fill(window, audible(floor))
		}
		c.lanes[lane] = slices.DeleteFunc(strands, func(s *strand) bool { return s.forget(c.at/hop*hop - margin) })
	}
	b := c.wide.Get(dsp.Layout{Format: dsp.CF32, Channels: len(c.lanes)}, start, int(c.at-start))
	c.window.Slice(int(start-origin), int(c.at-origin)).Store(b.Samples())
	return b
}

// faintest is the least power of a lane, since exact silence upsets a decoder's gain control.
const faintest = 1e-20

// audible returns a noise power that is finite and not zero.
func audible(power float64) float64 {
	if math.IsNaN(power) {
		return faintest
	}
	return min(max(power, faintest), dsp.Absurd*dsp.Absurd)
}

// loadBackground sets a lane's spectrum to an antenna's. The DC spike is left out, or it would come and go.
func loadBackground(lane dsp.Tile, bins []complex64) {
	lane.Load(bins)
	for part := range 2 {
		vec.Affine(lane.Row(part), lane.Row(part), 1/float32(lane.Len()), 0)
		lane.Row(part)[0] = 0
	}
}

// synthesize puts channels into a lane's spectrum of noise, and transforms it to frames.
func (c *Combiner) synthesize(lane dsp.Tile, strands []*strand, floor float64) {
	for _, s := range strands {
		if s.present {
			s.makeRoom(lane)
		}
	}
	for _, s := range strands {
		if s.present {
			s.addFrames(lane)
			s.addGaps(lane, &c.hiss, floor)
		}
	}
	c.fft.Inverse(lane, lane)
}
