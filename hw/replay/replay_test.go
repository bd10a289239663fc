package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/array"
)

func put(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

// metadata returns a recording of cu8 at 1 MS/s, unless global says otherwise. A ~ stands for "core:".
func metadata(global, captures string) []byte {
	text := fmt.Sprintf(`{"global": {"~datatype": "cu8", "~sample_rate": 1e6, %s "other:key": 1}, "captures": [%s]}`, global, captures)
	return []byte(strings.ReplaceAll(text, "~", "core:"))
}

func record(t testing.TB, stem, global, captures string, data []byte) {
	t.Helper()
	put(t, stem+".sigmf-meta", metadata(global, captures))
	put(t, stem+".sigmf-data", data)
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func join(paths []string, o Options) (hw.Source, error) {
	sources, _, err := Open(paths, o)
	if err != nil {
		return nil, err
	}
	return array.New(sources, array.Options{Align: array.Off})
}

func open(t testing.TB, o Options, paths ...string) hw.Source {
	t.Helper()
	src, err := join(paths, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { src.Close() })
	return src
}

// play returns a source's bytes, and the first and last index of each stretch between gaps. It looks at the blocks
// only after closing the source.
func play(t *testing.T, src hw.Source, mostBlocks int) (data []byte, stretches []int64) {
	t.Helper()
	var blocks []*dsp.Block
	for range mostBlocks {
		b, err := src.Read(t.Context())
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		blocks = append(blocks, b)
	}
	src.Close()
	for _, b := range blocks {
		if b.Len() == 0 || len(b.Data) > 1<<20 || b.Layout != src.Info().Layout {
			t.Fatalf("a block of %d bytes of %v", len(b.Data), b.Layout)
		}
		if n := len(stretches); n > 0 && stretches[n-1] == b.Start {
			stretches[n-1] = b.End()
		} else {
			stretches = append(stretches, b.Start, b.End())
		}
		data = append(data, b.Data...)
		b.Release()
	}
	return data, stretches
}

func expect(t *testing.T, src hw.Source, want []byte, wantStretches ...int64) {
	t.Helper()
	data, stretches := play(t, src, 1000)
	if !bytes.Equal(data, want) || !slices.Equal(stretches, wantStretches) {
		t.Errorf("got %d bytes, %.20q, over %v; want %d, %.20q, over %v", len(data), data, stretches, len(want), want, wantStretches)
	}
}

func TestEveryFormatAndName(t *testing.T) {
	t.Chdir(t.TempDir())
	const frames = 300_001 // over one window
	for datatype, format := range map[string]dsp.Format{"cu8": dsp.CU8, "ci8": dsp.CI8, "ci16_le": dsp.CI16, "cf32_le": dsp.CF32} {
		layout := dsp.Layout{Format: format, Channels: 3}
		data := noise((frames+1)*layout.FrameSize() - 1) // the last frame is cut
		record(t, "rx", `"~num_channels": 3.0, "~datatype": "`+datatype+`",`, `{"~sample_start": 0, "~frequency": 7e6}`, data)
		for _, name := range []string{"rx", "rx.sigmf-meta", "rx.sigmf-data", "rx.sigmf-"} {
			src := open(t, Options{}, name)
			if i := src.Info(); i.Layout != layout || i.Rate != 1e6 || i.Frequency != 7e6 || i.Samples != frames || !i.Coherent || i.Live {
				t.Errorf("%s is %+v", name, i)
			}
			expect(t, src, data[:frames*layout.FrameSize()], 0, frames)
		}
	}
}

func TestCaptures(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "other.dat", []byte("#aa###bbcc##"))
	for name, c := range map[string]struct {
		global, captures, data string
		stretches              []int64
	}{
		"none":       {``, ``, "aabbcc", []int64{0, 3}},
		"late first": {``, `{"~sample_start": 1}`, "aabbcc", []int64{0, 3}},
		"past the end": {``, `{"~sample_start": 0}, {"~sample_start": 9e18, "~global_index": 9e18}`,
			"aabbcc", []int64{0, 3}},
		"gap": {``, `{"~sample_start": 0, "~global_index": 1700000000000000001},
			{"~sample_start": 1, "~global_index": 1700000000000000011}, {"~sample_start": 2}`, "aabbcc", []int64{0, 1, 10, 12}},
		"offset, absolute": {`"~offset": 50,`, `{"~sample_start": 50}, {"~sample_start": 52, "~global_index": 7}`,
			"aabbcc", []int64{0, 2, 7, 8}},
		"offset, relative": {`"~offset": 50,`, `{"~sample_start": 0}`, "aabbcc", []int64{0, 3}},
		"non-conforming": {`"~dataset": "other.dat", "~trailing_bytes": 2,`,
			`{"~sample_start": 0, "~header_bytes": 1}, {"~sample_start": 1, "~header_bytes": 3}`, "", []int64{0, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			record(t, "rx", c.global, c.captures, []byte(c.data))
			expect(t, open(t, Options{}, "rx"), []byte("aabbcc"), c.stretches...)
		})
	}
}

func TestMappedBlocksAreAligned(t *testing.T) {
	t.Chdir(t.TempDir())
	const frames = 50_000
	for _, header := range []int{3, 4104} {
		data := noise(header + 8*frames)
		record(t, "rx", `"~datatype": "cf32_le",`, fmt.Sprintf(`{"~sample_start": 0, "~header_bytes": %d}`, header), data)
		expect(t, open(t, Options{}, "rx"), data[header:], 0, frames)
		b, _ := open(t, Options{}, "rx").Read(t.Context())
		if address := fmt.Sprintf("%p", b.Data); !strings.HasSuffix(address, "0") && !strings.HasSuffix(address, "8") {
			t.Errorf("after a header of %d bytes, the samples are at %s", header, address)
		}
		b.Release()
	}
}

func TestArray(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "a", ``, `{"~sample_start": 0}, {"~sample_start": 2, "~global_index": 3}`, []byte("a0a1a3a4a5"))
	record(t, "b", `"~num_channels": 2,`, `{"~sample_start": 0, "~frequency": 5}`, []byte("b0c0b1c1b2c2b3c3"))
	src := open(t, Options{}, "b", "a")
	if i := src.Info(); i.Coherent || i.Samples != 4 || i.Frequency != 5 {
		t.Errorf("got %+v", i)
	}
	expect(t, src, []byte("b0c0a0b1c1a1b3c3a3"), 0, 2, 3, 4)

	record(t, "a", `"~datatype": "ci8",`, ``, []byte{64, 0, 0, 192})
	record(t, "b", `"~datatype": "ci16_le",`, ``, []byte{0, 32, 0, 0, 0, 0, 0, 16})
	expect(t, open(t, Options{}, "a", "b"), dsp.Bytes([]complex64{0.5, 0.25, -0.5i, 0.125i}), 0, 2)
}

func TestRecordingsLoopInStep(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "a", ``, ``, []byte("a0a1a2"))
	record(t, "b", ``, ``, []byte("b0b1"))
	if data, _ := play(t, open(t, Options{Loop: true}, "a", "b"), 2); string(data) != "a0b0a1b1a0b0a1b1" {
		t.Errorf("got %q", data)
	}
}

func TestLoopAtItsOwnPace(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "rx", ``, ``, []byte("aabbcc"))
	put(t, "rx.sigmf-meta", append([]byte("\ufeff"), metadata(``, ``)...))
	synctest.Test(t, func(t *testing.T) {
		src, began := open(t, Options{Rate: 1000, Frequency: 9, Live: true, Loop: true}, "rx"), time.Now()
		if i := src.Info(); !i.Live || i.Samples != 0 || i.Rate != 1000 || i.Frequency != 9 {
			t.Errorf("got %+v", i)
		}
		data, stretches := play(t, src, 2)
		if string(data) != "aabbccaabbccaabbccaa" || !slices.Equal(stretches, []int64{0, 10}) || time.Since(began) != 10*time.Millisecond {
			t.Errorf("got %q over %v in %v", data, stretches, time.Since(began))
		}
	})
}

func TestFileCutWhilePlaying(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "rx", ``, ``, noise(2<<20))
	src := open(t, Options{}, "rx")
	if err := os.Truncate("rx.sigmf-data", 700_000); err != nil {
		t.Fatal(err)
	}
	for {
		b, err := src.Read(t.Context())
		if err != nil {
			if !strings.Contains(err.Error(), "rx.sigmf-data: the file was cut short") {
				t.Error(err)
			}
			return
		}
		_ = bytes.Clone(b.Data) // fatal if it lies beyond the end
		b.Release()
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "good", `"~num_channels": 20,`, `{"~frequency": 5}`, noise(400))
	refused := func(want string, paths ...string) {
		t.Helper()
		_, err := join(paths, Options{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "rx") || strings.Contains(err.Error(), "\n") {
			t.Errorf("want a line that names the file and %q, got %v", want, err)
		}
	}
	refused("rx: ", "rx")
	for name, want := range map[string]string{
		"rx.sigmf": "tar", "rx.sigmf.gz": "unpack", "rx_250k.cu8.xz": "unpack", "rx.sigmf-collection": "not JSON", "rx.wav": "header", "rx.npy": "header",
		"rx.sdriq": "header", "rx.bin": "--format", "rx.raw": "--format", "rx.cu8": "--rate", "rx_250k_2ch.cu8": "--channels", "rx.iqf": "no KrakenSDR frame",
	} {
		put(t, name, noise(2000))
		refused(want, name)
	}
	put(t, "rx.sigmf-meta", metadata(``, ``))
	refused("rx.sigmf-data: ", "rx")
	put(t, "rx.sigmf-data", []byte{1})
	refused("no samples", "rx")

	put(t, "rx.sigmf-data", noise(400))
	for want, text := range map[string][]byte{
		"empty":              nil,
		"line 2 is not JSON": []byte("{\n,"),
		"core:datatype":      []byte("[]"),
		"real-valued":        metadata(`"~datatype": "ri16_le",`, ``),
		"ci12_le":            metadata(`"~datatype": "ci12_le",`, ``),
		"1000000000 chan":    metadata(`"~num_channels": 1e9,`, ``),
		"0 channels":         metadata(`"~num_channels": 0,`, ``),
		"channels must be":   metadata(`"~num_channels": 1.5,`, ``),
		"rate must be":       metadata(`"~sample_rate": "1M",`, ``),
		"--rate":             metadata(`"~sample_rate": 0,`, ``),
		"no sample rate":     metadata(`"~sample_rate": -1,`, ``),
		"metadata_only":      metadata(`"~metadata_only": true,`, ``),
		"same folder":        metadata(`"~dataset": "../x",`, ``),
		"out of order":       metadata(``, `{"~sample_start": 5}, {"~sample_start": 2}`),
		"global_index":       metadata(``, `{"~sample_start": 0}, {"~sample_start": 5, "~global_index": 4}`),
		"--frequency":        metadata(``, `{"~frequency": 1}, {"~sample_start": 5, "~frequency": 2}`),
	} {
		put(t, "rx.sigmf-meta", text)
		refused(want, "rx")
	}
	for want, text := range map[string][]byte{
		"one rate":      metadata(`"~sample_rate": 5e5,`, ``),
		"one frequency": metadata(``, `{"~frequency": 6}`),
		"40 channels":   metadata(`"~num_channels": 20,`, ``),
	} {
		put(t, "rx.sigmf-meta", text)
		refused(want, "good", "rx")
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "rx", ``, ``, noise(1<<20))
	put(t, "rx.cf64", noise(4096))
	put(t, "rx.npy", npy(">c16", "False", "2, 128", noise(4096)))
	for _, paths := range [][]string{{"rx"}, {"rx", "rx"}, {"rx.cf64"}, {"rx.npy"}} {
		src := open(t, Options{Loop: true, Rate: 1e6}, paths...)
		if n := testing.AllocsPerRun(5, func() {
			for range 2 * windowBlocks {
				b, _ := src.Read(t.Context())
				b.Release()
			}
		}); n > 0 {
			t.Errorf("%v: two windows take %v allocations", paths, n)
		}
	}
}

// BenchmarkReplay reads every byte of a file from the page cache.
func BenchmarkReplay(b *testing.B) {
	b.Chdir(b.TempDir())
	const size = 256 << 20
	record(b, "rx", `"~datatype": "cf32_le", "~num_channels": 2,`, ``, noise(size))
	for _, mapped := range []bool{true, false} {
		b.Run(fmt.Sprint("mapped=", mapped), func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				parts, _ := describeAll([]string{"rx"}, Options{})
				src, err := newReader(parts[0], mapped)
				if err != nil {
					b.Fatal(err)
				}
				for {
					block, err := src.Read(context.Background())
					if err != nil {
						break
					}
					bytes.Count(block.Data, []byte{0})
					block.Release()
				}
				src.Close()
			}
		})
	}
}
