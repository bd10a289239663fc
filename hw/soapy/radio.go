package soapy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

// formats are SoapySDR's names for the sample types.
var formats = map[dsp.Format]string{dsp.CF32: "CF32", dsp.CU8: "CU8", dsp.CI8: "CS8", dsp.CI16: "CS16"}

// biasTeeKeys are the names under which modules offer a bias tee.
var biasTeeKeys = []string{"biastee", "biastee_rx", "biasT_ctrl", "bias_tx"}

// radio is an open device. It implements feed.Radio.
type radio struct {
	lib     *library
	dev     uintptr
	info    hw.Info
	biasTee string // the setting that was turned on

	streams   []uintptr // one for all channels, or one for each
	queue     *feed.Queue
	closing   atomic.Bool
	receiving sync.WaitGroup
}

func (r *radio) describe(name string) error {
	channels := r.lib.channels(r.dev, rx)
	if channels < 1 || channels > dsp.MaxChannels {
		return fmt.Errorf("it has %d receive channels: choose a radio with 1 to %d", channels, dsp.MaxChannels)
	}
	r.info = hw.Info{Name: name, Kind: "soapy", Layout: dsp.Layout{Channels: int(channels)}, Live: true}

	// Twelve bits in a 16-bit word would read 24 dB low and hide clipping, so the module converts those.
	var fullScale float64
	native := r.lib.take(r.lib.nativeFormat(r.dev, rx, 0, &fullScale))
	for format, name := range formats {
		if name == native && fullScale >= math.Ldexp(1, 4*format.Size()-1)-1 {
			r.info.Layout.Format = format
		}
	}
	return nil
}

func (r *radio) configure(s hw.Settings) error {
	for channel := range uintptr(r.info.Layout.Channels) {
		if err := cmp.Or(r.setPPM(channel, s.PPM), r.setRate(channel, s.Rate)); err != nil {
			return err
		}
		r.lib.setAGC(r.dev, rx, channel, false) // some radios have none
	}
	// All channels are tuned even by default, since each may have woken on a frequency of its own.
	if r.info.Frequency = cmp.Or(s.Frequency, r.lib.frequency(r.dev, rx, 0)); r.info.Frequency != 0 {
		if err := r.Tune(r.info.Frequency); err != nil {
			return err
		}
	}
	for channel, gain := range s.Gains {
		if err := r.SetGain(channel, gain); err != nil {
			return err
		}
	}
	if s.BiasTee {
		return r.powerAntenna()
	}
	return nil
}

func (r *radio) setPPM(channel uintptr, ppm int) error {
	switch {
	case ppm == 0:
		return nil
	case !r.lib.hasPPM(r.dev, rx, channel):
		return errors.New("its module cannot correct the crystal: leave out --ppm")
	}
	return r.lib.check("correct the crystal", r.lib.setPPM(r.dev, rx, channel, float64(ppm)))
}

// setRate believes the rate that it reads back, since modules round without a word. Zero means that of channel 0.
func (r *radio) setRate(channel uintptr, rate float64) error {
	const tolerance = 1e-3
	if rate = cmp.Or(rate, r.lib.rate(r.dev, rx, 0)); !(rate > 0) {
		return errors.New("it needs a sample rate, such as -s 2M")
	}
	if err := r.lib.check(fmt.Sprintf("sample at %g MS/s", rate/1e6), r.lib.setRate(r.dev, rx, channel, rate)); err != nil {
		return err
	}
	if r.info.Rate = r.lib.rate(r.dev, rx, channel); !(math.Abs(r.info.Rate/rate-1) <= tolerance) {
		return fmt.Errorf("cannot sample at %g MS/s: the radio offers -s %gM instead", rate/1e6, r.info.Rate/1e6)
	}
	return nil
}

func (r *radio) powerAntenna() error {
	for _, key := range biasTeeKeys {
		if r.lib.take(r.lib.readSetting(r.dev, key)) != "" {
			r.biasTee = key
			return r.lib.check("turn the bias tee on", r.lib.writeSetting(r.dev, key, "true"))
		}
	}
	return errors.New("its module offers no bias tee: leave out --bias-tee")
}

func (r *radio) Tune(hz float64) error {
	if !(hz > 0) || math.IsInf(hz, 0) {
		return fmt.Errorf("cannot tune to %g MHz: give a frequency above 0", hz/1e6)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for channel := range uintptr(r.info.Layout.Channels) {
		if err := r.lib.check(fmt.Sprintf("tune to %g MHz", hz/1e6), r.lib.setFrequency(r.dev, rx, channel, hz, nil)); err != nil {
			return err
		}
	}
	return nil
}

func (r *radio) SetGain(channel int, dB float64) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return r.lib.check(fmt.Sprintf("set a gain of %g dB", dB), r.lib.setGain(r.dev, rx, uintptr(channel), dB))
}

// Poll has nothing to ask: a read that fails ends the stream itself.
func (r *radio) Poll() error { return nil }

func (r *radio) Close() error {
	r.closing.Store(true)
	r.receiving.Wait()
	for _, stream := range r.streams {
		r.lib.deactivate(r.dev, stream, 0, 0)
		r.lib.closeStream(r.dev, stream)
	}
	if r.biasTee != "" {
		r.lib.writeSetting(r.dev, r.biasTee, "false")
	}
	r.lib.unmake(r.dev)
	return nil
}
