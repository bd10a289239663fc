package sink

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/audio"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/disk"
)

var iqWAV = Encoding{Format: dsp.CI16, WAV: true}

func filled(lanes int, start int64, frames int, value func(frame int64, lane int) complex64) *dsp.Block {
	b := ramp(lanes, start, frames)
	for i := range b.Samples() {
		b.Samples()[i] = value(start+int64(i/lanes), i%lanes)
	}
	return b
}

func half(int64, int) complex64 { return 0.5 - 0.25i }

// tones is a sideband at 8 kS/s, of 1 kHz on the first lane and 2 kHz on the second.
func tones(frame int64, lane int) complex64 {
	return complex64(cmplx.Rect(0.01, 2*math.Pi*float64(frame)*float64(lane+1)/8))
}

func words(data []byte) []int16 {
	w := make([]int16, len(data)/2)
	_, _ = binary.Decode(data, binary.LittleEndian, w) // the sizes agree
	return w
}

// readWAV checks that a file is whole, with the plain header, and returns its samples.
func readWAV(t *testing.T, file string, channels uint16, rate uint32) []int16 {
	t.Helper()
	size := uint32(len(file) - 44)
	var want bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), size + 36, []byte("WAVEfmt "), uint32(16), uint16(1), channels, rate, rate * 2 * uint32(channels),
		2 * channels, uint16(16), []byte("data"), size,
	} {
		must(t, binary.Write(&want, binary.LittleEndian, field))
	}
	if len(file) < 44 || file[:44] != want.String() {
		t.Fatalf("the header is %q, want %q", file[:min(44, len(file))], want.Bytes())
	}
	return words([]byte(file[44:]))
}

// amplitude returns that of a tone in 10 ms of audio.
func amplitude(sound []int16, stride int, seconds, hz float64) float64 {
	var sum complex128
	for i := range 480 {
		sum += cmplx.Rect(float64(sound[(int(seconds*audio.Rate)+i)*stride])/32768, 2*math.Pi*hz*float64(i)/audio.Rate)
	}
	return cmplx.Abs(sum) / 240
}

func TestIntegerFormatsCountClipping(t *testing.T) {
	for format, want := range map[dsp.Format]struct{ datatype, data string }{
		dsp.CU8:  {"cu8", "\xbf\x60\xff\x00"},
		dsp.CI8:  {"ci8", "\x40\xe0\x7f\x80"},
		dsp.CI16: {"ci16_le", "\x00\x40\x00\xe0\xff\x7f\x00\x80"},
	} {
		b := filled(1, 0, 2, func(frame int64, _ int) complex64 { return []complex64{0.5 - 0.25i, 3 - 1.1i}[frame] })
		dir, piped := t.TempDir(), new(bytes.Buffer)
		folder, err := NewFolder(dir, FolderOptions{Encoding: Encoding{Format: format}, Lanes: 1, Rate: 1e6})
		must(t, err)
		pipe, err := NewPipe(piped, PipeOptions{Encoding: Encoding{Format: format}, Lanes: 1})
		must(t, err)
		must(t, errors.Join(folder.Write(b, nil), pipe.Write(b, nil), folder.Close()))
		meta, err := sigmf.ReadMetadata(filepath.Join(dir, "source-1.sigmf-meta"))
		must(t, err)
		if data := contents(t, dir)["source-1.sigmf-data"]; data != want.data || piped.String() != data || meta.Global.Datatype != want.datatype {
			t.Errorf("%v: the folder has % x as %s, and the pipe % x", format, data, meta.Global.Datatype, piped)
		}
		if folder.Clipped() != 2 || pipe.Clipped() != 2 {
			t.Errorf("%v: %d and %d values are counted as clipped", format, folder.Clipped(), pipe.Clipped())
		}
	}
}

func TestWAVKeepsTimeAndIsAlwaysWhole(t *testing.T) {
	dir := t.TempDir()
	folder, err := NewFolder(dir, FolderOptions{Encoding: iqWAV, Lanes: 1, Rate: 1000, Frequency: 7.1e6})
	must(t, err)
	folder.whole.tracks[0].(*wavTrack).files.limit = 4 * 300
	for _, start := range []int64{0, 150, 250, 20_000} { // a short gap, a full file and a long gap
		must(t, folder.Write(filled(1, start, 100, half), nil))
	}
	on := slices.Repeat([]int16{16384, -8192}, 100)
	want := map[string][]int16{
		"source-1_7100000Hz.wav":            slices.Concat(on, make([]int16, 100), on),
		"source-1_7100000Hz_00000.250s.wav": on,
		"source-1_7100000Hz_00020.000s.wav": on,
	}
	files := contents(t, dir) // as a killed process would leave them
	must(t, folder.Close())
	if len(files) != len(want) || !maps.Equal(files, contents(t, dir)) {
		t.Fatalf("the folder holds %v", slices.Sorted(maps.Keys(files)))
	}
	for name, samples := range want {
		if got := readWAV(t, files[name], 2, 1000); !slices.Equal(got, samples) || !result.MatchString(name) {
			t.Errorf("%s holds %v", name, got)
		}
	}
}

func TestAudioOnAPipe(t *testing.T) {
	var piped bytes.Buffer
	pipe, err := NewPipe(&piped, PipeOptions{Encoding: Encoding{Demod: audio.USB}, Lanes: 2, Rate: 8000})
	must(t, err)
	must(t, pipe.Write(filled(2, 0, 8000, tones), []ica.Span{
		{End: 4000, Stations: []ica.Station{{Lane: 0}}}, {Start: 4000, End: 8000, Stations: []ica.Station{{Lane: 1}}},
	}))
	must(t, pipe.Close())
	sound := words(piped.Bytes())
	if len(sound) != 2*audio.Rate {
		t.Fatalf("a second of two lanes has %d samples", len(sound))
	}
	got := [...]float64{amplitude(sound, 2, 0.49, 1e3), amplitude(sound[1:], 2, 0.5, 2e3), amplitude(sound, 2, 0.6, 1e3), amplitude(sound[1:], 2, 0.4, 2e3)}
	if got[0] < 0.5 || got[1] < 0.5 || got[2] != 0 || got[3] != 0 {
		t.Errorf("the lanes have %.2f while on, and %.2f while idle", got[:2], got[2:])
	}
}

func TestAudioOfAScanKeepsTime(t *testing.T) {
	dir := t.TempDir()
	folder, err := NewFolder(dir, FolderOptions{Encoding: Encoding{Demod: audio.USB}, Lanes: 2, Rate: 64e3, Scan: true})
	must(t, err)
	channel := &stream.Channel{Rate: 8000, Decimation: 8}
	for i, second := range []int64{1, 3, 60} {
		must(t, folder.WritePart(&stream.Part{
			Channel: channel, Lanes: filled(2, second*8000, 4000, tones), Numbers: []int{0, 1}, Stations: []ica.Station{{Lane: i % 2}},
		}))
	}
	must(t, folder.Close())
	files := contents(t, dir)
	for _, c := range []struct {
		name             string
		seconds, on, off float64
		hz               float64
	}{
		{"source-1.wav", 3.5, 1.01, 3.2, 1e3}, {"source-2.wav", 3.5, 3.01, 1.2, 2e3},
	} {
		sound := readWAV(t, files[c.name], 1, audio.Rate)
		if on, off := amplitude(sound, 1, c.on, c.hz), amplitude(sound, 1, c.off, c.hz); on < 0.5 || off != 0 || len(sound) != int(c.seconds*audio.Rate) {
			t.Errorf("%s has %d samples, with %.2f while on and %.2f while idle", c.name, len(sound), on, off)
		}
	}
	if late := readWAV(t, files["source-1_00060.000s.wav"], 1, audio.Rate); amplitude(late, 1, 0.01, 1e3) < 0.5 {
		t.Error("the last transmission is not at the start of its file")
	}
}

func TestFolderStopsBeforeTheDiskIsFull(t *testing.T) {
	for _, encoding := range []Encoding{{}, iqWAV, {Demod: audio.AM}} {
		const size = 1 << 20
		dir := t.TempDir()
		used := func() (n int64) {
			for _, data := range contents(t, dir) {
				n += int64(len(data))
			}
			return n
		}
		folder, err := NewFolder(dir, FolderOptions{Encoding: encoding, Lanes: 1, Rate: 8000})
		must(t, err)
		folder.room.Space = func() (int64, int64, error) { return size - used(), size, nil }
		for start := int64(0); err == nil && start < size; start += 1000 {
			err = folder.Write(filled(1, start, 1000, half), nil)
		}
		must(t, folder.Close())
		if n := used(); !errors.Is(err, disk.ErrFull) || n < size*9/10 || n > size*96/100 {
			t.Errorf("%+v: %d bytes are used, and the error is %v", encoding, n, err)
		}
	}
}

func TestCarrierOpensTheFirstLaneOfAnIdleBand(t *testing.T) {
	var piped bytes.Buffer
	pipe, err := NewPipe(&piped, PipeOptions{Encoding: Encoding{Demod: audio.AM}, Lanes: 2, Rate: 8000})
	must(t, err)
	am := func(frame int64, _ int) complex64 { return complex(0.02+real(tones(frame, 0)), 0) }
	must(t, pipe.Write(filled(2, 0, 8000, am), []ica.Span{{End: 4000}, {Start: 4000, End: 8000, Stations: []ica.Station{{Lane: 1}}}}))
	must(t, pipe.Close())
	sound := words(piped.Bytes())
	got := [...]float64{amplitude(sound, 2, 0.2, 1e3), amplitude(sound[1:], 2, 0.2, 1e3), amplitude(sound, 2, 0.7, 1e3)}
	if got[0] < 0.25 || got[1] != 0 || got[2] != 0 {
		t.Errorf("lane 1 has %.2f and lane 2 %.2f; once the station is told to be on lane 2, lane 1 has %.2f", got[0], got[1], got[2])
	}
}
