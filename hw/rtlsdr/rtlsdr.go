// Package rtlsdr receives from RTL-SDR dongles through librtlsdr. It is tested against a stand-in built from the real
// header, and has not met hardware.
//
// The library is loaded at run time; UNMIX_LIBRTLSDR gives the path of a particular one. The defaults are 433.92 MHz,
// 2.048 MS/s and 30 dB. Rates are 225,001 to 300,000 and 900,001 to 3,200,000 S/s, and samples are likely to be lost
// above 2.4 MS/s. A gain becomes the tuner's nearest step. Automatic gain stays off, since a step on one dongle changes
// the mixture.
//
// The R820T tuner dithers its synthesiser, which makes the phase between dongles drift even on a shared clock. It is
// turned off where the library has rtlsdr_set_dithering: the librtlsdr/librtlsdr, krakenrf and keenerd forks do, and
// Osmocom's, Debian's and the RTL-SDR Blog's do not.
//
// A dongle never reports lost samples, so only alignment can notice them.
package rtlsdr

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

const (
	defaultRate  = 2.048e6
	reliableRate = 2.4e6
	defaultGain  = 30 // dB
)

// Devices lists the dongles that are attached.
func Devices() ([]hw.Device, error) {
	lib, err := load()
	if err != nil {
		return nil, err
	}
	var devices []hw.Device
	bus := lib.bus()
	for index := range bus.Serials {
		devices = append(devices, bus.Device(index, lib.model(uint32(index))))
	}
	return devices, nil
}

// Open starts a dongle for each selector, which is an index, a serial number or its end, or empty for any dongle left
// over. Many dongles share the serial number 00000001, and need an index. The sources are live, in CU8, and implement
// hw.Tuner and hw.Divisible.
func Open(ctx context.Context, selectors []string, s hw.Settings) (sources []hw.Source, err error) {
	if err := checkRate(s.Rate); err != nil {
		return nil, err
	}
	lib, err := load()
	if err != nil {
		return nil, err
	}
	bus := lib.bus()
	indices, err := bus.Choose(selectors)
	if err != nil {
		return nil, err
	}
	if s, err = feed.WithDefaults(s, len(indices), defaultRate, defaultGain); err != nil {
		return nil, err
	}

	var dongles []*dongle
	defer func() {
		if err != nil {
			for _, d := range dongles {
				d.Close()
			}
		}
	}()
	for k, index := range indices {
		d := &dongle{lib: lib, name: bus.Name(index)}
		if err := check("open the radio", lib.open(&d.dev, uint32(index))); err != nil {
			return nil, feed.Named(d.name, err)
		}
		dongles = append(dongles, d)
		if len(indices) > 1 {
			d.stopDithering()
		}
		if err := d.configure(s, s.Gains[k]); err != nil {
			return nil, feed.Named(d.name, err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if len(dongles) > 1 && lib.setDithering == nil {
		slog.Warn("this librtlsdr cannot turn dithering off, so the phase between dongles may drift; the librtlsdr/librtlsdr fork can")
	}
	if s.Rate > reliableRate {
		slog.Warn("RTL-SDRs tend to lose samples above 2.4 MS/s")
	}
	// Setting a dongle up is slow, so none starts until all are ready.
	for _, d := range dongles {
		sources = append(sources, d.start(s))
	}
	return sources, nil
}

func checkRate(rate float64) error {
	if rate == 0 || rate >= 225001 && rate <= 300e3 || rate >= 900001 && rate <= 3.2e6 {
		return nil
	}
	return fmt.Errorf("an RTL-SDR cannot sample at %g MS/s: choose over 0.225 up to 0.3, or over 0.9 up to 3.2, such as -s 2.4M", rate/1e6)
}
