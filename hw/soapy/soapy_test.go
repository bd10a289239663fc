package soapy

import (
	"errors"
	"slices"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

const standIn = "driver=standin"

var driver = hwtest.Driver(Open)

func channels(q hwtest.Quirks) []hwtest.Radio {
	return []hwtest.Radio{{Samples: hwtest.Pattern(0), Quirks: q}, {Samples: hwtest.Pattern(1)}}
}

// TestRealLibrary has subtests because SoapySDR loads its modules once.
func TestRealLibrary(t *testing.T) {
	hwtest.UseSoapy(t)
	t.Run("settings", testSettings)
	t.Run("faults", testFaults)
	t.Run("a stream each", testStreamEach)
	t.Run("overflow without time", testUnstampedOverflow)
	t.Run("refusals", testRefusals)
}

func testSettings(t *testing.T) {
	desk := hwtest.Plug(t, channels(hwtest.Quirks{Serial: "7", TimedStart: true})...)
	source := driver.Open(t, hw.Settings{Frequency: 5.8e9, Rate: 2e6, Gains: []float64{10, 20.5}, PPM: 3, BiasTee: true}, "")[0]
	want := hw.Info{
		Name: "soapy:driver=standin,serial=7", Kind: "soapy", Layout: dsp.Layout{Format: dsp.CI16, Channels: 2},
		Rate: 2e6, Frequency: 5.8e9, Live: true, Coherent: true,
	}
	if source.Info() != want {
		t.Errorf("the source is %+v", source.Info())
	}
	if devices, err := Devices(); !slices.Equal(devices, []hw.Device{{Input: want.Name, Description: "Stand-in"}}) {
		t.Errorf("the devices are %v, %v", devices, err)
	}
	tuner := source.(hw.Tuner)
	if err := errors.Join(tuner.Tune(1e9), tuner.SetGains([]float64{5}), source.Close()); err != nil {
		t.Fatal(err)
	}
	desk.WantCalls("1 ppm 3", "1 rate 2000000", "1 agc 0", "1 tune 5800000000", "0 gain 10", "1 gain 20.5", "0 biasT_ctrl true",
		"0 start", "0 tune 1000000000", "1 tune 1000000000", "1 gain 5", "0 biasT_ctrl false", "0 close")
}

func testFaults(t *testing.T) {
	radios := channels(hwtest.Quirks{ShortAt: 10e3, OverrunAt: 20e3, StallAt: 30e3, UnplugAt: 50e3})
	hwtest.Plug(t, radios...)
	end, lost, err := hwtest.Follow(t, driver.Open(t, hw.Settings{}, standIn)[0], 1e6, radios...)
	if end < 50e3 || lost != hwtest.OverrunFrames || !errors.Is(err, feed.ErrUnplugged) {
		t.Errorf("%d frames, %d lost, then %v", end, lost, err)
	}
}

func testStreamEach(t *testing.T) {
	radios := channels(hwtest.Quirks{StreamEach: true, ShortAt: 10e3})
	radios[1].ShortAt = 20e3
	hwtest.Plug(t, radios...)
	source := driver.Open(t, hw.Settings{}, standIn)[0]
	if _, lost, err := hwtest.Follow(t, source, 50e3, radios...); lost != 0 || err != nil || source.Info().Coherent {
		t.Errorf("%d frames lost, and %v, from %+v", lost, err, source.Info())
	}
}

func testUnstampedOverflow(t *testing.T) {
	hwtest.Plug(t, channels(hwtest.Quirks{Unstamped: true, OverrunAt: 10e3})...)
	if _, lost, err := hwtest.Follow(t, driver.Open(t, hw.Settings{}, standIn)[0], 30e3); lost == 0 || err != nil {
		t.Errorf("%d frames lost, and %v", lost, err)
	}
}

func testRefusals(t *testing.T) {
	hwtest.Plug(t)
	driver.Refuses(t, "no SoapySDR radio found", hw.Settings{}, "")
	driver.Refuses(t, "its module installed", hw.Settings{}, "driver=nonesuch")
	hwtest.Plug(t, channels(hwtest.Quirks{Busy: true})...)
	driver.Refuses(t, "(in use)", hw.Settings{}, standIn)
	desk := hwtest.Plug(t, channels(hwtest.Quirks{})...)
	driver.Refuses(t, "named twice", hw.Settings{}, standIn, standIn)
	desk.WantCalls("0 close")
	driver.Refuses(t, "offers -s 10M", hw.Settings{Rate: 30e6}, standIn)
	driver.Refuses(t, "cannot tune to 7000 MHz (out of range)", hw.Settings{Frequency: 7e9}, standIn)
	driver.Refuses(t, "3 gains for 2", hw.Settings{Gains: []float64{1, 2, 3}}, standIn)
}

func TestOtherABIIsRefused(t *testing.T) {
	hwtest.UseOldSoapy(t)
	driver.Refuses(t, "has ABI 0.7, and 0.8 is needed", hw.Settings{}, standIn)
}
