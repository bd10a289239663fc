package hackrf

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

var driver = hwtest.Driver(Open)

func boards(quirks ...hwtest.Quirks) (radios []hwtest.Radio) {
	for k, q := range quirks {
		q.Serial = fmt.Sprint("0000000000000000a06063c8234e92f", k)
		radios = append(radios, hwtest.Radio{Samples: hwtest.Pattern(byte(k)), Quirks: q})
	}
	return radios
}

// receive checks the first transfers of each source, and closes them.
func receive(t *testing.T, sources []hw.Source, radios []hwtest.Radio) {
	t.Helper()
	for k, source := range sources {
		if _, lost, err := hwtest.Follow(t, source, 2*transferFrames, radios[k]); lost != 0 || err != nil {
			t.Errorf("%d frames lost, and %v", lost, err)
		}
	}
	if err := hw.CloseAll(sources); err != nil {
		t.Error(err)
	}
}

func TestFollowersAreArmedFirst(t *testing.T) {
	hwtest.UseHackRF(t, false)
	radios := boards(hwtest.Quirks{}, hwtest.Quirks{}, hwtest.Quirks{})
	desk, warnings := hwtest.Plug(t, radios...), hwtest.Warnings(t)
	s := hw.Settings{Frequency: 5.8e9, Rate: 10e6, Gains: []float64{32, 78, 113}, PPM: 10, BiasTee: true}
	receive(t, driver.Open(t, s, "92F0", "1", ""), radios)
	desk.WantCalls("0 rate 9999900", "0 tune 5799942001", "0 amp 0", "0 lna 16", "0 vga 16", "0 bias 1",
		"1 amp 0", "1 lna 32", "1 vga 46", "2 amp 1", "2 lna 40", "2 vga 62", "0 clkout 1", "1 clkout 1",
		"2 sync 1", "2 start", "1 sync 1", "1 start", "0 sync 0", "0 start", "1 stop", "1 bias 0", "1 sync 0", "1 close")
	if warnings.Len() > 0 {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestUnwiredBoardsRunFree(t *testing.T) {
	for _, old := range []bool{false, true} {
		hwtest.UseHackRF(t, old)
		radios := boards(hwtest.Quirks{}, hwtest.Quirks{Unwired: true})
		desk, warnings := hwtest.Plug(t, radios...), hwtest.Warnings(t)
		receive(t, driver.Open(t, hw.Settings{}, "", ""), radios)
		desk.WantCalls("1 sync 1", "0 start", "0 stop", "1 stop", "1 sync 0", "1 start", "0 start")
		if said := warnings.String(); !strings.Contains(said, "hackrf:1: no trigger") || strings.Contains(said, "CLKIN") == old {
			t.Errorf("the warnings are %q", said)
		}
	}
}

func TestNothingIsLostUntilUnplugged(t *testing.T) {
	hwtest.UseHackRF(t, false)
	radios := boards(hwtest.Quirks{ShortAt: 1, StallAt: 200e3, UnplugAt: 500e3})
	hwtest.Plug(t, radios...)
	source := driver.Open(t, hw.Settings{}, "")[0]
	source.(hw.Divisible).LimitBlocks(30000)
	if end, lost, err := hwtest.Follow(t, source, 1e7, radios...); end < 500e3 || lost != 0 || !errors.Is(err, feed.ErrUnplugged) {
		t.Errorf("%d frames, %d lost, then %v", end, lost, err)
	}
}

func TestOverrunIsReportedOnce(t *testing.T) {
	hwtest.UseHackRF(t, false)
	hwtest.Plug(t, boards(hwtest.Quirks{OverrunAt: 1})...)
	warnings := hwtest.Warnings(t)
	source := driver.Open(t, hw.Settings{Rate: 2e6}, "")[0].(Source)
	_, _, err := hwtest.Follow(t, source, 1e6)
	if err = errors.Join(err, source.Close()); err != nil || source.Overruns() != 1 || strings.Count(warnings.String(), "lost samples") != 1 {
		t.Errorf("%v, with %d overruns and the warnings %q", err, source.Overruns(), warnings)
	}
}

func TestRefusals(t *testing.T) {
	hwtest.UseHackRF(t, false)
	desk := hwtest.Plug(t, boards(hwtest.Quirks{}, hwtest.Quirks{Busy: true}, hwtest.Quirks{Denied: true})...)
	driver.Refuses(t, "hackrf:1: the radio is busy", hw.Settings{}, "0", "1")
	desk.WantCalls("0 open", "0 close")
	driver.Refuses(t, "hackrf:2: no permission", hw.Settings{}, "2")
	driver.Refuses(t, "no permission", hw.Settings{}, "92f2")
	driver.Refuses(t, "choose from 2 to 20", hw.Settings{Rate: 1e6}, "0")
	driver.Refuses(t, "cannot tune to 9000 MHz", hw.Settings{Frequency: 9e9}, "0")
	driver.Refuses(t, "from 0 to 113", hw.Settings{Gains: []float64{-3}}, "0")
	if devices, err := Devices(); len(devices) != 3 || !strings.HasSuffix(devices[1].Description, "92f1") {
		t.Errorf("the devices are %v, %v", devices, err)
	}
}

func TestRealLibrary(t *testing.T) {
	hwtest.NeedHeader(t, "libhackrf/hackrf.h")
	if lib, err := load(); err != nil || lib.clockIn == nil || lib.state == nil {
		t.Fatalf("a symbol is missing: %v", err)
	}
	if devices, _ := Devices(); len(devices) > 0 {
		t.Skip("a board is attached")
	}
	driver.Refuses(t, "no HackRF found", hw.Settings{}, "")
}
