package rtlsdr

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

var driver = hwtest.Driver(Open)

func radio(q hwtest.Quirks) hwtest.Radio {
	return hwtest.Radio{Samples: hwtest.Pattern(byte(q.Offset)), Quirks: q}
}

func TestSettingsReachEachDongle(t *testing.T) {
	hwtest.UseRTLSDR(t, false)
	radios := []hwtest.Radio{radio(hwtest.Quirks{Serial: "1001"}), radio(hwtest.Quirks{Serial: "1002", Offset: 7})}
	desk, warnings := hwtest.Plug(t, radios...), hwtest.Warnings(t)
	sources := driver.Open(t, hw.Settings{Frequency: 868.3e6, Rate: 2.4e6, Gains: []float64{20, 60}, PPM: -12, BiasTee: true}, "1002", "")
	for k, source := range sources {
		if _, lost, err := hwtest.Follow(t, source, 50000, radios[1-k]); lost != 0 || err != nil {
			t.Errorf("%d frames lost, and %v", lost, err)
		}
	}
	tuner := sources[0].(hw.Tuner)
	if err := errors.Join(tuner.Tune(915e6), tuner.SetGains([]float64{9}), hw.CloseAll(sources)); err != nil {
		t.Fatal(err)
	}
	desk.WantCalls("1 dither 0", "1 ppm -12", "1 rate 2400000", "1 tune 868300000", "1 agc 0", "1 manual 1", "1 gain 197", "1 bias 1",
		"0 dither 0", "0 gain 496", "1 tune 915000000", "1 gain 87", "1 bias 0", "1 close", "0 bias 0", "0 close")
	if err := tuner.Tune(100e6); !errors.Is(err, fs.ErrClosed) || sources[0].Info().Frequency != 915e6 || warnings.Len() > 0 {
		t.Errorf("tuning after Close gives %v; %+v; warnings %q", err, sources[0].Info(), warnings)
	}
}

func TestLibraryThatDithersIsNamed(t *testing.T) {
	hwtest.UseRTLSDR(t, true)
	hwtest.Plug(t, radio(hwtest.Quirks{}), radio(hwtest.Quirks{}))
	warnings := hwtest.Warnings(t)
	driver.Open(t, hw.Settings{}, "0", "1") // and closed, likely before the reads have begun
	if strings.Count(warnings.String(), "cannot turn dithering off") != 1 {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestNothingIsLostUntilUnplugged(t *testing.T) {
	hwtest.UseRTLSDR(t, false)
	r := radio(hwtest.Quirks{ShortAt: 20000, StallAt: 50000, UnplugAt: 100000})
	hwtest.Plug(t, r)
	end, lost, err := hwtest.Follow(t, driver.Open(t, hw.Settings{}, "")[0], 1e6, r)
	if end < 100000 || lost != 0 || !errors.Is(err, feed.ErrUnplugged) {
		t.Errorf("%d frames, %d lost, then %v", end, lost, err)
	}
}

func TestRefusals(t *testing.T) {
	hwtest.UseRTLSDR(t, false)
	desk := hwtest.Plug(t, radio(hwtest.Quirks{Serial: "00000001"}), radio(hwtest.Quirks{Serial: "00000001", Busy: true}), radio(hwtest.Quirks{Denied: true}))
	driver.Refuses(t, "rtl:1: the radio is busy", hw.Settings{}, "0", "1")
	desk.WantCalls("0 open", "0 close")
	driver.Refuses(t, "rtl:2: no permission", hw.Settings{}, "2")
	driver.Refuses(t, "from rtl:0 and rtl:1", hw.Settings{}, "00000001")
	driver.Refuses(t, "cannot sample at 0.5 MS/s", hw.Settings{Rate: 500e3}, "0")
	driver.Refuses(t, "cannot tune to 5000 MHz", hw.Settings{Frequency: 5e9}, "0") // which would wrap to 705 MHz
	driver.Refuses(t, "cannot tune to 7 MHz", hw.Settings{Frequency: 7e6}, "0")
	driver.Refuses(t, "2 gains for 1", hw.Settings{Gains: []float64{1, 2}}, "0")

	devices, err := Devices()
	if len(devices) != 3 || !slices.Contains(devices, hw.Device{Input: "rtl:1", Description: "Generic RTL2832U OEM, serial 00000001"}) {
		t.Errorf("the devices are %v, %v", devices, err)
	}
	t.Setenv("UNMIX_LIBRTLSDR", "/nowhere/librtlsdr.so")
	driver.Refuses(t, "apt install rtl-sdr", hw.Settings{}, "0")
}

func TestRealLibrary(t *testing.T) {
	hwtest.NeedHeader(t, "rtl-sdr.h")
	lib, err := load()
	if err != nil || lib.setBiasTee == nil {
		t.Fatalf("a symbol is missing: %v", err)
	}
	if lib.count() > 0 {
		t.Skip("a dongle is attached")
	}
	driver.Refuses(t, "no RTL-SDR found", hw.Settings{}, "0")
}
