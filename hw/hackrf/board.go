package hackrf

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"sync/atomic"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

const (
	transferFrames = 131072 // fixed by the library

	minFrequency, maxFrequency = 100e3, 7.25e9 // Hz; what the firmware accepts is wider than the specified 1 MHz to 6 GHz

	maxLNA, lnaStep = 40, 8 // dB
	maxVGA, vgaStep = 62, 2
	ampGain         = 11

	warnInterval = 5 * time.Second
)

// board is an open device. It implements feed.Radio.
type board struct {
	lib     *library
	dev     uintptr
	info    hw.Info
	crystal float64 // its true frequency over its nominal one

	queue   *feed.Queue
	release func() // frees the queue's handle; nil unless receiving

	overruns atomic.Int64
	reported int64 // overruns
	warned   time.Time
}

func newBoard(lib *library, name string, s hw.Settings) *board {
	return &board{lib: lib, crystal: 1 + float64(s.PPM)/1e6, info: hw.Info{
		Name: name, Kind: "hackrf", Layout: dsp.Layout{Format: dsp.CI8, Channels: 1},
		Rate: s.Rate, Frequency: s.Frequency, Live: true,
	}}
}

func (b *board) configure(gain float64, biasTee bool) error {
	return cmp.Or(
		b.lib.check("set the rate", b.lib.setRate(b.dev, math.Round(b.info.Rate/b.crystal))), // and a filter to suit it
		b.Tune(b.info.Frequency),
		b.SetGain(0, gain),
		b.lib.check("switch the bias tee", b.lib.setBiasTee(b.dev, biasTee)),
	)
}

// lacksClock reports whether the board is known to have nothing on CLKIN.
func (b *board) lacksClock() bool {
	var present uint8
	return b.lib.clockIn != nil && b.lib.clockIn(b.dev, &present) == codeOK && present == 0
}

// start begins a new stream, at once or on the trigger. The firmware remembers which, so it is always told.
func (b *board) start(triggered bool) error {
	if code := b.lib.awaitTrigger(b.dev, triggered); triggered || code != codeTooOld {
		if err := b.lib.check("set the trigger", code); err != nil {
			return err
		}
	}
	var handle uintptr
	b.queue = feed.NewQueue(b.info, transferFrames)
	handle, b.release = b.queue.Handle()
	return b.lib.check("start receiving", b.lib.start(b.dev, callback(), handle))
}

func (b *board) stop() {
	if b.release != nil {
		b.lib.stop(b.dev)
		b.release()
		b.release = nil
	}
}

func (b *board) Tune(hz float64) error {
	if !(hz >= minFrequency && hz <= maxFrequency) {
		return fmt.Errorf("cannot tune to %g MHz: a HackRF reaches from 1 to 6000 MHz", hz/1e6)
	}
	return b.lib.check("tune", b.lib.setFrequency(b.dev, uint64(math.Round(hz/b.crystal))))
}

func (b *board) SetGain(_ int, dB float64) error {
	if dB < 0 || dB > ampGain+maxLNA+maxVGA {
		return fmt.Errorf("cannot set a gain of %g dB: a HackRF has from 0 to %d", dB, ampGain+maxLNA+maxVGA)
	}
	amp := dB > maxLNA+maxVGA
	if amp {
		dB -= ampGain
	}
	lna := min(lnaStep*math.Floor(dB/2/lnaStep), maxLNA)
	vga := vgaStep * math.Round((dB-lna)/vgaStep)
	return cmp.Or(
		b.lib.check("switch the amplifier", b.lib.setAmp(b.dev, amp)),
		b.lib.check("set the LNA gain", b.lib.setLNA(b.dev, uint32(lna))),
		b.lib.check("set the VGA gain", b.lib.setVGA(b.dev, uint32(vga))),
	)
}

// Poll asks after the stream, since a failed transfer only ends the callbacks.
func (b *board) Poll() error {
	if b.lib.isStreaming(b.dev) != codeTrue {
		return feed.ErrUnplugged
	}
	b.countOverruns()
	if time.Since(b.warned) >= warnInterval {
		b.reportOverruns()
	}
	return nil
}

// countOverruns reads the firmware's count, which is of the present stream only while receiving.
func (b *board) countOverruns() {
	var state m0State
	if b.release != nil && b.lib.state != nil && b.lib.state(b.dev, &state) == codeOK {
		b.overruns.Store(int64(state.shortfalls))
	}
}

func (b *board) reportOverruns() {
	if n := b.overruns.Load(); n > b.reported {
		slog.Warn(b.info.Name+" lost samples: lower the rate, or give it a USB bus of its own", "overruns", n)
		b.reported, b.warned = n, time.Now()
	}
}

// Close leaves the board as other programs expect it: with no power on the antenna, and waiting for no trigger.
func (b *board) Close() error {
	b.countOverruns()
	b.stop()
	b.reportOverruns()
	b.lib.setBiasTee(b.dev, false)
	b.lib.awaitTrigger(b.dev, false)
	b.lib.close(b.dev) // it frees the handle even when it fails, as it does once the board is unplugged
	return nil
}
