package hackrf

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/unmix-sdr/unmix/hw/internal/clib"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

var libhackrf = clib.Library{
	Name: "libhackrf", Versions: []string{"0"}, DLL: "hackrf.dll", Debian: "libhackrf0", Homebrew: "hackrf",
}

// library is the part of hackrf.h that the driver uses.
type library struct {
	init         func() int32
	errorName    func(code int32) string
	list         func() *deviceList
	freeList     func(*deviceList)
	open         func(list *deviceList, index int32, dev *uintptr) int32
	close        func(dev uintptr) int32
	setRate      func(dev uintptr, hz float64) int32
	setFrequency func(dev uintptr, hz uint64) int32
	setAmp       func(dev uintptr, on bool) int32
	setLNA       func(dev uintptr, dB uint32) int32
	setVGA       func(dev uintptr, dB uint32) int32
	setBiasTee   func(dev uintptr, on bool) int32
	setClockOut  func(dev uintptr, on bool) int32
	awaitTrigger func(dev uintptr, on bool) int32
	start        func(dev, callback, context uintptr) int32
	stop         func(dev uintptr) int32
	isStreaming  func(dev uintptr) int32

	// Nil before release 2022.09.1.
	clockIn func(dev uintptr, present *uint8) int32
	state   func(dev uintptr, state *m0State) int32
}

// deviceList is the start of hackrf_device_list_t.
type deviceList struct {
	serials **byte
	_, _    uintptr
	count   int32
}

// transfer is the start of hackrf_transfer.
type transfer struct {
	_        uintptr
	data     *byte
	_, valid int32 // bytes
	context  uintptr
}

// m0State is hackrf_m0_state.
type m0State struct {
	_          [4]uint32
	shortfalls uint32
	_          [5]uint32
}

func load() (*library, error) {
	l := new(library)
	return l, libhackrf.Load(clib.Functions{
		"hackrf_init":               &l.init,
		"hackrf_error_name":         &l.errorName,
		"hackrf_device_list":        &l.list,
		"hackrf_device_list_free":   &l.freeList,
		"hackrf_device_list_open":   &l.open,
		"hackrf_close":              &l.close,
		"hackrf_set_sample_rate":    &l.setRate,
		"hackrf_set_freq":           &l.setFrequency,
		"hackrf_set_amp_enable":     &l.setAmp,
		"hackrf_set_lna_gain":       &l.setLNA,
		"hackrf_set_vga_gain":       &l.setVGA,
		"hackrf_set_antenna_enable": &l.setBiasTee,
		"hackrf_set_clkout_enable":  &l.setClockOut,
		"hackrf_set_hw_sync_mode":   &l.awaitTrigger,
		"hackrf_start_rx":           &l.start,
		"hackrf_stop_rx":            &l.stop,
		"hackrf_is_streaming":       &l.isStreaming,
	}, clib.Functions{
		"hackrf_get_clkin_status": &l.clockIn,
		"hackrf_get_m0_state":     &l.state,
	})
}

// callback is a hackrf_sample_block_cb_fn. It runs under a lock that stop takes too, so it must never wait.
var callback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(t *transfer) uintptr {
		feed.Deliver(t.context, unsafe.Slice(t.data, t.valid))
		return 0
	})
})

var errDenied = feed.Denied("libhackrf")

// scan loads the library and lists the boards. The list is for opening them, and the caller frees it.
func scan() (l *library, list *deviceList, bus feed.Bus, err error) {
	bus = feed.Bus{Scheme: "hackrf", Model: "HackRF", Denied: errDenied}
	if l, err = load(); err != nil {
		return nil, nil, bus, err
	}
	if l.init() == codeOK {
		list = l.list()
	}
	if list == nil {
		return nil, nil, bus, errNoUSB
	}
	for _, serial := range unsafe.Slice(list.serials, list.count) {
		bus.Serials = append(bus.Serials, clib.String(serial))
	}
	return l, list, bus, nil
}

var errNoUSB = errors.New("no HackRF found, as USB is out of reach: in a container, pass /dev/bus/usb through")

const (
	codeOK       = 0
	codeTrue     = 1
	codeNotFound = -5
	codeBusy     = -6
	codeTooOld   = -1005 // the firmware
)

// check turns the result of a call into an error.
func (l *library) check(action string, code int32) error {
	if code == codeOK {
		return nil
	}
	// All of libusb's errors share a code, and differ only in name.
	name := l.errorName(code)
	switch {
	case code == codeBusy, strings.Contains(name, "busy"):
		return feed.ErrBusy
	case strings.Contains(name, "Access denied"):
		return errDenied
	case code == codeNotFound, strings.Contains(name, "No such device"):
		return feed.ErrUnplugged
	case code == codeTooOld:
		return fmt.Errorf("cannot %s: update the firmware with hackrf_spiflash", action)
	}
	return fmt.Errorf("cannot %s (%s): plug the radio in again", action, name)
}
