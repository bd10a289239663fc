// Package sigmf reads and writes the Signal Metadata Format, version 1.2: samples in NAME.sigmf-data, described by JSON
// in NAME.sigmf-meta.
package sigmf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/unmix-sdr/unmix/dsp"
)

// The endings of a recording's two files, and of the files that group recordings.
const (
	MetaSuffix       = ".sigmf-meta"
	DataSuffix       = ".sigmf-data"
	CollectionSuffix = ".sigmf-collection"
	ArchiveSuffix    = ".sigmf"
)

// The limits of a metadata or collection file.
const (
	maxJSON    = 64 << 20 // bytes
	maxEntries = 1 << 20  // in one of its lists
)

// Metadata is the part of a .sigmf-meta file that unmix knows.
type Metadata struct {
	Global      Global       `json:"global"`
	Captures    []Capture    `json:"captures"`
	Annotations []Annotation `json:"annotations"`
}

// Global describes a whole recording.
type Global struct {
	Datatype      string  `json:"core:datatype"`
	Version       string  `json:"core:version"`
	SampleRate    float64 `json:"core:sample_rate,omitempty"`
	Channels      Integer `json:"core:num_channels"`
	Description   string  `json:"core:description,omitempty"`
	Recorder      string  `json:"core:recorder,omitempty"`
	Offset        Integer `json:"core:offset,omitempty"`
	Dataset       string  `json:"core:dataset,omitempty"`
	TrailingBytes Integer `json:"core:trailing_bytes,omitempty"`
	MetadataOnly  bool    `json:"core:metadata_only,omitempty"`

	Extensions json.RawMessage `json:"core:extensions,omitempty"`
	Unaligned  bool            `json:"unmix:unaligned,omitempty"` // the channels are receivers that were not coherent
}

// Capture describes the frames from SampleStart to the next capture. It inherits nothing from the one before.
type Capture struct {
	SampleStart Integer  `json:"core:sample_start"`           // in the data file
	GlobalIndex *Integer `json:"core:global_index,omitempty"` // of the same frame, in the stream that was recorded
	Frequency   float64  `json:"core:frequency"`              // Hz; 0 if unknown
	HeaderBytes Integer  `json:"core:header_bytes,omitempty"`
}

// Annotation marks a stretch of a recording.
type Annotation struct {
	SampleStart Integer  `json:"core:sample_start"`
	SampleCount Integer  `json:"core:sample_count"`
	LowerEdge   *float64 `json:"core:freq_lower_edge,omitempty"` // Hz; give both edges or neither
	UpperEdge   *float64 `json:"core:freq_upper_edge,omitempty"`
	Label       string   `json:"core:label,omitempty"`
	Comment     string   `json:"core:comment,omitempty"`
}

// Integer is a count or an index. JSON has one kind of number, so it may be spelt 2.0 or 1e+06; it is never negative.
type Integer int64

// UnmarshalJSON reads a whole number in any spelling.
func (n *Integer) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	if f, _, err := big.ParseFloat(string(text), 10, 128, big.ToZero); err == nil && f.IsInt() {
		if v, accuracy := f.Int64(); accuracy == big.Exact && v >= 0 {
			*n = Integer(v)
			return nil
		}
	}
	return &json.UnmarshalTypeError{Value: "value", Type: reflect.TypeFor[Integer]()}
}

// Stem returns a recording's name without the ending of either file, or the part of it that a shell completes.
func Stem(path string) string {
	for _, suffix := range []string{MetaSuffix, DataSuffix, ".sigmf-"} {
		if stem, ok := strings.CutSuffix(path, suffix); ok {
			return stem
		}
	}
	return path
}

// ReadMetadata reads a .sigmf-meta file. Errors name the file.
func ReadMetadata(path string) (*Metadata, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return nil, err
	}
	m, err := ParseMetadata(io.NewSectionReader(file, 0, stat.Size()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// ParseMetadata reads the contents of a .sigmf-meta file.
func ParseMetadata(r *io.SectionReader) (*Metadata, error) {
	m := &Metadata{Global: Global{Channels: 1}}
	if err := decode(r, m); err != nil {
		return nil, err
	}
	if m.Global.Datatype == "" {
		return nil, errors.New("not SigMF metadata: it has no global object with a core:datatype, so add one or name another file")
	}
	return m, nil
}

// ParseCollection reads the contents of a .sigmf-collection file, and returns the stems of its recordings, in order.
func ParseCollection(r *io.SectionReader) (stems []string, err error) {
	var file struct {
		Collection struct {
			Streams []json.RawMessage `json:"core:streams"`
		} `json:"collection"`
	}
	if err := decode(r, &file); err != nil {
		return nil, err
	}
	streams := file.Collection.Streams
	if len(streams) < 1 || len(streams) > dsp.MaxChannels {
		return nil, fmt.Errorf("core:streams lists %d recordings, but unmix takes 1 to %d channels: name the recordings themselves", len(streams), dsp.MaxChannels)
	}
	for i, text := range streams {
		// The standard's prose has objects, and its schema pairs of a name and a hash.
		var stream struct{ Name string }
		if json.Unmarshal(text, &stream) != nil && json.Unmarshal(text, &[]any{&stream.Name}) != nil || stream.Name == "" {
			return nil, fmt.Errorf("entry %d of core:streams has no name: give it that of its recording", i+1)
		}
		stems = append(stems, Stem(stream.Name))
	}
	return stems, nil
}

// decode reads JSON into v, which it leaves alone if the text is not an object.
func decode(r *io.SectionReader, v any) error {
	switch {
	case r.Size() == 0:
		return errors.New("the file is empty: copy it again")
	case r.Size() > maxJSON:
		return fmt.Errorf("the file is over %d MiB, the limit for SigMF metadata: take its annotations out", maxJSON>>20)
	}
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	if n := longestList(text); n > maxEntries {
		return fmt.Errorf("a list has %d entries, and the limit for SigMF metadata is %d: split the recording", n, maxEntries)
	}
	err = json.Unmarshal(text, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return fmt.Errorf("line %d is not JSON in UTF-8, as SigMF metadata must be: %w", line, err)
	}
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && kind.Field != "" {
		return fmt.Errorf("%s must be %s", kind.Field, kinds[kind.Type.Kind()])
	}
	return nil
}

// longestList counts entries without keeping them, since one may take twenty times as much memory as text.
func longestList(text []byte) int {
	var lists struct {
		Captures, Annotations []struct{}
		Collection            struct {
			Streams []struct{} `json:"core:streams"`
		}
	}
	_ = json.Unmarshal(text, &lists) // decoding finds the same faults
	return max(len(lists.Captures), len(lists.Annotations), len(lists.Collection.Streams))
}

var kinds = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Float64: "a number", reflect.Int64: "a whole number, not negative",
	reflect.String: "a string", reflect.Slice: "an array", reflect.Struct: "an object",
}

var datatypes = [...]string{dsp.CF32: "cf32_le", dsp.CU8: "cu8", dsp.CI8: "ci8", dsp.CI16: "ci16_le"}

// Format returns the sample format that the datatype names, if it is one that a Writer can write.
func (g Global) Format() (dsp.Format, error) {
	// The schema lets the byte order be left out, and be given for single bytes.
	name, order, _ := strings.Cut(g.Datatype, "_")
	for i := range datatypes {
		f := dsp.Format(i)
		if name == f.String() && (order == "" || order == "le" || order == "be" && f.Size() == 2) {
			return f, nil
		}
	}
	if strings.HasPrefix(name, "r") {
		return 0, fmt.Errorf("datatype %q is real-valued, and unmix needs complex (IQ) samples: record IQ, not audio", g.Datatype)
	}
	return 0, fmt.Errorf("datatype %q is not supported: convert it to one of %s", g.Datatype, strings.Join(datatypes[:], ", "))
}
