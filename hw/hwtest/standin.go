package hwtest

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

//go:embed standin
var standIns embed.FS

// OverrunFrames is how many frames a stand-in loses at Quirks.OverrunAt.
const OverrunFrames = 1000

// Radio is a device of a stand-in library, or a channel of the SoapySDR module.
type Radio struct {
	Samples []byte // in the radio's own type; played in a loop, at the rate that is set
	Quirks
}

// Quirks are how a Radio differs from a perfect one. A fault comes with the first transfer from the given frame on, or
// never if that is 0.
type Quirks struct {
	Serial string
	Offset int // the frame of Samples at which it starts

	ShortAt   int // a transfer is cut short: over USB, within a frame
	OverrunAt int
	StallAt   int // nothing comes for 0.3 s
	UnplugAt  int

	Busy, Denied bool

	Unwired   bool // a HackRF gets neither clock nor trigger
	Impatient bool // a HackRF overruns, as a real one does, when its callbacks are four transfers late

	StreamEach bool // the SoapySDR module refuses several channels in a stream
	TimedStart bool // it starts only at a stated time
	Unstamped  bool // it gives no time with its samples
}

// UseHackRF makes this test and its child processes load a stand-in libhackrf. An old one lacks the calls of 2022.09.1.
func UseHackRF(tb testing.TB, old bool) {
	tb.Setenv("UNMIX_LIBHACKRF", compile(tb, "hackrf.c", "libhackrf/hackrf.h", old))
}

// UseRTLSDR does the same for librtlsdr. An old one cannot turn dithering off.
func UseRTLSDR(tb testing.TB, old bool) {
	tb.Setenv("UNMIX_LIBRTLSDR", compile(tb, "rtlsdr.c", "rtl-sdr.h", old))
}

// UseSoapy gives the real SoapySDR the module "standin", and hides the installed ones, some of which search the network.
func UseSoapy(tb testing.TB) {
	dir := filepath.Dir(compile(tb, "soapy.cpp", "SoapySDR/Version.h", false, "-lSoapySDR"))
	tb.Setenv("SOAPY_SDR_ROOT", dir)
	tb.Setenv("SOAPY_SDR_PLUGIN_PATH", dir)
}

// UseOldSoapy replaces SoapySDR by a library of another ABI.
func UseOldSoapy(tb testing.TB) {
	tb.Setenv("UNMIX_LIBSOAPYSDR", compile(tb, "oldsoapy.c", "SoapySDR/Version.h", false))
}

// NeedHeader skips the test, or fails it in CI, unless a library's development package is installed.
func NeedHeader(tb testing.TB, header string) {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("the radio libraries are tested on Linux")
	}
	if exec.Command(Program(tb, "cc"), "-E", "-include", header, "-xc", os.DevNull).Run() != nil {
		missing(tb, "the header "+header)
	}
}

func compile(tb testing.TB, source, header string, old bool, flags ...string) string {
	tb.Helper()
	NeedHeader(tb, header)
	dir, compiler := tb.TempDir(), "cc"
	if err := os.CopyFS(dir, standIns); err != nil {
		tb.Fatal(err)
	}
	if filepath.Ext(source) == ".cpp" {
		compiler = "c++"
	}
	if old {
		flags = append(flags, "-DOLD")
	}
	library := filepath.Join(dir, "standin.so")
	args := []string{"-shared", "-fPIC", "-pthread", "-o", library, filepath.Join(dir, "standin", source)}
	if out, err := exec.Command(Program(tb, compiler), append(args, flags...)...).CombinedOutput(); err != nil {
		tb.Fatalf("compiling %s: %v\n%s", source, err, out)
	}
	return library
}

// Desk is the radios that the stand-ins find.
type Desk struct {
	tb  testing.TB
	dir string
}

// Plug attaches radios for the length of the test.
func Plug(tb testing.TB, radios ...Radio) Desk {
	tb.Helper()
	d := Desk{tb, tb.TempDir()}
	tb.Setenv("UNMIX_STANDIN", d.dir)
	files := map[string][]byte{"0.calls": nil}
	for k, r := range radios {
		files[fmt.Sprint(k, ".iq")] = r.Samples
		files[fmt.Sprint(k, ".quirks")] = []byte(strings.Trim(fmt.Sprintf("%+v", r.Quirks), "{}"))
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(d.dir, name), data, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return d
}

// WantCalls fails the test unless the stand-in has had these calls, in this order among others. A call is the radio's
// index and what was done, such as "1 tune 433920000".
func (d Desk) WantCalls(calls ...string) {
	d.tb.Helper()
	log, err := os.ReadFile(filepath.Join(d.dir, "0.calls"))
	if err != nil {
		d.tb.Fatal(err)
	}
	for line := range strings.Lines(string(log)) {
		if len(calls) > 0 && line == calls[0]+"\n" {
			calls = calls[1:]
		}
	}
	if len(calls) > 0 {
		d.tb.Errorf("the call %q is not in its place among\n%s", calls[0], log)
	}
}
