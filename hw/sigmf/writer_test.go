package sigmf

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
)

var header = Header{Layout: dsp.Layout{Format: dsp.CI16, Channels: 2}, Rate: 2.4e6, Frequency: 433.92e6, Description: `a "b"`}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestGapsAndAnnotations(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "rx")
	w := must(Create(stem, header, false))
	if text := string(must(os.ReadFile(stem + MetaSuffix))); !strings.Contains(text, `"annotations": []`) {
		t.Errorf("the metadata begins as %s", text)
	}
	w.Annotate(Annotation{SampleStart: 115, SampleCount: 1000, Label: "across the gap and past the end"})
	w.Annotate(Annotation{SampleStart: 0, SampleCount: 105, Label: "before the start"})
	w.Annotate(Annotation{SampleStart: 130, SampleCount: 10, Label: "in the gap"})
	for _, start := range []int64{100, 110, 500} {
		if err := w.Write(start, make([]byte, 10*header.Layout.FrameSize())); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Write(505, make([]byte, 8)); err == nil || !strings.Contains(err.Error(), stem) {
		t.Errorf("writing backwards: %v", err)
	}

	want := &Metadata{
		Global: Global{Datatype: "ci16_le", Version: "1.2.0", SampleRate: 2.4e6, Channels: 2, Description: `a "b"`, Recorder: "unmix"},
		Captures: []Capture{
			{SampleStart: 0, GlobalIndex: new(Integer(100)), Frequency: 433.92e6},
			{SampleStart: 20, GlobalIndex: new(Integer(500)), Frequency: 433.92e6},
		},
		Annotations: []Annotation{
			{SampleStart: 0, SampleCount: 5, Label: "before the start"},
			{SampleStart: 15, SampleCount: 15, Label: "across the gap and past the end"},
		},
	}
	if got := must(ReadMetadata(stem + MetaSuffix)); !reflect.DeepEqual(got.Captures, want.Captures) {
		t.Errorf("before Close, the captures are %+v", got.Captures)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got := must(ReadMetadata(stem + MetaSuffix)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if size, files := must(os.Stat(stem+DataSuffix)).Size(), must(os.ReadDir(filepath.Dir(stem))); size != 240 || len(files) != 2 {
		t.Errorf("%d bytes of samples, among %v", size, files)
	}
}

func TestCreateOverwritesOnlyWhenTold(t *testing.T) {
	for _, suffix := range []string{MetaSuffix, DataSuffix} {
		stem := filepath.Join(t.TempDir(), "rx")
		if err := os.WriteFile(stem+suffix, []byte("precious"), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Create(stem, header, false); !errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), stem+suffix) {
			t.Errorf("over %s: %v", suffix, err)
		}
		if string(must(os.ReadFile(stem+suffix))) != "precious" || len(must(os.ReadDir(filepath.Dir(stem)))) != 1 {
			t.Errorf("a refusal over %s changes the folder", suffix)
		}
		if err := must(Create(stem, header, true)).Close(); err != nil || string(must(os.ReadFile(stem+suffix))) == "precious" {
			t.Errorf("%s is not overwritten: %v", suffix, err)
		}
	}
}

func TestDatatypes(t *testing.T) {
	for name, want := range map[string]dsp.Format{
		"cf32_le": dsp.CF32, "cf32": dsp.CF32, "ci16_le": dsp.CI16, "ci8": dsp.CI8, "cu8": dsp.CU8, "cu8_be": dsp.CU8,
	} {
		if got, err := (Global{Datatype: name}).Format(); got != want || err != nil {
			t.Errorf("%s is %v, %v", name, got, err)
		}
	}
	for _, name := range []string{"cf32_be", "ci16_be", "cf64_le", "ci32_le", "cu16_le", "rf32_le", "ru8"} {
		if _, err := (Global{Datatype: name}).Format(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAReplacedRecordingKeepsTheNewMetadata(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "rx")
	var writers [2]*Writer
	for i := range writers {
		var err error
		if writers[i], err = Create(stem, Header{Layout: dsp.Layout{Channels: 1}, Rate: float64(111 * (i + 1))}, true); err != nil {
			t.Fatal(err)
		}
	}
	second, first := writers[1].Close(), writers[0].Close()
	if text, _ := os.ReadFile(stem + MetaSuffix); second != nil || first == nil || !strings.Contains(string(text), "222") {
		t.Errorf("the first ends with %v and the second with %v, leaving %s", first, second, text)
	}
}

func TestLongListsAreRefused(t *testing.T) {
	for _, list := range []string{"captures", "annotations"} {
		text := `{"global": {"core:datatype": "cu8"}, "` + list + `": [` + strings.Repeat("{},", maxEntries) + `{}]}`
		if _, err := ParseMetadata(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))); err == nil || !strings.Contains(err.Error(), "the limit") {
			t.Errorf("%s: %v", list, err)
		}
	}
}
