package rtlsdr

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/unmix-sdr/unmix/hw/internal/clib"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

var librtlsdr = clib.Library{
	Name: "librtlsdr", Versions: []string{"2", "0"}, DLL: "rtlsdr.dll", Debian: "rtl-sdr", Homebrew: "librtlsdr",
}

// library is the part of rtl-sdr.h that the driver uses.
type library struct {
	count         func() uint32
	model         func(index uint32) string
	usbStrings    func(index uint32, maker, product, serial *byte) int32
	open          func(dev *uintptr, index uint32) int32
	close         func(dev uintptr) int32
	setRate       func(dev uintptr, hz uint32) int32
	setFrequency  func(dev uintptr, hz uint32) int32
	setPPM        func(dev uintptr, ppm int32) int32
	setAGC        func(dev uintptr, on int32) int32
	setManualGain func(dev uintptr, on int32) int32
	gains         func(dev uintptr, tenths *int32) int32
	setGain       func(dev uintptr, tenths int32) int32
	resetBuffer   func(dev uintptr) int32
	read          func(dev, callback, context uintptr, transfers, bytes uint32) int32
	cancel        func(dev uintptr) int32

	setBiasTee   func(dev uintptr, on int32) int32 // nil before version 0.6
	setDithering func(dev uintptr, on int32) int32 // nil except in some forks
}

func load() (*library, error) {
	l := new(library)
	return l, librtlsdr.Load(clib.Functions{
		"rtlsdr_get_device_count":       &l.count,
		"rtlsdr_get_device_name":        &l.model,
		"rtlsdr_get_device_usb_strings": &l.usbStrings,
		"rtlsdr_open":                   &l.open,
		"rtlsdr_close":                  &l.close,
		"rtlsdr_set_sample_rate":        &l.setRate,
		"rtlsdr_set_center_freq":        &l.setFrequency,
		"rtlsdr_set_freq_correction":    &l.setPPM,
		"rtlsdr_set_agc_mode":           &l.setAGC,
		"rtlsdr_set_tuner_gain_mode":    &l.setManualGain,
		"rtlsdr_get_tuner_gains":        &l.gains,
		"rtlsdr_set_tuner_gain":         &l.setGain,
		"rtlsdr_reset_buffer":           &l.resetBuffer,
		"rtlsdr_read_async":             &l.read,
		"rtlsdr_cancel_async":           &l.cancel,
	}, clib.Functions{
		"rtlsdr_set_bias_tee":  &l.setBiasTee,
		"rtlsdr_set_dithering": &l.setDithering,
	})
}

// callback is a rtlsdr_read_async_cb_t. Windows wants a result even of a void function.
var callback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(data *byte, length uint32, handle uintptr) uintptr {
		feed.Deliver(handle, unsafe.Slice(data, length))
		return 0
	})
})

var errDenied = feed.Denied("rtl-sdr")

func (l *library) bus() feed.Bus {
	bus := feed.Bus{Scheme: "rtl", Model: "RTL-SDR", Denied: errDenied}
	for index := range l.count() {
		var maker, product, serial [257]byte // 256, and a terminator whatever happens
		l.usbStrings(index, &maker[0], &product[0], &serial[0])
		bus.Serials = append(bus.Serials, clib.String(&serial[0]))
	}
	return bus
}

// The codes of libusb, which librtlsdr passes on.
const (
	codeAccess      = -3
	codeNoDevice    = -4
	codeBusy        = -6
	codeUnsupported = -12 // on Windows, the wrong driver
)

// check turns the result of a call into an error.
func check(action string, code int32) error {
	switch {
	case code >= 0:
		return nil
	case code == codeAccess, code == codeUnsupported:
		return errDenied
	case code == codeNoDevice:
		return feed.ErrUnplugged
	case code == codeBusy:
		return fmt.Errorf("%w, or unload the television driver (sudo rmmod dvb_usb_rtl28xxu)", feed.ErrBusy)
	}
	return fmt.Errorf("cannot %s (librtlsdr error %d): plug the radio in again", action, code)
}
