package ica

import (
	"math/bits"

	"github.com/unmix-sdr/unmix/dsp"
)

// frames is something to learn from.
type frames interface {
	// gather converts the frames that c picks into dst, and returns dst.
	gather(dst *dsp.Tile, c comb) dsp.Tile
	// format returns what the frames were received as.
	format() dsp.Format
}

// stretch is the frames from up to to. Frames are counted as they were received, so gaps leave no hole.
type stretch struct{ from, to int64 }

func (s stretch) len() int { return int(s.to - s.from) }

func (s stretch) centre() float64 { return float64(s.from+s.to) / 2 }

// middle returns the n frames in the middle of s.
func (s stretch) middle(n int) stretch {
	first := s.from + int64(s.len()-n)/2
	return stretch{first, first + int64(n)}
}

// comb picks frames: teeth of width consecutive frames, one somewhere in each pitch frames.
type comb struct {
	from                int64
	teeth, width, pitch int
	phase               int // combs that differ in phase alone share no frame
}

// whole picks every frame of s.
func (s stretch) whole() comb { return comb{from: s.from, teeth: 1, width: s.len(), pitch: s.len()} }

// thin picks one frame of s in each stride, in teeth of the given width.
func (s stretch) thin(stride, width, phase int) comb {
	if stride == 1 {
		return s.whole()
	}
	return comb{from: s.from, teeth: s.len() / (stride * width), width: width, pitch: stride * width, phase: phase}
}

// snippets picks at most the given number of runs of width frames, spread over s.
func (s stretch) snippets(most, width int) comb {
	teeth := min(most, s.len()/width)
	return comb{from: s.from, teeth: teeth, width: width, pitch: s.len() / max(teeth, 1)}
}

// tooth returns where tooth k begins. Teeth are jittered, so that no two carriers alias onto each other.
func (c *comb) tooth(k int) int64 {
	const golden = 0x9E3779B97F4A7C15 // 2⁶⁴/φ
	slots := c.pitch
	if c.width > 1 { // a division would be much of a single frame's cost
		slots /= c.width
	}
	jitter, _ := bits.Mul64(uint64(k)*uint64(k)*golden, uint64(slots))
	slot := int(jitter) + c.phase
	if slot >= slots {
		slot -= slots
	}
	return c.from + int64(k*c.pitch+slot*c.width)
}

// stride returns the number of frames between neighbours that c picks, within a tooth if it has any.
func (c *comb) stride() int {
	if c.width > 1 {
		return 1
	}
	return c.pitch
}
