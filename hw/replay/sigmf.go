package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/unmix-sdr/unmix/hw/sigmf"
)

// sigmfStem returns the stem of the SigMF recording that a path names, if it names one: by its metadata, by its
// samples, whatever those are called, or by the stem.
func sigmfStem(path string, o Options) (stem string, ok bool) {
	stem = sigmf.Stem(path)
	switch described := isFile(stem + sigmf.MetaSuffix); {
	case stem != path: // but samples that have lost their metadata can be read bare
		return stem, described || o.Format == nil || path != stem+sigmf.DataSuffix
	case !isFile(path):
		return stem, described
	}
	for _, stem := range []string{path, strings.TrimSuffix(path, filepath.Ext(path))} {
		if m, _, err := readJSON(disk{}, stem+sigmf.MetaSuffix, sigmf.ParseMetadata); err == nil && m.Global.Dataset == filepath.Base(path) {
			return stem, true
		}
	}
	return "", false
}

// readJSON parses a file of a folder, and returns the path of the file on disk that holds it.
func readJSON[T any](in folder, name string, parse func(*io.SectionReader) (T, error)) (v T, path string, err error) {
	e, err := in.find(name)
	if err != nil {
		return v, "", err
	}
	err = e.use(func(r *io.SectionReader) (err error) {
		v, err = parse(r)
		return err
	})
	return v, e.path, about(in.label(name), err)
}

// describeSigMF describes the recording with the given stem, and calls it name.
func describeSigMF(in folder, stem, name string, o Options) (*description, error) {
	m, metaPath, err := readJSON(in, stem+sigmf.MetaSuffix, sigmf.ParseMetadata)
	if err != nil {
		return nil, err
	}
	d := &description{options: o, name: name, kind: "sigmf"}
	meta := in.label(stem + sigmf.MetaSuffix)
	if err := d.setMetadata(m); err != nil {
		return nil, about(meta, err)
	}
	data, err := findDataset(in, stem, m.Global.Dataset)
	switch {
	case err != nil:
		return nil, err
	case data.pipe && m.Global.TrailingBytes > 0:
		return nil, about(meta, errors.New("core:trailing_bytes cannot be found in a pipe: save the samples to a file"))
	}
	d.path, d.pipe, d.files = data.path, data.pipe, []string{metaPath, data.path}
	limit := data.offset + max(data.size-int64(m.Global.TrailingBytes), 0)
	return d, about(meta, addCaptures(d, capturesOf(m), data.offset, limit))
}

func (d *description) setMetadata(m *sigmf.Metadata) error {
	g := m.Global
	stored, err := ParseSampleType(g.Datatype)
	switch {
	case err != nil && d.options.Format == nil:
		return fmt.Errorf("core:datatype %w", err)
	case g.MetadataOnly:
		return errors.New("core:metadata_only is set, so there are no samples: name a recording that has them")
	case g.Dataset != "" && (!isLocal(g.Dataset) || strings.Contains(g.Dataset, "/")):
		return fmt.Errorf("core:dataset %.80q must name a file in the same folder", g.Dataset)
	}
	d.rate, d.incoherent = g.SampleRate, g.Unaligned
	if d.frequency, err = tuning(m.Captures); err != nil && d.options.Frequency == 0 {
		return err
	}
	return d.setLayout(stored, int64(g.Channels))
}

// findDataset finds the samples, which are in the file that the metadata names, if it names one.
func findDataset(in folder, stem, dataset string) (extent, error) {
	if dataset == "" {
		return in.find(stem + sigmf.DataSuffix)
	}
	dir := filepath.Dir(stem + sigmf.MetaSuffix)
	if in == (disk{}) {
		return confined(dir).find(dataset)
	}
	return in.find(filepath.Join(dir, dataset))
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

// addCaptures lays the captures over the bytes of a file from base up to limit.
func addCaptures(d *description, captures []sigmf.Capture, base, limit int64) error {
	headers := base // bytes so far that are not samples
	at := func(frame sigmf.Integer) int64 {
		return min(headers+min(int64(frame), endless)*d.frameSize(), limit)
	}
	if err := d.add(base, at(captures[0].SampleStart), 0); err != nil { // samples that no capture describes
		return err
	}

	var origin, lost int64 // global_index − sample_start: at first, and its growth since
	for i, c := range captures {
		next := sigmf.Integer(endless)
		if i+1 < len(captures) {
			if next = captures[i+1].SampleStart; next < c.SampleStart {
				return fmt.Errorf("capture %d: core:sample_start is out of order: sort the captures", i+2)
			}
		}
		if c.GlobalIndex != nil {
			lead := int64(*c.GlobalIndex - c.SampleStart)
			if i == 0 {
				origin = lead
			}
			if lead < origin+lost || lead-origin > endless {
				return fmt.Errorf("capture %d: core:global_index %d cannot follow the samples before it: correct or remove it", i+1, *c.GlobalIndex)
			}
			lost = lead - origin
		}
		headers = min(headers+min(int64(c.HeaderBytes), endless), endless)
		if err := d.add(at(c.SampleStart), at(next), int64(c.SampleStart)+lost); err != nil {
			return err
		}
	}
	return nil
}
