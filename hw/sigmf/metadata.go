// Package sigmf reads and writes the Signal Metadata Format, version 1.2: samples in NAME.sigmf-data, described by JSON
// in NAME.sigmf-meta.
package sigmf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"reflect"
	"strings"

	"github.com/unmix-sdr/unmix/dsp"
)

// The endings of a recording's two files.
const (
	MetaSuffix = ".sigmf-meta"
	DataSuffix = ".sigmf-data"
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
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := parse(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func parse(text []byte) (*Metadata, error) {
	if len(text) == 0 {
		return nil, errors.New("the file is empty")
	}
	m := &Metadata{Global: Global{Channels: 1}}
	err := json.Unmarshal(text, m)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d is not JSON in UTF-8, as SigMF metadata must be: %w", line, err)
	}
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && kind.Field != "" {
		return nil, fmt.Errorf("%s must be %s", kind.Field, kinds[kind.Type.Kind()])
	}
	if err != nil || m.Global.Datatype == "" {
		return nil, errors.New("not SigMF metadata: it has no global object with a core:datatype")
	}
	return m, nil
}

var kinds = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Float64: "a number", reflect.Int64: "a whole number, not negative",
	reflect.String: "a string", reflect.Slice: "an array", reflect.Struct: "an object",
}

var datatypes = [...]string{dsp.CF32: "cf32_le", dsp.CU8: "cu8", dsp.CI8: "ci8", dsp.CI16: "ci16_le"}

// Format returns the sample format that the datatype names.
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
		return 0, fmt.Errorf("datatype %q is real-valued, and unmix needs complex (IQ) samples", g.Datatype)
	}
	return 0, fmt.Errorf("datatype %q is not supported: convert it to one of %s", g.Datatype, strings.Join(datatypes[:], ", "))
}
