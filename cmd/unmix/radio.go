package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hackrf"
	"github.com/unmix-sdr/unmix/hw/kraken"
	"github.com/unmix-sdr/unmix/hw/rtlsdr"
	"github.com/unmix-sdr/unmix/hw/rtltcp"
	"github.com/unmix-sdr/unmix/hw/soapy"
	"github.com/unmix-sdr/unmix/hw/zmq"
)

const inputHelp = `Several inputs are the channels of one array, in order. An input is one of:

    PATH                    a recording: SigMF, WAV, raw, .sdriq, .npy or .iqf
    -                       standard input, with --format, --channels and --rate
    hackrf[:SERIAL]         a HackRF
    rtl[:INDEX or SERIAL]   an RTL-SDR dongle
    soapy:ARGS              a SoapySDR radio, such as soapy:driver=lime
    rtl_tcp://HOST:PORT     an rtl_tcp server
    kraken://HOST[:PORT]    a KrakenSDR's server
    zmq://HOST:PORT         a GNU Radio ZeroMQ sink, with --channels and --rate`

// A driver opens the inputs that begin with its scheme. Radios on this machine are opened together, since they may have
// to start in a certain order; those on the network have a connection each.
type driver struct {
	scheme, title string
	open          func(ctx context.Context, selectors []string, s hw.Settings) ([]hw.Source, error)
	devices       func() ([]hw.Device, error)
	dial          func(ctx context.Context, address string, s hw.Settings, wire zmq.Options) (hw.Source, error)
}

const zmqScheme = "zmq"

var drivers = []*driver{
	{scheme: "hackrf", title: "HackRF", open: hackrf.Open, devices: hackrf.Devices},
	{scheme: "rtl", title: "RTL-SDR", open: rtlsdr.Open, devices: rtlsdr.Devices},
	{scheme: "soapy", title: "SoapySDR", open: soapy.Open, devices: soapy.Devices},
	{scheme: "rtl_tcp", dial: selfDescribing(rtltcp.Open)},
	{scheme: "kraken", dial: selfDescribing(kraken.Open)},
	{scheme: zmqScheme, dial: zmq.Open},
}

// selfDescribing adapts a protocol that need not be told what is on the wire.
func selfDescribing(open func(context.Context, string, hw.Settings) (hw.Source, error)) func(context.Context, string, hw.Settings, zmq.Options) (hw.Source, error) {
	return func(ctx context.Context, address string, s hw.Settings, _ zmq.Options) (hw.Source, error) {
		return open(ctx, address, s)
	}
}

// driverOf returns the driver that an input names, and the rest of the name. It returns nil for a path.
func driverOf(name string) (*driver, string) {
	scheme, rest, _ := strings.Cut(name, ":")
	if i := slices.IndexFunc(drivers, func(d *driver) bool { return d.scheme == scheme }); i >= 0 {
		return drivers[i], strings.TrimPrefix(rest, "//")
	}
	return nil, ""
}

func isRadio(name string) bool {
	d, _ := driverOf(name)
	return d != nil
}

// A batch is neighbouring inputs that one call opens.
type batch struct {
	*driver
	selectors []string
}

func batchesOf(names []string) (batches []batch, err error) {
	for i, name := range names {
		d, rest := driverOf(name)
		last := len(batches) - 1
		switch {
		case d == nil:
			return nil, fmt.Errorf("%s is no radio, and an array is either all radios or all recordings: 'unmix record' the radios first", name)
		case d.dial != nil && rest == "":
			return nil, fmt.Errorf("%s: give the server's address, as in %s://HOST:PORT", name, d.scheme)
		case d.dial != nil && slices.Contains(names[:i], name):
			return nil, fmt.Errorf("%s is named twice: each receiver has an address of its own", name)
		case d.dial != nil || !slices.ContainsFunc(batches, func(b batch) bool { return b.driver == d }):
			batches = append(batches, batch{d, []string{rest}})
		case batches[last].driver == d:
			batches[last].selectors = append(batches[last].selectors, rest)
		default:
			return nil, fmt.Errorf("%s: name all the %s inputs next to each other", name, d.scheme)
		}
	}
	return batches, nil
}

func (b batch) sources(ctx context.Context, s hw.Settings, wire zmq.Options) ([]hw.Source, error) {
	if b.dial == nil {
		return b.open(ctx, b.selectors, s)
	}
	source, err := b.dial(ctx, b.selectors[0], s, wire)
	return []hw.Source{source}, err
}

// registerRadio adds the flags of the commands that take radios.
func (f *inputFlags) registerRadio(cmd *cobra.Command) {
	f.takesRadios = true
	flags := cmd.Flags()
	flags.VarP((*gains)(&f.radio.Gains), "gain", "g", "a radio's gain in dB: one for all channels, or one for each, as in 20,32.8")
	flags.IntVar(&f.radio.PPM, "ppm", 0, "correct a radio's crystal by `N` parts in a million")
	flags.BoolVar(&f.radio.BiasTee, "bias-tee", false, "power an amplifier through a radio's antenna socket")
	flags.BoolVar(&f.zmqTags, "zmq-tags", false, "the ZeroMQ sink has Pass Tags on")
}

func (f *inputFlags) openRadios(ctx context.Context, names []string) (all []hw.Source, err error) {
	batches, err := batchesOf(names)
	if err != nil {
		return nil, err
	}
	settings, wire := f.radio, zmq.Options{Layout: dsp.Layout{Channels: f.files.Channels}, Tags: f.zmqTags}
	settings.Rate, settings.Frequency = f.files.Rate, f.files.Frequency
	if f.files.Format != nil {
		var native bool
		if wire.Layout.Format, native = f.files.Format.Native(); !native {
			return nil, fmt.Errorf("--format %v is for files: zmq:// carries cu8, cs8, cs16 or cf32", f.files.Format)
		}
	}
	gains := settings.Gains
	shared := len(batches) > 1 && len(gains) > 1 // out among the batches
	switch {
	case f.files.Loop:
		return nil, errors.New("--loop is for recordings: a radio has no end, so leave it out")
	case shared && len(gains) != len(names):
		return nil, fmt.Errorf("--gain has %d values for %d inputs: give one for all, or one for each", len(gains), len(names))
	}
	for _, b := range batches {
		if shared {
			settings.Gains, gains = gains[:len(b.selectors)], gains[len(b.selectors):]
		}
		sources, err := b.sources(ctx, settings, wire)
		if err != nil {
			_ = hw.CloseAll(all)
			return nil, err
		}
		all = append(all, sources...)
		settings.Rate = cmp.Or(settings.Rate, sources[0].Info().Rate) // drivers differ in their defaults
	}
	return all, nil
}
