package sink

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
)

// annotated writes each span as a block of two lanes, and returns the annotations of the second.
func annotated(t *testing.T, spans ...ica.Span) []sigmf.Annotation {
	t.Helper()
	dir := t.TempDir()
	folder, err := NewFolder(dir, FolderOptions{Lanes: 2, Rate: 1e6})
	must(t, err)
	for i, span := range spans {
		must(t, folder.Write(ramp(2, span.Start, int(span.End-span.Start)), spans[i:i+1]))
	}
	must(t, folder.Close())
	meta, err := sigmf.ReadMetadata(filepath.Join(dir, "source-2"+sigmf.MetaSuffix))
	must(t, err)
	return meta.Annotations
}

func heard(start, end int64, id int, sinr float64, verdict ica.Verdict) ica.Span {
	return ica.Span{Start: start, End: end, Stations: []ica.Station{{ID: id, Lane: 1, SINR: sinr, Verdict: verdict}}}
}

func TestAnnotationsOfALateLaneWithAGap(t *testing.T) {
	const late = leadInFrames + 5000
	got := annotated(t,
		ica.Span{End: late},
		heard(late, late+100, 3, 4, ica.Searching),
		heard(late+100, late+400, 3, 20, ica.Separated),
		heard(late+900, late+950, 3, 21, ica.Separated),
		heard(late+950, late+960, 4, 2, ica.Mixed),
	)
	want := []sigmf.Annotation{
		{SampleStart: leadInFrames, SampleCount: 400, Label: "station 3", Comment: "separated, SINR 16.0 dB"},
		{SampleStart: leadInFrames + 400, SampleCount: 50, Label: "station 3", Comment: "separated, SINR 21.0 dB"},
		{SampleStart: leadInFrames + 450, SampleCount: 10, Label: "station 4", Comment: "mixed, SINR 2.0 dB"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("the annotations are\n%+v, want\n%+v", got, want)
	}
}

func TestAnnotationsAreBounded(t *testing.T) {
	var spans []ica.Span
	for i := range int64(maxTurns + 50) {
		spans = append(spans, heard(i, i+1, int(i)+1, 10, ica.Separated))
	}
	got := annotated(t, spans...)
	if last := got[len(got)-1]; len(got) != maxTurns+1 || last.Label != "more stations" || last.SampleCount != 50 {
		t.Errorf("%d annotations, the last %+v", len(got), last)
	}
}
