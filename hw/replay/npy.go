package replay

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
)

const maxNPYHeader = 64 << 10 // bytes

// The header is a Python dict, with its keys in any order.
var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([cfiu])(\d+)['"]`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)
	npyLength  = regexp.MustCompile(`\d+`)
)

func isNPY(h *head) bool { return h.has(0, "\x93NUMPY") }

// An npyArray is what a NumPy header says.
type npyArray struct {
	stored *SampleType // nil if it is real
	shape  []int64     // without axes of length 1; the last varies fastest in the file
	offset int64       // of the data
}

func parseNPY(d *description, h *head, file *io.SectionReader) error {
	a, err := readNPYHeader(h, file)
	if err != nil {
		return err
	}
	shape, values := a.shape, int64(1) // in a sample
	if a.stored == nil {
		switch last := len(shape) - 1; {
		case d.options.Format == nil:
			return errors.New("the array is real-valued, and unmix needs complex (IQ) samples: if it holds pairs of I and Q, give --format")
		case last > 0 && shape[last] == 2:
			shape = shape[:last]
		case last > 0:
			return errors.New("the array is real-valued, and its I and Q do not lie side by side: save it as complex64")
		default:
			values = 2
		}
	}
	if len(shape) > 2 {
		return fmt.Errorf("the array has %d axes: save it as samples by channels, or channels by samples", len(shape))
	}
	if slices.Contains(shape, 0) {
		return errNoSamples
	}
	shape = append(shape, 1, 1)
	frames, channels := shape[0]/values, shape[1]
	wanted := int64(d.options.Channels)
	if d.planar = channels > 1 && channels != wanted && (frames < channels || frames == wanted); d.planar {
		frames, channels = channels, frames
	}
	if err := d.setLayout(a.stored, channels); err != nil {
		return err
	}
	size := int64(d.stored.size)
	if a.stored != nil {
		size = int64(a.stored.size)
	}
	end := a.offset + int64(min(float64(frames)*float64(channels)*float64(size), endless))
	if end > file.Size() {
		warnCut(d.name)
	}
	if !d.planar {
		return d.add(a.offset, min(end, file.Size()), 0)
	}
	piece, lacking := (end-a.offset)/d.frameSize(), (max(end-file.Size(), 0)+int64(d.stored.size)-1)/int64(d.stored.size)
	if piece > lacking { // what is lacking is the end of the last channel
		d.segments = []segment{{path: d.path, offset: a.offset, frames: piece - lacking, piece: piece}}
	}
	return nil
}

func readNPYHeader(h *head, file *io.SectionReader) (a npyArray, err error) {
	const atVersion, atLength = 6, 8
	at, length := int64(atLength+4), int64(le.Uint32(h[atLength:]))
	if h[atVersion] == 1 {
		at, length = atLength+2, int64(le.Uint16(h[atLength:]))
	}
	if length > maxNPYHeader {
		return a, fmt.Errorf("the NumPy header has %d bytes, and the limit is %d: save the array again with numpy.save", length, maxNPYHeader)
	}
	text := make([]byte, length)
	if _, err := file.ReadAt(text, at); err != nil {
		return a, errors.New("the NumPy header is cut short: copy the file again")
	}
	dtype, order, shape := npyType.FindSubmatch(text), npyFortran.FindSubmatch(text), npyShape.FindSubmatch(text)
	if order == nil || shape == nil {
		return a, errors.New("the NumPy header is damaged: it lacks the shape or the order, so save the array again")
	}
	if dtype == nil {
		return a, errors.New("the array does not hold plain numbers: save it as complex64")
	}
	if string(dtype[2]) == "c" {
		stored, ok := map[string]SampleType{"8": cf32, "16": cf64}[string(dtype[3])]
		if !ok {
			return a, errors.New("the array is neither complex64 nor complex128: save it as one of them")
		}
		stored.bigEndian = string(dtype[1]) == ">"
		a.stored = &stored
	}
	for _, digits := range npyLength.FindAll(shape[1], -1) {
		if n, _ := strconv.ParseInt(string(digits), 10, 64); n != 1 { // saturates
			a.shape = append(a.shape, n)
		}
	}
	if string(order[1]) == "True" {
		slices.Reverse(a.shape)
	}
	a.offset = at + length
	return a, nil
}
