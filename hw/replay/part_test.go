package replay

import (
	"os"
	"runtime"
	"slices"
	"testing"
	"time"
)

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

func TestStart(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "rx", `"~sample_rate": 1000,`, `{"~sample_start": 0}, {"~sample_start": 2, "~global_index": 5}`, []byte("00115566"))
	for start, want := range map[int64]struct {
		data      string
		stretches []int64
	}{1: {"115566", []int64{0, 1, 4, 6}}, 3: {"5566", []int64{2, 4}}, 6: {"66", []int64{0, 1}}} {
		src := open(t, Options{Start: milliseconds(start)}, "rx")
		if i := src.Info(); i.Length != milliseconds(7) || i.Samples != int64(len(want.data)/2) {
			t.Errorf("from %d: %+v", start, i)
		}
		expect(t, src, []byte(want.data), want.stretches...)
	}
	refusal(t, "past the end", Options{Start: milliseconds(7)}, "rx")

	src := open(t, Options{Start: milliseconds(6), Loop: true}, "rx")
	if data, stretches := play(t, src, 4); string(data) != "66001155660011" || !slices.Equal(stretches, []int64{0, 3, 6, 10}) || src.Info().Length != milliseconds(7) {
		t.Errorf("a loop gives %q over %v", data, stretches)
	}
}

func TestEvenPiecesAreOneSegment(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, piece := range []int{2048, 300_000} { // gathered, and mapped
		data, file := noise(1<<20), riff(fmtChunk(1, 2, 16))
		for part := range slices.Chunk(data, piece) {
			file = append(file, pack(chunkOf("kiwi", make([]byte, 12)), chunkOf("data", part))...)
		}
		put(t, "rx.wav", file)
		if parts, _ := describeAll([]string{"rx.wav"}, Options{}); len(parts[0].segments) != 1 {
			t.Errorf("pieces of %d bytes make %d segments", piece, len(parts[0].segments))
		}
		expect(t, open(t, Options{Start: milliseconds(777)}, "rx.wav"), data[4*777:], 0, 1<<18-777)
	}
}

func TestBeyond32Bits(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are not sparse by default")
	}
	t.Chdir(t.TempDir())
	const frames = 1<<32 + 1000
	put(t, "rx.sigmf-meta", metadata(``, ``))
	for name, c := range map[string]struct {
		header, trailer []byte
		size            int64 // of a frame, whose last 2 bytes are the file's
	}{
		"rx.sigmf-data": {size: 2},
		"rx.cs16":       {size: 4},
		"rx.sdriq":      {header: sdriq(16, nil), size: 4},
		"wrapped.wav":   {riff(fmtChunk(1, 2, 8), "data", uint32(2000)), chunkOf("LIST", "INFO"), 2},
		"rf64.wav":      {pack("RF64", int32(-1), "WAVE", chunkOf("ds64", []uint64{0, 4 * frames, 0}), fmtChunk(1, 2, 16), "data", int32(-1)), chunkOf("LIST", "INFO"), 4},
		"planar.npy":    {header: npy("<c8", "False", "2, 4294968296", nil), size: 16},
	} {
		put(t, name, c.header)
		file, _ := os.OpenFile(name, os.O_WRONLY, 0)
		if _, err := file.WriteAt(pack("zz", c.trailer), int64(len(c.header))+frames*c.size-2); err != nil {
			t.Fatal(err)
		}
		file.Close()
		if got := open(t, Options{Rate: 1000}, name).Info().Samples; got != frames {
			t.Errorf("%s has %d samples", name, got)
		}
		expect(t, open(t, Options{Rate: 1000, Start: milliseconds(frames - 500)}, name), pack(make([]byte, 500*c.size-2), "zz"), 0, 500)
	}
}
