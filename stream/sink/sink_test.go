package sink

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// ramp returns a block in which each sample holds its frame and its lane.
func ramp(lanes int, start int64, frames int) *dsp.Block {
	b := new(dsp.Pool).Get(dsp.Layout{Format: dsp.CF32, Channels: lanes}, start, frames)
	samples := b.Samples()
	for i := range samples {
		samples[i] = complex(float32(start+int64(i/lanes)), float32(i%lanes))
	}
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stretches reads a lane's recording, checks that every sample is where the metadata says, and returns the frames held.
func stretches(t *testing.T, stem string, lane int) (held [][2]int64) {
	t.Helper()
	meta, err := sigmf.ReadMetadata(stem + sigmf.MetaSuffix)
	must(t, err)
	data, err := os.ReadFile(stem + sigmf.DataSuffix)
	must(t, err)
	samples := make([]complex64, len(data)/8)
	dsp.CF32.Decode(samples, data)
	for _, c := range slices.Backward(meta.Captures) {
		start := int64(c.SampleStart)
		if c.GlobalIndex != nil {
			start = int64(*c.GlobalIndex)
		}
		for i, z := range samples[c.SampleStart:] {
			if z != complex(float32(start+int64(i)), float32(lane)) {
				t.Fatalf("%s: frame %d is %v", stem, start+int64(i), z)
			}
		}
		held = slices.Insert(held, 0, [2]int64{start, start + int64(len(samples)) - int64(c.SampleStart)})
		samples = samples[:c.SampleStart]
	}
	return held
}

func TestFolderBeginsLanesWithALeadIn(t *testing.T) {
	const lanes, block, gap, end = 5, 10_000, 600_000, 700_000
	const late = 654_321
	first := map[int]int64{1: leadInFrames, 2: late, 4: 0} // lanes 0 and 3 never have a station
	dir := filepath.Join(t.TempDir(), "new", "out")
	folder, err := NewFolder(dir, FolderOptions{Lanes: lanes, Rate: 1e6})
	must(t, err)
	for start := int64(0); start < end; start += block {
		var spans []ica.Span
		for lane, on := range first {
			if start <= on && on < start+block {
				spans = append(spans, ica.Span{Start: on, End: on + 1, Stations: []ica.Station{{Lane: lane}}})
			}
		}
		if start != gap {
			must(t, folder.Write(ramp(lanes, start, block), spans))
		}
		for lane, past := range folder.whole.past {
			if past != nil && len(past.blocks) > leadInFrames/block+2 {
				t.Fatalf("%d blocks of lane %d are kept", len(past.blocks), lane)
			}
		}
	}
	must(t, folder.Close())

	for lane, from := range map[int]int64{0: 0, 1: 0, 2: late - leadInFrames, 4: 0} {
		stem := filepath.Join(dir, "source-"+string(rune('1'+lane)))
		if got, want := stretches(t, stem, lane), [][2]int64{{from, gap}, {gap + block, end}}; !reflect.DeepEqual(got, want) {
			t.Errorf("lane %d holds the frames %v, want %v", lane+1, got, want)
		}
	}
	if files := contents(t, dir); len(files) != 8 {
		t.Errorf("the folder holds %v, want four recordings", slices.Sorted(maps.Keys(files)))
	}
}

func TestLeadInIsBoundedOverAllLanes(t *testing.T) {
	if size := newLeadIn(dsp.MaxChannels, leadInFrames).frames * dsp.MaxChannels * 8; size != 32<<20 {
		t.Errorf("the lead-in takes %d bytes", size)
	}
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestEarlierResultsNeedForce(t *testing.T) {
	for _, name := range []string{"report.json", "source-1.sigmf-meta", "source-12.sigmf-data", "source-2.wav", "source-1_7000Hz_00012.500s.wav"} {
		dir := filepath.Join(t.TempDir(), "run [1]")
		must(t, os.Mkdir(dir, 0o700))
		before := map[string]string{name: "old", "source-1-best.wav": "mine"}
		for name, text := range before {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		link := filepath.Join(t.TempDir(), "input")
		must(t, os.Link(filepath.Join(dir, name), link))

		for want, o := range map[string]FolderOptions{
			"--force":             {Lanes: 2},
			"overwrite the input": {Lanes: 2, Force: true, Inputs: []string{link}},
		} {
			if _, err := NewFolder(dir, o); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: the error is %v, want %q in it", name, err, want)
			}
			if after := contents(t, dir); !maps.Equal(after, before) {
				t.Errorf("%s: a refusal left %v", name, after)
			}
		}

		folder, err := NewFolder(dir, FolderOptions{Lanes: 2, Force: true})
		must(t, err)
		must(t, folder.Close())
		if after := contents(t, dir); len(after) != 3 || after[name] == "old" || after["source-1-best.wav"] != "mine" {
			t.Errorf("%s: forcing left %v", name, after)
		}
	}
}

func TestPipe(t *testing.T) {
	for only, want := range map[int][]complex64{
		0: {7, 7 + 1i, 8, 8 + 1i},
		2: {7 + 1i, 8 + 1i},
	} {
		var out bytes.Buffer
		pipe, err := NewPipe(&out, PipeOptions{Only: only})
		must(t, err)
		must(t, pipe.Write(ramp(2, 7, 2), nil))
		if !bytes.Equal(out.Bytes(), dsp.Bytes(want)) {
			t.Errorf("only %d gives % x, want %v", only, out.Bytes(), want)
		}
	}
}

func TestClosedPipeIsEnough(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer w.Close()
	must(t, r.Close())
	pipe, err := NewPipe(w, PipeOptions{})
	must(t, err)
	if err := pipe.Write(ramp(2, 0, 2), nil); !errors.Is(err, stream.ErrEnough) {
		t.Errorf("the error is %v", err)
	}
}

func TestPipeSparesTheInput(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "input"))
	must(t, err)
	defer file.Close()
	if _, err := NewPipe(file, PipeOptions{Inputs: []string{file.Name()}}); err == nil {
		t.Error("a pipe into the input was allowed")
	}
}
