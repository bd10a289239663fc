package zmq

import (
	"errors"
	"math/bits"
)

// The types of GNU Radio's serialised values, as in its pmt_serial_tags.h.
const (
	pmtTrue = iota
	pmtFalse
	pmtSymbol
	pmtInt32
	pmtDouble
	pmtComplex
	pmtNull
	pmtPair
	pmtVector
	pmtDict
	pmtUniformVector
	pmtUint64
	pmtTuple
	pmtInt64
)

// elementSizes are the bytes in each type of a uniform vector's element, from u8 to c64.
var elementSizes = [...]uint64{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16}

var errTag = errors.New("a tag holds a value of unknown type: turn pass_tags off at both ends")

// skipTags reads what pass_tags puts before the samples, and returns the flowgraph's index of the first of them.
func (f *frame) skipTags() (index uint64, err error) {
	const magicAndVersion = 0xf05f01
	if f.number(3) != magicAndVersion && f.err == nil {
		return 0, errors.New("a message has no tag header: turn the sink's pass_tags on")
	}
	index = bits.ReverseBytes64(f.number(8)) // the header is little-endian, unlike the values
	for tags := bits.ReverseBytes64(f.number(8)); tags > 0 && f.err == nil; tags-- {
		f.skip(8)       // its index
		f.skipValues(3) // its key, value and source
	}
	return index, f.err
}

// skipValues passes over values, which have no overall length. Counting those still due needs no recursion.
func (f *frame) skipValues(due uint64) {
	for ; due > 0 && f.err == nil; due-- {
		switch f.number(1) {
		case pmtTrue, pmtFalse, pmtNull:
		case pmtSymbol:
			f.skip(f.number(2))
		case pmtInt32:
			f.skip(4)
		case pmtDouble, pmtUint64, pmtInt64:
			f.skip(8)
		case pmtComplex:
			f.skip(16)
		case pmtPair, pmtDict:
			due += 2
		case pmtVector, pmtTuple:
			due += f.number(4)
		case pmtUniformVector:
			if element := f.number(1); element < uint64(len(elementSizes)) {
				length, padding := f.number(4), f.number(1)
				f.skip(padding + length*elementSizes[element])
			} else {
				f.err = errTag
			}
		default:
			f.err = errTag
		}
	}
}
