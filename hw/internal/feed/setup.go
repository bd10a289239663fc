package feed

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/unmix-sdr/unmix/hw"
)

const defaultFrequency = 433.92e6 // Hz, as in rtl_433

// What goes wrong with any USB radio.
var (
	ErrBusy      = errors.New("the radio is busy: close the program that is using it")
	ErrUnplugged = errors.New("the radio stopped, as if unplugged: check its cable and power")
)

// Denied is the error for a radio that may not be opened. The named package holds its udev rules.
func Denied(rules string) error {
	if runtime.GOOS == "windows" {
		return errors.New("no access to the radio: close other programs, and give it the WinUSB driver with Zadig")
	}
	return fmt.Errorf("no permission to use the radio: install the udev rules of %s, join the group plugdev, and plug it in again", rules)
}

// Named puts a radio's name on an error, unless that is nil.
func Named(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// WithDefaults fills in the settings that are zero, and gives each of the channels its gain.
func WithDefaults(s hw.Settings, channels int, rate, gain float64) (_ hw.Settings, err error) {
	if s.Frequency == 0 {
		s.Frequency = defaultFrequency
		slog.Info(fmt.Sprintf("tuning to %g MHz; -f chooses another frequency", s.Frequency/1e6))
	}
	if s.Rate == 0 {
		s.Rate = rate
	}
	if len(s.Gains) == 0 {
		s.Gains = []float64{gain}
	}
	s.Gains, err = Gains(s.Gains, channels)
	return s, err
}

// Gains returns a gain for each channel, given one for all or one for each.
func Gains(dB []float64, channels int) ([]float64, error) {
	switch {
	case slices.ContainsFunc(dB, func(g float64) bool { return math.IsNaN(g) || math.IsInf(g, 0) }):
		return nil, errors.New("a gain must be a number of dB")
	case len(dB) == 1:
		return slices.Repeat(dB, channels), nil
	case len(dB) != channels:
		return nil, fmt.Errorf("%d gains for %d channels: give one for all, or one for each", len(dB), channels)
	}
	return dB, nil
}

// Bus is the radios of one kind that are attached.
type Bus struct {
	Scheme  string   // such as "rtl"
	Model   string   // such as "RTL-SDR"
	Serials []string // by index; empty where it cannot be read
	Denied  error    // the likely reason for that
}

// Name returns the input that opens the radio at an index.
func (b Bus) Name(index int) string { return b.Scheme + ":" + strconv.Itoa(index) }

// Choose returns the index of the radio that each selector means. A number under 100 without leading zeros is an
// index, anything else is a serial number or its end, and an empty selector takes the first radio left over.
func (b Bus) Choose(selectors []string) ([]int, error) {
	if len(b.Serials) == 0 {
		return nil, fmt.Errorf("no %s found: plug one in, and check with 'unmix devices'", b.Model)
	}
	chosen := slices.Repeat([]int{-1}, len(selectors))
	for k, selector := range selectors {
		if selector == "" {
			continue
		}
		index, err := b.find(selector)
		if err == nil && slices.Contains(chosen, index) {
			err = errors.New("this radio is named twice: 'unmix devices' lists the others")
		}
		if err != nil {
			return nil, Named(b.Scheme+":"+selector, err)
		}
		chosen[k] = index
	}
	for index := range b.Serials {
		if k := slices.Index(chosen, -1); k >= 0 && !slices.Contains(chosen, index) {
			chosen[k] = index
		}
	}
	if slices.Contains(chosen, -1) {
		return nil, fmt.Errorf("%d %ss asked for, but %d found: check with 'unmix devices'", len(selectors), b.Model, len(b.Serials))
	}
	return chosen, nil
}

func (b Bus) find(selector string) (int, error) {
	if index, err := strconv.Atoi(selector); err == nil && len(selector) <= 2 && selector == strconv.Itoa(max(index, 0)) {
		if index >= len(b.Serials) {
			return 0, fmt.Errorf("no such %s among the %d found, which count from 0: check with 'unmix devices'", b.Model, len(b.Serials))
		}
		return index, nil
	}
	for _, matches := range []func(serial, selector string) bool{strings.EqualFold, hasSuffixFold} {
		var names []string
		found := 0
		for index, serial := range b.Serials {
			if matches(serial, selector) {
				names, found = append(names, b.Name(index)), index
			}
		}
		if len(names) == 1 {
			return found, nil
		}
		if len(names) > 1 {
			return 0, fmt.Errorf("several radios match this serial number: choose by index, from %s", strings.Join(names, " and "))
		}
	}
	if slices.Contains(b.Serials, "") {
		return 0, fmt.Errorf("a serial number cannot be read, so choose by index; the likely cause is %w", b.Denied)
	}
	return 0, fmt.Errorf("no %s has this serial number: check with 'unmix devices'", b.Model)
}

func hasSuffixFold(s, suffix string) bool {
	return strings.HasSuffix(strings.ToLower(s), strings.ToLower(suffix))
}

// Device describes the radio at an index.
func (b Bus) Device(index int, model string) hw.Device {
	if b.Serials[index] == "" {
		return hw.Device{Input: b.Name(index), Description: model + ", serial unreadable (in use, or no permission)"}
	}
	return hw.Device{Input: b.Name(index), Description: model + ", serial " + b.Serials[index]}
}
