// Package soapy receives from any radio that has a SoapySDR module. It is tested with the real library and a stand-in
// module, and has not met hardware.
//
// SoapySDR 0.8 is loaded at run time; UNMIX_LIBSOAPYSDR gives the path of a particular build. Every receive channel of
// a radio is used. A frequency, rate or gain that is not given stays as the module has it, but automatic gain is turned
// off. Samples keep the radio's own type if they fill it, and are CF32 otherwise.
//
// Channels that share a stream are coherent. A module that wants a stream for each, as the RSPduo's does, gets them,
// and its channels are left to alignment.
//
// An overflow is a gap. Its length is exact if the radio stamps its samples with the time, and an estimate otherwise.
package soapy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

const scheme = "soapy:"

// Devices lists the radios that SoapySDR's modules find, some of which search the local network. It leaves out sound
// cards, and the radios that have drivers of their own.
func Devices() ([]hw.Device, error) {
	lib, err := load()
	if err != nil {
		return nil, err
	}
	return lib.devices(), nil
}

func (l *library) devices() (devices []hw.Device) {
	l.each(func(property func(string) string) {
		driver := property("driver")
		if slices.Contains([]string{"audio", "hackrf", "rtlsdr"}, driver) {
			return
		}
		args := []string{"driver=" + driver}
		for _, key := range []string{"remote", "serial", "uri", "mode"} { // what tells one module's radios apart
			if value := property(key); value != "" {
				args = append(args, key+"="+value)
			}
		}
		devices = append(devices, hw.Device{Input: scheme + strings.Join(args, ","), Description: cmp.Or(property("label"), driver)})
	})
	return devices
}

// Open starts a radio for each selector, which is SoapySDR's arguments, such as "driver=lime", or empty for the next of
// Devices. The sources are live, and implement hw.Tuner and hw.Divisible.
func Open(ctx context.Context, selectors []string, s hw.Settings) (sources []hw.Source, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	lib, err := load()
	if err != nil {
		return nil, err
	}
	names, err := lib.names(selectors)
	if err != nil {
		return nil, err
	}

	var radios []*radio
	defer func() {
		if err != nil {
			for _, r := range radios {
				r.Close()
			}
		}
	}()
	channels := 0
	for _, name := range names {
		r := &radio{lib: lib, dev: lib.make(strings.TrimPrefix(name, scheme))}
		if r.dev == 0 {
			return nil, fmt.Errorf("%s: cannot open the radio (%s): check with 'unmix devices' that it is attached and its module installed, and close programs that use it", name, lib.reason(0))
		}
		twice := slices.ContainsFunc(radios, func(other *radio) bool { return other.dev == r.dev })
		if radios = append(radios, r); twice {
			return nil, fmt.Errorf("%s: this radio is named twice: once opens all its channels", name)
		}
		if err := r.describe(name); err != nil {
			return nil, feed.Named(name, err)
		}
		channels += r.info.Layout.Channels
	}
	if len(s.Gains) > 0 {
		if s.Gains, err = feed.Gains(s.Gains, channels); err != nil {
			return nil, err
		}
	}
	for _, r := range radios {
		own := s
		n := min(len(s.Gains), r.info.Layout.Channels)
		own.Gains, s.Gains = s.Gains[:n], s.Gains[n:]
		if err := cmp.Or(r.configure(own), ctx.Err()); err != nil {
			return nil, feed.Named(r.info.Name, err)
		}
	}
	for _, r := range radios {
		if err := r.start(); err != nil {
			return nil, feed.Named(r.info.Name, err)
		}
	}
	for _, r := range radios {
		sources = append(sources, feed.NewSource(r.info, r, r.queue))
	}
	return sources, nil
}

// names returns the input that each selector stands for.
func (l *library) names(selectors []string) (names []string, _ error) {
	var spare []hw.Device
	if slices.Contains(selectors, "") {
		spare = l.devices()
	}
	for _, selector := range selectors {
		switch {
		case selector != "":
			names = append(names, scheme+selector)
		case len(spare) == 0:
			return nil, errors.New("no SoapySDR radio found: plug one in, install its module, and check with 'unmix devices'")
		default:
			names, spare = append(names, spare[0].Input), spare[1:]
		}
	}
	return names, nil
}
