package sigmf

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sort"

	"github.com/unmix-sdr/unmix/dsp"
)

// Header is what must be known to begin a recording.
type Header struct {
	Layout      dsp.Layout
	Rate        float64 // frames a second
	Frequency   float64 // Hz at the centre; 0 if unknown
	Description string
	Unaligned   bool // the channels are receivers that were not coherent
}

// Writer streams a recording to disk. The recording can be opened at any time, even if Close is never reached.
type Writer struct {
	header   Header
	metaPath string
	data     *os.File
	own      fs.FileInfo // of data

	runs        []run
	savedRuns   int          // how many the metadata on disk has
	annotations []Annotation // indexed as the stream is
}

// A run is consecutive frames of the stream.
type run struct {
	index  int64 // of the first, in the stream
	stored int64 // of the first, in the file
	frames int64
}

// Create begins the recording stem.sigmf-meta and -data. Unless told to overwrite, it leaves everything as it is if
// either exists, and returns an error that matches fs.ErrExist.
func Create(stem string, h Header, overwrite bool) (*Writer, error) {
	w := &Writer{header: h, metaPath: stem + MetaSuffix, runs: []run{{}}}
	meta, err := create(w.metaPath, overwrite)
	if errors.Is(err, fs.ErrExist) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: choose another place for the recording", err)
	}
	meta.Close() // it only reserves the name
	if w.data, err = create(stem+DataSuffix, overwrite); err != nil {
		os.Remove(w.metaPath)
		return nil, err
	}
	if w.own, err = w.data.Stat(); err == nil {
		err = w.save()
	}
	if err != nil {
		w.Discard()
		return nil, err
	}
	return w, nil
}

// create overwrites by unlinking, since truncation would pull the samples from under anyone who is reading them.
func create(path string, overwrite bool) (*os.File, error) {
	if overwrite {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// Write appends whole frames, of which the first has the index start in the stream. A jump forward is kept as a gap.
func (w *Writer) Write(start int64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if err := w.skipTo(start); err != nil {
		return err
	}
	n, err := w.data.Write(data)
	last, size := &w.runs[len(w.runs)-1], int64(w.header.Layout.FrameSize())
	if last.frames += int64(n) / size; err != nil {
		_ = w.data.Truncate((last.stored + last.frames) * size) // a full disk may have taken part of a frame
	}
	return err
}

func (w *Writer) skipTo(start int64) error {
	last := &w.runs[len(w.runs)-1]
	switch end := last.index + last.frames; {
	case start == end:
		return nil
	case start < end:
		return fmt.Errorf("%s: frame %d comes after frame %d", w.data.Name(), start, end-1)
	case last.frames == 0:
		last.index = start
		return w.save()
	}
	w.runs = append(w.runs, run{index: start, stored: last.stored + last.frames})
	// Saving at every gap would take quadratic time, so a killed writer may lose the last eighth of many.
	if len(w.runs) > w.savedRuns+w.savedRuns/8 {
		return w.save()
	}
	return nil
}

// Annotate adds an annotation, in any order and at any time before Close. It counts frames as Write does, and is cut
// to those that end up in the file.
func (w *Writer) Annotate(a Annotation) { w.annotations = append(w.annotations, a) }

// Close completes the recording.
func (w *Writer) Close() error { return cmp.Or(w.data.Close(), w.save()) }

// Discard removes the recording, in place of Close.
func (w *Writer) Discard() {
	w.data.Close()
	os.Remove(w.data.Name())
	os.Remove(w.metaPath)
}

// save replaces the metadata in one step, unless it now belongs to another recording.
func (w *Writer) save() error {
	if now, err := os.Stat(w.data.Name()); err == nil && !os.SameFile(now, w.own) {
		return fmt.Errorf("%s was replaced by another run: give each a name of its own", w.data.Name())
	}
	text, err := json.MarshalIndent(w.metadata(), "", "  ")
	if err != nil {
		return fmt.Errorf("%s: %w", w.metaPath, err)
	}
	draft := w.metaPath + "." + rand.Text()[:8] + ".tmp" // which no input is called
	if err = os.WriteFile(draft, append(text, '\n'), 0o666); err == nil {
		err = os.Rename(draft, w.metaPath)
	}
	if err != nil {
		os.Remove(draft)
	}
	w.savedRuns = len(w.runs)
	return err
}

func (w *Writer) metadata() Metadata {
	h := w.header
	m := Metadata{
		Global: Global{
			Datatype: datatypes[h.Layout.Format], Version: "1.2.0", SampleRate: h.Rate,
			Channels: Integer(h.Layout.Channels), Description: h.Description, Recorder: "unmix",
		},
		Annotations: []Annotation{},
	}
	if h.Unaligned {
		m.Global.Unaligned, m.Global.Extensions = true, json.RawMessage(`[{"name": "unmix", "version": "1.0.0", "optional": true}]`)
	}
	for _, r := range w.runs {
		c := Capture{SampleStart: Integer(r.stored), Frequency: h.Frequency}
		if r.index != r.stored {
			c.GlobalIndex = new(Integer(r.index))
		}
		m.Captures = append(m.Captures, c)
	}
	for _, a := range w.annotations {
		from, to := w.storedBefore(a.SampleStart), w.storedBefore(a.SampleStart+a.SampleCount)
		if from < to {
			a.SampleStart, a.SampleCount = from, to-from
			m.Annotations = append(m.Annotations, a)
		}
	}
	slices.SortStableFunc(m.Annotations, func(a, b Annotation) int { return cmp.Compare(a.SampleStart, b.SampleStart) })
	return m
}

// storedBefore returns how many frames of the file precede an index of the stream.
func (w *Writer) storedBefore(index Integer) Integer {
	after := sort.Search(len(w.runs), func(i int) bool { return w.runs[i].index > int64(index) })
	if after == 0 {
		return 0
	}
	r := w.runs[after-1]
	return Integer(r.stored + min(int64(index)-r.index, r.frames))
}
