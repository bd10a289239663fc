package replay

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// pack returns strings and numbers as little-endian bytes.
func pack(values ...any) (b []byte) {
	for _, v := range values {
		if text, ok := v.(string); ok {
			v = []byte(text)
		}
		b, _ = binary.Append(b, le, v)
	}
	return b
}

func wide(text string) []byte { return pack(utf16.Encode([]rune(text))) }

func chunkOf(id string, body ...any) []byte {
	b := pack(body...)
	return pack(id, uint32(len(b)), b, make([]byte, len(b)%2))
}

// fmtChunk has a wrong byte rate and block align, as some recorders' do.
func fmtChunk(code, channels, bits uint16, tail ...any) []byte {
	return chunkOf("fmt ", code, channels, uint32(1000), uint32(0), uint16(1), bits, pack(tail...))
}

func riff(chunks ...any) []byte { return pack("RIFF", uint32(0), "WAVE", pack(chunks...)) }

func npy(dtype, fortran, shape string, data []byte) []byte {
	dict := fmt.Sprintf("{'shape': (%s), 'descr': '%s', 'fortran_order': %s, } \n", shape, dtype, fortran)
	return pack("\x93NUMPY\x01\x00", uint16(len(dict)), dict, data)
}

func sdriq(bits uint32, data []byte) []byte {
	header := pack(uint32(1000), uint64(10e9), uint64(1), bits, uint32(0))
	return pack(header, crc32.ChecksumIEEE(header), data)
}

func linrad(data []byte) []byte {
	return pack(int32(-1), 1.7e9, 433.92, []int32{1, 38, 2, 4, 1000}, uint8(0), data)
}

// iqf returns a frame of two channels. Its kind is 0 for data.
func iqf(index, kind uint32, hz uint64, planar ...complex64) []byte {
	header := make([]byte, 1024)
	for at, v := range map[int]any{
		0: []uint32{0x2bf7b95a, kind}, 28: uint32(2), 40: []uint64{hz, 1000, 1000}, 64: uint32(len(planar) / 2),
		84: index, 100: uint32(32), 236: []uint32{1, 1},
	} {
		copy(header[at:], pack(v))
	}
	return pack(header, planar)
}

// tarOf takes names and contents in turn.
func tarOf(members ...string) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for m := range slices.Chunk(members, 2) {
		_ = w.WriteHeader(&tar.Header{Name: m[0], Size: int64(len(m[1])), Format: tar.FormatPAX})
		_, _ = w.Write([]byte(m[1]))
	}
	w.Close()
	return b.Bytes()
}

func collection(streams string) string { return `{"collection": {"core:streams": [` + streams + `]}}` }

func refusal(t *testing.T, want string, o Options, paths ...string) {
	t.Helper()
	if _, err := join(paths, o); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%v: want a line with %q, got %v", paths, want, err)
	}
}

func TestSampleTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	want := []complex64{0.5 - 0.25i, -1 + 0x1p-15i}
	for name, data := range map[string][]byte{
		"ci16": pack([]int16{1 << 14, -1 << 13, -1 << 15, 1}),
		"cu16": pack([]uint16{3 << 14, 3 << 13, 0, 1<<15 + 1}),
		"ci24": {0, 0, 0x40, 0, 0, 0xe0, 0, 0, 0x80, 0, 1, 0},
		"ci32": pack([]int32{1 << 30, -1 << 29, -1 << 31, 1 << 16}),
		"cu32": pack([]uint32{3 << 30, 3 << 29, 0, 1<<31 + 1<<16}),
		"cf32": pack(want),
		"cf64": pack([]float64{0.5, -0.25, -1, 0x1p-15}),
	} {
		for _, order := range []string{"_le", "_be"} {
			record(t, "rx", `"~datatype": "`+name+order+`",`, ``, data)
			src, got := open(t, Options{}, "rx"), make([]complex64, 2)
			delivered, _ := play(t, src, 9)
			if src.Info().Layout.Format.Decode(got, delivered); !slices.Equal(got, want) {
				t.Errorf("%s gives %v", name+order, got)
			}
			for value := range slices.Chunk(data, len(data)/4) {
				slices.Reverse(value)
			}
		}
	}
}

// A sample is a file, and what it must give.
type sample struct {
	name      string
	file      []byte
	want      []byte
	channels  int
	frequency float64
}

func samples() map[string]sample {
	data, stereo := noise(480), fmtChunk(1, 2, 16)
	auxi, kiwi := chunkOf("auxi", make([]byte, 32), uint32(7_100_123)), chunkOf("kiwi", make([]byte, 10))
	const xml = `<?xml version="1.0"?><SDR-XML-Root><Definition CurrentTimeUTC="x" RadioCenterFreq="5800000000"/>`
	lying := func(size uint32) []byte { return riff(stereo, "data", size, data) }
	letters := []byte(strings.Repeat("wxyz\x04\x00\x00\x00", 9) + "\x80\x80")
	byFrame, byChannel := []complex64{1, 4, 2, 5, 3, 6}, []complex64{1, 2, 3, 4, 5, 6}
	bigEndian, _ := binary.Append(nil, binary.BigEndian, []complex128{1, 2, 3, 4, 5, 6})
	return map[string]sample{
		"dual tuner":     {"a_7100kHz.WAV", riff(chunkOf("JUNK", "odd"), fmtChunk(1, 4, 16), auxi, chunkOf("data", data), chunkOf("note", "x")), data, 2, 7_100_123},
		"auxi last":      {"a.wav", riff(stereo, chunkOf("data", data), auxi), data, 1, 7_100_123},
		"auxi XML":       {"a.wav", riff(stereo, chunkOf("auxi", xml), chunkOf("data", data)), data, 1, 5.8e9},
		"auxi UTF-16":    {"a.wav", riff(stereo, chunkOf("auxi", wide("\ufeff"+xml)), chunkOf("data", data)), data, 1, 5.8e9},
		"XML, no tuning": {"a_7MHz.wav", riff(stereo, chunkOf("auxi", xml[:60]), chunkOf("data", data)), data, 1, 7e6},
		"size 0":         {"a.wav", lying(0), data, 1, 0},
		"size 164":       {"a.wav", lying(164), data, 1, 0},
		"size too great": {"misnamed.cu8", lying(1<<32 - 1), data, 1, 0},
		"letters":        {"a.wav", riff(fmtChunk(1, 2, 8), "data", uint32(8), letters), letters, 1, 0},
		"RF64":           {"a.wav", pack("RF64", int32(-1), "WAVE", chunkOf("ds64", []uint64{0, 480, 0}), stereo, "data", int32(-1), data, auxi), data, 1, 7_100_123},
		"RF64 killed":    {"a.wav", pack("RF64", int32(-1), "WAVE", chunkOf("ds64", []uint64{0, 0, 0}), stereo, "data", int32(-1), data), data, 1, 0},
		"KiwiSDR, cut": {"a.wav", riff(stereo, kiwi, chunkOf("data", data[:200]), kiwi, chunkOf("data", data[200:400]), kiwi, "data", uint32(200), data[400:]),
			data, 1, 0},
		"extensible 24": {"a.wav", riff(fmtChunk(0xfffe, 2, 24, make([]byte, 8), uint16(1), make([]byte, 14)), chunkOf("data", "\x00\x00\x40\x00\x00\xe0")),
			pack(complex64(0.5 - 0.25i)), 1, 0},
		"float":           {"a.wav", riff(fmtChunk(3, 2, 32), chunkOf("data", byFrame)), pack(byFrame), 1, 0},
		"sdriq 16":        {"a.sdriq", sdriq(16, data), data, 1, 10e9},
		"sdriq 24":        {"a.sdriq", sdriq(24, pack([]int32{1 << 22, -1 << 21})), pack(complex64(0.5 - 0.25i)), 1, 10e9},
		"Linrad":          {"a.raw", linrad(data), data, 2, 433.92e6},
		"raw, as Linrad":  {"a.cs16", pack(int32(-1), data), pack(int32(-1), data), 1, 0},
		"npy, one axis":   {"a.npy", npy("<c8", "False", "6,", pack(byFrame)), pack(byFrame), 1, 0},
		"npy, frames":     {"a.npy", npy("<c8", "False", "3, 2", pack(byFrame)), pack(byFrame), 2, 0},
		"npy, channels":   {"a.npy", npy(">c16", "False", "1, 2, 3", bigEndian), pack(byFrame), 2, 0},
		"npy, F frames":   {"a.npy", npy("<c8", "True", "3, 2", pack(byChannel)), pack(byFrame), 2, 0},
		"npy, F channels": {"a.npy", npy("<c8", "True", "2L, 3L", pack(byFrame)), pack(byFrame), 2, 0},
		"npy, cut":        {"a.npy", npy("<c8", "False", "2, 3", pack(byChannel)[:43]), pack(byFrame[:4]), 2, 0},
		"iqf":             {"a.iqf", pack(iqf(7, 0, 5, 1, 2, 4, 5), iqf(8, 0, 5, 3, 6), iqf(9, 0, 5, 7, 8)[:1030]), pack(byFrame), 2, 5},
		"archive":         {"a.sigmf", tarOf("./d/x.sigmf-data", "aabb", "d/._x.sigmf-meta", "?", "d/x.sigmf-meta", string(metadata(``, ``))), []byte("aabb"), 1, 0},
		"archived collection": {"a.sigmf", tarOf("c.sigmf-collection", collection(`["y", "0"], {"name": "x"}`),
			"x/x.sigmf-meta", string(metadata(``, ``)), "x/x.sigmf-data", "x0x1",
			"y.sigmf-meta", string(metadata(`"~dataset": "y.dat",`, `{"~header_bytes": 1}`)), "y.dat", "#y0y1"), []byte("y0x0y1x1"), 2, 0},
	}
}

func TestFormats(t *testing.T) {
	for name, s := range samples() {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			put(t, s.name, s.file)
			for _, skipped := range []int64{0, 1} {
				src := open(t, Options{Rate: 1000}, s.name)
				info := src.Info()
				if info.Layout.Channels != s.channels || info.Frequency != s.frequency {
					t.Errorf("got %+v", info)
				}
				if skipped < info.Samples {
					src = open(t, Options{Rate: 1000, Start: milliseconds(skipped)}, s.name)
					expect(t, src, s.want[int(skipped)*info.Layout.FrameSize():], 0, info.Samples-skipped)
				}
			}
			if infos, _ := Describe([]string{s.name}, Options{}); !slices.Contains([]string{"npy", "raw", "sigmf"}, infos[0].Kind) && infos[0].Rate != 1000 {
				t.Errorf("the rate is %v", infos[0].Rate)
			}
		})
	}
}

func TestFormatRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, file := range map[string][]byte{
		"pairs of I and Q": riff(fmtChunk(1, 1, 16), chunkOf("data", noise(40))),
		"neither PCM":      riff(fmtChunk(2, 2, 4), chunkOf("data", noise(40))),
		"no fmt":           riff(chunkOf("data", noise(40))),
		"no samples":       riff(fmtChunk(1, 2, 16), chunkOf("data"), chunkOf("LIST", "INFO")),
		"1024 WAV chunks":  riff(bytes.Repeat(chunkOf("JUNK"), 2000)),
		"plain numbers":    npy("|O", "False", "5,", noise(40)),
		"real-valued":      npy("<f4", "False", "5, 2", noise(40)),
		"3 axes":           npy("<c8", "False", "2, 2, 2", noise(64)),
		"40 channels":      npy("<c8", "False", "40, 99999999999999999999", noise(64)),
		"the limit is":     pack("\x93NUMPY\x02\x00", uint32(1<<30)),
	} {
		put(t, "rx", file)
		refusal(t, want, Options{Rate: 1000}, "rx")
	}
	put(t, "big.sigmf-meta", nil)
	if err := os.Truncate("big.sigmf-meta", 65<<20); err != nil {
		t.Fatal(err)
	}
	refusal(t, "64 MiB", Options{}, "big")
}

func TestFlagsOverrideHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	data := noise(48)
	record(t, "real", `"~datatype": "ri16_le", "~num_channels": 99,`, ``, data)
	put(t, "bare.sigmf-data", data)
	put(t, "mono.wav", riff(fmtChunk(1, 1, 8), chunkOf("data", data)))
	put(t, "pairs.npy", npy("<i2", "False", "6, 2, 2", data))
	put(t, "flat.npy", npy("<i2", "False", "24,", data))
	put(t, "g_1M_2k.cu8", data)
	for _, name := range []string{"real", "bare.sigmf-data", "mono.wav", "pairs.npy", "flat.npy", "g_1M_2k.cu8"} {
		src := open(t, Options{Rate: 5, Frequency: 6, Format: &ci16, Channels: 2}, name)
		if i := src.Info(); i.Rate != 5 || i.Frequency != 6 || i.Layout != (dsp.Layout{Format: dsp.CI16, Channels: 2}) {
			t.Errorf("got %+v", i)
		}
		expect(t, src, data, 0, 6)
	}
	put(t, "wide.npy", npy("<c8", "False", "2, 3", data))
	expect(t, open(t, Options{Rate: 5, Channels: 3}, "wide.npy"), data, 0, 2)
	refusal(t, "--channels", Options{Rate: 5, Channels: 6}, "wide.npy")
}

func TestNames(t *testing.T) {
	for name, want := range map[string]hints{
		"1M_2k/g001_433.92M_250k.cu8":                                {&cu8, 1, 250e3, 433.92e6},
		"g_868,3m_1000K.CS16":                                        {&ci16, 1, 1e6, 868.3e6},
		"x-2.4Msps-1.09GHz_cs8.bin":                                  {&ci8, 1, 2.4e6, 1.09e9},
		"gqrx_20260131_123000_144800000_1800000_fc.raw":              {&cf32, 1, 1.8e6, 144.8e6},
		"iq_pcm16_ch2_cf800000_sr2000000_dt20251123-154313z_40M.raw": {&ci16, 2, 2e6, 8e5},
		"HackRF-20260131_123000-433_92MHz-2MSps-1_5MHz.complex16s":   {&ci8, 1, 2e6, 433.92e6},
		"SDRconnect_IQ_20251123_173458_800000HZ.wav":                 {nil, 1, 0, 8e5},
		"20171127T104156Z_77500_AB1CD_iq.wav":                        {nil, 1, 0, 77500},
		"40m_data.bin":                                               {nil, 1, 0, 0},
		"take2.5M_100M_2.4M_2ch.cfile":                               {&cf32, 0, 0, 0},
	} {
		if got := parseName(name); fmt.Sprint(got.stored) != fmt.Sprint(want.stored) || got.channels != want.channels || got.rate != want.rate || got.frequency != want.frequency {
			t.Errorf("%s says %v %+v", name, got.stored, got)
		}
	}
}

func TestKrakenFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "run_0.iqf", iqf(50, 3, 5, 9, 9))
	put(t, "run_2.iqf", iqf(51, 0, 5, 1, 2, -1, -2))
	put(t, "run_3.iqf", iqf(52, 3, 5, 9, 9))
	put(t, "run_9.iqf", iqf(53, 0, 5, 3, 4, -3, -4))
	put(t, "run_10.iqf", iqf(56, 0, 5, 5, 6, -5, -6))
	want := pack([]complex64{1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6})
	expect(t, open(t, Options{}, "run_0.iqf", "run_10.iqf", "run_2.iqf", "run_3.iqf", "run_9.iqf"), want, 0, 2, 3, 5, 9, 11)
	expect(t, open(t, Options{}, "."), want, 0, 2, 3, 5, 9, 11)
	refusal(t, "calibrated", Options{}, "run_0.iqf")
	put(t, "run_11.iqf", iqf(57, 0, 6, 7, -7))
	refusal(t, "run_11.iqf: the frequency changes", Options{}, ".")
}

func TestSigMFNames(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "a.sigmf-meta", wide("\ufeff"+string(metadata(`"~dataset": "a.cs16",`, ``))))
	put(t, "a.cs16", []byte("a0a1"))
	record(t, "b", ``, ``, []byte("b0b1"))
	put(t, "both.sigmf-collection", []byte(collection(`{"name": "b"}, ["a.sigmf-meta", "0"]`)))
	expect(t, open(t, Options{}, "a.cs16"), []byte("a0a1"), 0, 2)
	expect(t, open(t, Options{}, "both"), []byte("b0a0b1a1"), 0, 2)
	sources, files, _ := Open([]string{"both"}, Options{})
	defer func() { _ = hw.CloseAll(sources) }()
	if slices.Sort(files); fmt.Sprint(slices.Compact(files)) != "[a.cs16 a.sigmf-meta b.sigmf-data b.sigmf-meta both.sigmf-collection]" {
		t.Errorf("the files to protect are %v", files)
	}
}

func TestNamesStayInTheirFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	record(t, "secret", ``, ``, noise(40))
	if err := os.Mkdir("in", 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"../secret", dir + "/secret", `..\secret`, "two\nlines"} {
		put(t, "in/c.sigmf-collection", []byte(collection(fmt.Sprintf(`{"name": %q}`, name))))
		refusal(t, "folder", Options{}, "in/c")
		put(t, "in/t.sigmf", tarOf("c.sigmf-collection", collection(fmt.Sprintf(`{"name": %q}`, name))))
		refusal(t, "folder", Options{}, "in/t")
	}
	put(t, "t.sigmf", tarOf("secret.sigmf-meta", string(metadata(``, ``))))
	refusal(t, "not a file of the archive", Options{}, "t")

	if err := os.Symlink("..", "in/up"); err != nil {
		t.Skip("no links:", err)
	}
	put(t, "in/c.sigmf-collection", []byte(collection(`{"name": "up/secret"}`)))
	refusal(t, "escapes", Options{}, "in/c")
	_ = os.Symlink("../secret.sigmf-data", "in/link")
	put(t, "in/rx.sigmf-meta", metadata(`"~dataset": "link",`, ``))
	refusal(t, "escapes", Options{}, "in/rx")
}

func BenchmarkConvert(b *testing.B) {
	for _, name := range []string{"ci16_be", "cu16", "ci24", "ci32", "cf32_be", "cf64", "cf64_be"} {
		b.Run(name, func(b *testing.B) {
			const n = 32768
			t, _ := ParseSampleType(name)
			dst, src := make([]byte, n*t.format.Size()), make([]byte, n*t.size)
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				t.decode(dst, src)
			}
		})
	}
}
