// Package hackrf receives from HackRFs through libhackrf. It is tested against a stand-in built from the real header,
// and has not met hardware.
//
// The library is loaded at run time; UNMIX_LIBHACKRF gives the path of a particular one. The binding samuel/go-hackrf
// is not used: it is not a module, needs cgo, and can neither open a second board nor set the clock and trigger.
//
// The defaults are 433.92 MHz, 8 MS/s and 32 dB. Rates are 2 to 20 MS/s, though under 8 the analogue filter lets
// aliases in, and at 20 each board needs a USB bus to itself. A gain of 0 to 113 dB is shared between the LNA and the
// VGA; the 11 dB amplifier comes on only above 102.
//
// Of several boards, the first leads. Cable each board's CLKOUT to the next one's CLKIN, and pin 15 of the leader's
// header P28 to pin 16 of each follower's. The followers are armed first, and start on the leader's trigger. If one
// has delivered nothing soon after, all start again without the trigger. Alignment makes up for either missing wire.
//
// A board that overruns discards samples without marking the place or counting them, so Start does not jump. It counts
// the overruns, given firmware and library 2022.09.1 or later, and these are logged.
package hackrf

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

const (
	defaultRate      = 8e6
	minRate, maxRate = 2e6, 20e6
	defaultGain      = 32 // dB

	triggerWait = 500 * time.Millisecond // several transfers at the lowest rate
)

// Source is a running HackRF: live, in CI8. It implements hw.Tuner and hw.Divisible.
type Source struct {
	*feed.Source
	board *board
}

// Overruns returns how many times the board has discarded samples because the computer was late.
func (s Source) Overruns() int64 { return s.board.overruns.Load() }

// Devices lists the boards that are attached.
func Devices() ([]hw.Device, error) {
	lib, list, bus, err := scan()
	if err != nil {
		return nil, err
	}
	defer lib.freeList(list)
	var devices []hw.Device
	for index := range bus.Serials {
		devices = append(devices, bus.Device(index, bus.Model))
	}
	return devices, nil
}

// Open starts a Source for each selector, which is an index, a serial number or its end, or empty for any board left
// over.
func Open(ctx context.Context, selectors []string, s hw.Settings) (sources []hw.Source, err error) {
	if s.Rate != 0 && !(s.Rate >= minRate && s.Rate <= maxRate) {
		return nil, fmt.Errorf("a HackRF cannot sample at %g MS/s: choose from 2 to 20, such as -s 8M", s.Rate/1e6)
	}
	lib, list, bus, err := scan()
	if err != nil {
		return nil, err
	}
	defer lib.freeList(list)
	indices, err := bus.Choose(selectors)
	if err != nil {
		return nil, err
	}
	if s, err = feed.WithDefaults(s, len(indices), defaultRate, defaultGain); err != nil {
		return nil, err
	}

	var boards []*board
	defer func() {
		if err != nil {
			for _, b := range boards {
				b.Close()
			}
		}
	}()
	for k, index := range indices {
		b := newBoard(lib, bus.Name(index), s)
		if err := lib.check("open the radio", lib.open(list, int32(index), &b.dev)); err != nil {
			return nil, feed.Named(b.info.Name, err)
		}
		boards = append(boards, b)
		if err := b.configure(s.Gains[k], s.BiasTee); err != nil {
			return nil, feed.Named(b.info.Name, err)
		}
	}
	shareClock(boards)
	if err := startTogether(ctx, boards); err != nil {
		return nil, err
	}
	for _, b := range boards {
		sources = append(sources, Source{feed.NewSource(b.info, b, b.queue), b})
	}
	return sources, nil
}

// shareClock passes the clock down the chain. A board takes it up only when it starts to receive.
func shareClock(boards []*board) {
	for k := 1; k < len(boards); k++ {
		from, to := boards[k-1], boards[k]
		if err := from.lib.check("turn CLKOUT on", from.lib.setClockOut(from.dev, true)); err != nil {
			slog.Warn(feed.Named(from.info.Name, err).Error())
		} else if to.lacksClock() {
			slog.Warn(fmt.Sprintf("%s runs on its own crystal, which software must track: cable its CLKIN to CLKOUT of %s", to.info.Name, from.info.Name))
		}
	}
}

// startTogether starts the boards on the leader's trigger or, failing that, as nearly at once as it can.
func startTogether(ctx context.Context, boards []*board) error {
	if len(boards) < 2 {
		return startAll(boards, false)
	}
	err := startAll(boards, true)
	if err == nil {
		err = awaitFollowers(ctx, boards[1:])
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	for _, b := range boards {
		b.stop()
	}
	if err := startAll(boards, false); err != nil {
		return err
	}
	slog.Warn(fmt.Sprintf("the HackRFs run free, and software aligns them; %v", err))
	return nil
}

// startAll starts the leader last, since a follower that is not yet armed would miss its trigger.
func startAll(boards []*board, triggered bool) error {
	for k, b := range slices.Backward(boards) {
		if err := b.start(triggered && k > 0); err != nil {
			return feed.Named(b.info.Name, err)
		}
	}
	return nil
}

func awaitFollowers(ctx context.Context, followers []*board) error {
	const interval = 5 * time.Millisecond
	for waited := time.Duration(0); ctx.Err() == nil; waited += interval {
		k := slices.IndexFunc(followers, func(b *board) bool { return b.queue.Received() == 0 })
		if k < 0 {
			return nil
		}
		if waited >= triggerWait {
			return feed.Named(followers[k].info.Name, errors.New("no trigger came to pin 16 of P28 from the leader's pin 15"))
		}
		time.Sleep(interval)
	}
	return ctx.Err()
}
