package rtlsdr

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

// Transfers are an eighth of the library's default, for the sake of latency: 7 ms at 2.4 MS/s. Those of five dongles
// fit well within the 16 MB that Linux allows.
const (
	transferBytes = 32768
	transfers     = 32
)

// dongle is an open device. It implements feed.Radio.
type dongle struct {
	lib     *library
	dev     uintptr
	name    string
	biasTee bool
	stopped chan struct{} // closed when the read has returned; nil until it starts
}

// stopDithering must come before tuning.
func (d *dongle) stopDithering() {
	if d.lib.setDithering != nil && d.lib.setDithering(d.dev, 0) != 0 {
		slog.Warn(d.name + ": this tuner cannot turn dithering off, so its phase may drift")
	}
}

func (d *dongle) configure(s hw.Settings, gain float64) error {
	if s.PPM != 0 { // setting the value that it has counts as an error
		if err := check("correct the crystal", d.lib.setPPM(d.dev, int32(s.PPM))); err != nil {
			return err
		}
	}
	return cmp.Or(
		check("set the rate", d.lib.setRate(d.dev, uint32(math.Round(s.Rate)))),
		d.Tune(s.Frequency),
		check("turn automatic gain off", d.lib.setAGC(d.dev, 0)),
		check("select manual gain", d.lib.setManualGain(d.dev, 1)),
		d.SetGain(0, gain),
		d.setBiasTee(s.BiasTee),
		check("reset the buffer", d.lib.resetBuffer(d.dev)),
	)
}

func (d *dongle) setBiasTee(on bool) error {
	d.biasTee = on
	switch {
	case d.lib.setBiasTee != nil && on:
		return check("turn the bias tee on", d.lib.setBiasTee(d.dev, 1))
	case d.lib.setBiasTee != nil:
		return check("turn the bias tee off", d.lib.setBiasTee(d.dev, 0))
	case on:
		return errors.New("this librtlsdr cannot switch the bias tee: install version 0.6 or later")
	}
	return nil
}

func (d *dongle) start(s hw.Settings) hw.Source {
	info := hw.Info{
		Name: d.name, Kind: "rtlsdr", Layout: dsp.Layout{Format: dsp.CU8, Channels: 1},
		Rate: math.Round(s.Rate), Frequency: s.Frequency, Live: true,
	}
	queue := feed.NewQueue(info, transferBytes/info.Layout.FrameSize())
	d.stopped = make(chan struct{})
	go func() {
		defer close(d.stopped)
		handle, release := queue.Handle()
		defer release()
		d.lib.read(d.dev, callback(), handle, transfers, transferBytes)
	}()
	return feed.NewSource(info, d, queue)
}

func (d *dongle) Tune(hz float64) error {
	if !(hz > 0 && hz <= math.MaxUint32) || d.lib.setFrequency(d.dev, uint32(math.Round(hz))) != 0 {
		return fmt.Errorf("cannot tune to %g MHz: most RTL-SDRs reach from 24 to 1766 MHz", hz/1e6)
	}
	return nil
}

func (d *dongle) SetGain(_ int, dB float64) error {
	count := d.lib.gains(d.dev, nil)
	if count <= 0 {
		return check("list the gains", count)
	}
	steps := make([]int32, count) // tenths of a dB
	d.lib.gains(d.dev, &steps[0])
	nearest := slices.MinFunc(steps, func(a, b int32) int {
		return cmp.Compare(math.Abs(float64(a)-10*dB), math.Abs(float64(b)-10*dB))
	})
	return check("set the gain", d.lib.setGain(d.dev, nearest))
}

func (d *dongle) Poll() error {
	select {
	case <-d.stopped:
		return feed.ErrUnplugged
	default:
		return nil
	}
}

func (d *dongle) Close() error {
	// A cancellation that comes before the read has begun is ignored.
	for d.stopped != nil && d.Poll() == nil {
		d.lib.cancel(d.dev)
		time.Sleep(time.Millisecond)
	}
	if d.biasTee {
		_ = d.setBiasTee(false) // it fails only where there is no power to cut
	}
	return check("close the radio", d.lib.close(d.dev))
}
