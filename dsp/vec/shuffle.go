package vec

import (
	"encoding/binary"
	"slices"
)

const (
	shuffled     = 16  // bytes that one instruction picks from, and gives
	shuffleSteps = 8   // that the kernel takes at a time
	maxItem      = 256 // bytes
)

// Pick names a byte of a source item. A negative Byte stands for zero.
type Pick struct{ Row, Byte int }

// Shuffle makes each item of its output from the bytes of the same item in some rows: to take a channel out of frames, to
// put channels together, or to reorder the bytes of numbers. It never changes, so any goroutine may use it.
type Shuffle struct {
	picks  []Pick
	stride int // bytes from one source item to the next
	rows   int

	period int     // the fewest items that fill whole vectors
	phases [][]int // for each of those vectors, the terms that are ORed into it
	reach  int     // bytes of a row that the terms of one period read
}

// A term is a vector of picks from one load, as two numbers, and then that load's row and offset.
const termSize = 4

// NewShuffle returns a Shuffle with a pick for each byte of an output item, of up to 256.
func NewShuffle(stride int, picks []Pick) *Shuffle {
	s := &Shuffle{picks: picks, stride: stride, period: shuffled / min(len(picks)&-len(picks), shuffled)}
	var wanted []Pick
	for item := range s.period {
		for _, p := range picks {
			if s.rows = max(s.rows, p.Row+1); p.Byte >= 0 {
				p.Byte += item * stride
			}
			wanted = append(wanted, p)
		}
	}
	for vector := range slices.Chunk(wanted, shuffled) {
		s.phases = append(s.phases, s.terms(vector))
	}
	return s
}

// terms returns the fewest that give the wanted bytes, which it spoils.
func (s *Shuffle) terms(wanted []Pick) (terms []int) {
	const nothing = 0x80 // as the pick of an instruction
	for {
		load := Pick{Byte: -1}
		for _, p := range wanted {
			if p.Byte >= 0 && (load.Byte < 0 || p.Byte < load.Byte) {
				load = p
			}
		}
		if load.Byte < 0 {
			return terms
		}
		picks := slices.Repeat([]byte{nothing}, shuffled)
		for i, p := range wanted {
			if p.Row == load.Row && p.Byte >= 0 && p.Byte < load.Byte+shuffled {
				picks[i], wanted[i].Byte = byte(p.Byte-load.Byte), -1
			}
		}
		terms = append(terms, int(binary.LittleEndian.Uint64(picks)), int(binary.LittleEndian.Uint64(picks[8:])), load.Row, load.Byte)
		s.reach = max(s.reach, load.Byte+shuffled)
	}
}

// Apply fills dst with whole items, from rows that begin pitch bytes apart in src. dst may be src if the items are of one
// size that divides 16.
func (s *Shuffle) Apply(dst, src []byte, pitch int) {
	size, done := len(s.picks), 0
	if spare := len(src) - (s.rows-1)*pitch - s.reach; accelerated && spare >= 0 && pitch >= 0 {
		dstStep, srcStep := s.period*size, s.period*s.stride
		steps := min(len(dst)/dstStep, spare/srcStep+1) &^ (shuffleSteps - 1)
		for phase, terms := range s.phases {
			if steps > 0 {
				shuffleSIMD(dst[phase*shuffled:], src, terms, len(terms)/termSize, steps, dstStep, srcStep, pitch)
			}
		}
		done = steps * s.period
	}
	var item [maxItem]byte
	for ; done < len(dst)/size; done++ {
		for i, p := range s.picks {
			if p.Byte >= 0 {
				item[i] = src[p.Row*pitch+done*s.stride+p.Byte]
			}
		}
		copy(dst[done*size:], item[:size])
	}
}
