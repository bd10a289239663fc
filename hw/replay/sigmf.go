package replay

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/unmix-sdr/unmix/hw/sigmf"
)

func describeSigMF(path string, o Options) (*description, error) {
	stem := sigmf.Stem(path)
	metaPath := stem + sigmf.MetaSuffix
	if _, err := os.Stat(metaPath); err != nil && stem == path {
		return nil, notSigMF(path)
	}
	m, err := sigmf.ReadMetadata(metaPath)
	if err != nil {
		return nil, err
	}
	fault := func(err error) (*description, error) { return nil, fmt.Errorf("%s: %w", metaPath, err) }

	d := &description{name: path, kind: "sigmf", rate: m.Global.SampleRate, files: []string{metaPath}}
	d.incoherent = m.Global.Unaligned
	format, err := m.Global.Format()
	if err != nil {
		return fault(err)
	}
	if err := d.setLayout(format, int64(m.Global.Channels)); err != nil {
		return nil, err
	}
	if d.frequency, err = tuning(m.Captures); err != nil && o.Frequency == 0 {
		return fault(err)
	}
	dataPath, err := dataset(stem, m.Global)
	if err != nil {
		return fault(err)
	}
	size, err := d.setFile(dataPath)
	if err != nil {
		return nil, err
	}
	if d.pipe && m.Global.TrailingBytes > 0 {
		return fault(errors.New("core:trailing_bytes cannot be found in a pipe"))
	}
	if err := addCaptures(d, capturesOf(m), size-int64(m.Global.TrailingBytes)); err != nil {
		return fault(err)
	}
	return d, nil
}

// notSigMF explains a path that has no metadata beside it.
func notSigMF(path string) error {
	if _, err := new(description).setFile(path); err != nil {
		return err
	}
	switch name := filepath.Base(path); {
	case strings.HasSuffix(name, ".sigmf-collection"):
		return fmt.Errorf("%s: SigMF collections are not supported: name its recordings, in order", path)
	case strings.Contains(name+".", ".sigmf."):
		return fmt.Errorf("%s: SigMF archives are not supported: unpack it, and name the %s file", path, sigmf.MetaSuffix)
	default:
		return fmt.Errorf("%s: not a SigMF recording: name a %s file", path, sigmf.MetaSuffix)
	}
}

// dataset returns the path of the samples.
func dataset(stem string, g sigmf.Global) (string, error) {
	switch {
	case g.MetadataOnly:
		return "", errors.New("core:metadata_only is set, so there are no samples")
	case strings.ContainsAny(g.Dataset, `/\`):
		return "", fmt.Errorf("core:dataset %q must name a file in the same folder", g.Dataset)
	case g.Dataset != "":
		return filepath.Join(filepath.Dir(stem+sigmf.MetaSuffix), g.Dataset), nil
	default:
		return stem + sigmf.DataSuffix, nil
	}
}

// tuning returns the one centre frequency of the captures.
func tuning(captures []sigmf.Capture) (hz float64, err error) {
	for _, c := range captures {
		if hz = cmp.Or(hz, c.Frequency); c.Frequency != 0 && c.Frequency != hz {
			return 0, fmt.Errorf("core:frequency changes at sample %d: give --frequency to read it all as one band", c.SampleStart)
		}
	}
	return hz, nil
}

// capturesOf returns at least one capture, with sample_start counted from the start of the file.
func capturesOf(m *sigmf.Metadata) []sigmf.Capture {
	if len(m.Captures) == 0 {
		return []sigmf.Capture{{}}
	}
	// The standard can be read as counting from core:offset or from 0, and the first capture shows which was meant.
	if m.Captures[0].SampleStart >= m.Global.Offset {
		for i := range m.Captures {
			m.Captures[i].SampleStart -= m.Global.Offset
		}
	}
	return m.Captures
}

// addCaptures lays the captures over a file whose samples end at the byte limit.
func addCaptures(d *description, captures []sigmf.Capture, limit int64) error {
	var headers int64 // bytes so far
	at := func(frame sigmf.Integer) int64 {
		return min(headers+min(int64(frame), endless)*int64(d.layout.FrameSize()), limit)
	}
	d.add(0, at(captures[0].SampleStart), 0) // samples that no capture describes

	var origin, lost int64 // global_index − sample_start: at first, and its growth since
	for i, c := range captures {
		next := sigmf.Integer(endless)
		if i+1 < len(captures) {
			if next = captures[i+1].SampleStart; next < c.SampleStart {
				return fmt.Errorf("capture %d: core:sample_start is out of order", i+2)
			}
		}
		if c.GlobalIndex != nil {
			lead := int64(*c.GlobalIndex - c.SampleStart)
			if i == 0 {
				origin = lead
			}
			if lead < origin+lost || lead-origin > endless {
				return fmt.Errorf("capture %d: core:global_index %d cannot follow the samples before it", i+1, *c.GlobalIndex)
			}
			lost = lead - origin
		}
		headers = min(headers+min(int64(c.HeaderBytes), endless), endless)
		d.add(at(c.SampleStart), at(next), int64(c.SampleStart)+lost)
	}
	return nil
}
