package replay

import (
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
)

// fuzzFile plays arbitrary contents under a name. They must be refused in one line, or give the frames announced.
func fuzzFile(f *testing.F, name string, seeds ...[]byte) {
	for _, s := range samples() {
		if extension(s.name) == extension(name) {
			seeds = append(seeds, s.file)
		}
	}
	for _, seed := range seeds {
		f.Add(seed, uint8(0))
	}
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelError))
	dir := f.TempDir()
	record(f, filepath.Join(dir, "rx"), ``, ``, noise(400))
	f.Fuzz(func(t *testing.T, contents []byte, flags uint8) {
		path := filepath.Join(dir, name)
		put(t, path, contents)
		o := Options{Rate: 1000, Channels: int(flags & 3), Start: milliseconds(int64(flags >> 2 & 3))}
		if i := int(flags >> 4); i > 0 && i <= len(sampleTypes) {
			o.Format = &sampleTypes[i-1]
		}
		sources, _, err := Open([]string{path}, o)
		if err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("the error takes several lines: %q", err)
		}
		for _, src := range sources {
			var frames, next int64
			b, err := src.Read(t.Context())
			for ; err == nil; b, err = src.Read(t.Context()) {
				if b.Start < next || b.Len() == 0 {
					t.Fatalf("%d frames at %d follow frame %d", b.Len(), b.Start, next)
				}
				frames, next = frames+int64(b.Len()), b.End()
				b.Release()
			}
			if src.Close(); !errors.Is(err, io.EOF) || frames != src.Info().Samples {
				t.Errorf("%d frames of %d, then %v", frames, src.Info().Samples, err)
			}
		}
	})
}

func FuzzWAV(f *testing.F)     { fuzzFile(f, "rx.wav") }
func FuzzNPY(f *testing.F)     { fuzzFile(f, "rx.npy") }
func FuzzSDRIQ(f *testing.F)   { fuzzFile(f, "rx.sdriq") }
func FuzzLinrad(f *testing.F)  { fuzzFile(f, "rx.raw") }
func FuzzIQF(f *testing.F)     { fuzzFile(f, "rx.iqf") }
func FuzzArchive(f *testing.F) { fuzzFile(f, "rx.sigmf") }

func FuzzCollection(f *testing.F) {
	fuzzFile(f, "rx.sigmf-collection", []byte(collection(`{"name": "rx"}, ["rx", "0"]`)), wide("\ufeff"+collection(`["../rx"]`)))
}

func FuzzMetadata(f *testing.F) {
	fuzzFile(f, "rx.sigmf-meta", metadata(`"~datatype": "ci32_be", "~num_channels": 2, "~trailing_bytes": 3, "~offset": 1,`, ``),
		metadata(`"~dataset": "rx.sigmf-data",`, `{"~sample_start": 0, "~header_bytes": 3}, {"~sample_start": 5, "~global_index": 9, "~header_bytes": 3}`))
}

func FuzzName(f *testing.F) {
	for _, seed := range []string{"g001_433.92M_250k.cu8", "gqrx_20260131_123000_1_2_fc.raw", "iq_pcm16_ch2_cf8_sr2_dt1.raw", "x-433_92MHz-2MSps.complex"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if h := parseName(name); !(h.rate >= 0 && h.frequency >= 0 && h.channels >= 0) {
			t.Errorf("%q says %+v", name, h)
		}
		if other := name + "0"; naturally(name, name) != 0 || naturally(name, other) != -naturally(other, name) {
			t.Errorf("%q is out of order", name)
		}
	})
}
