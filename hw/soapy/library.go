package soapy

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/unmix-sdr/unmix/hw/internal/clib"
)

const abi = "0.8"

var libSoapySDR = clib.Library{
	Name: "libSoapySDR", Versions: []string{abi}, DLL: "SoapySDR.dll",
	Debian: "libsoapysdr0.8 soapysdr-module-all", Homebrew: "soapysdr",
}

// From Constants.h and Errors.h.
const (
	rx          = 1
	flagHasTime = 4

	codeTimeout    = -1
	codeCorruption = -3
	codeOverflow   = -4
)

// library is the part of SoapySDR's C interface that the driver uses.
type library struct {
	lastError func() string // of the calling thread
	errorName func(code int32) string
	free      func(*byte)
	enumerate func(args string, count *uintptr) *kwargs
	freeList  func(list *kwargs, count uintptr)
	get       func(args *kwargs, key string) string
	make      func(args string) uintptr
	unmake    func(dev uintptr) int32

	channels     func(dev uintptr, direction int32) uintptr
	nativeFormat func(dev uintptr, direction int32, channel uintptr, fullScale *float64) *byte
	rate         func(dev uintptr, direction int32, channel uintptr) float64
	setRate      func(dev uintptr, direction int32, channel uintptr, hz float64) int32
	frequency    func(dev uintptr, direction int32, channel uintptr) float64
	setFrequency func(dev uintptr, direction int32, channel uintptr, hz float64, args *kwargs) int32
	hasPPM       func(dev uintptr, direction int32, channel uintptr) bool
	setPPM       func(dev uintptr, direction int32, channel uintptr, ppm float64) int32
	setAGC       func(dev uintptr, direction int32, channel uintptr, on bool) int32
	setGain      func(dev uintptr, direction int32, channel uintptr, dB float64) int32
	readSetting  func(dev uintptr, key string) *byte
	writeSetting func(dev uintptr, key, value string) int32
	time         func(dev uintptr, clock string) int64

	setupStream func(dev uintptr, direction int32, format string, channels *uintptr, count uintptr, args *kwargs) uintptr
	activate    func(dev, stream uintptr, flags int32, ns int64, frames uintptr) int32
	read        func(dev, stream uintptr, buffers **byte, frames uintptr, flags *int32, ns *int64, timeoutMicros int) int32
	deactivate  func(dev, stream uintptr, flags int32, ns int64) int32
	closeStream func(dev, stream uintptr) int32
}

// kwargs is SoapySDRKwargs.
type kwargs struct{ _, _, _ uintptr }

func load() (*library, error) {
	// Other versions have the same symbols, with other arguments.
	var version func() string
	if err := libSoapySDR.Load(clib.Functions{"SoapySDR_getABIVersion": &version}, nil); err != nil {
		return nil, err
	}
	if release, _, _ := strings.Cut(version(), "-"); release != abi {
		return nil, fmt.Errorf("this SoapySDR has ABI %s, and %s is needed: %s", version(), abi, libSoapySDR.Remedy())
	}
	l := new(library)
	return l, libSoapySDR.Load(clib.Functions{
		"SoapySDRDevice_lastError":              &l.lastError,
		"SoapySDR_errToStr":                     &l.errorName,
		"SoapySDR_free":                         &l.free,
		"SoapySDRDevice_enumerateStrArgs":       &l.enumerate,
		"SoapySDRKwargsList_clear":              &l.freeList,
		"SoapySDRKwargs_get":                    &l.get,
		"SoapySDRDevice_makeStrArgs":            &l.make,
		"SoapySDRDevice_unmake":                 &l.unmake,
		"SoapySDRDevice_getNumChannels":         &l.channels,
		"SoapySDRDevice_getNativeStreamFormat":  &l.nativeFormat,
		"SoapySDRDevice_getSampleRate":          &l.rate,
		"SoapySDRDevice_setSampleRate":          &l.setRate,
		"SoapySDRDevice_getFrequency":           &l.frequency,
		"SoapySDRDevice_setFrequency":           &l.setFrequency,
		"SoapySDRDevice_hasFrequencyCorrection": &l.hasPPM,
		"SoapySDRDevice_setFrequencyCorrection": &l.setPPM,
		"SoapySDRDevice_setGainMode":            &l.setAGC,
		"SoapySDRDevice_setGain":                &l.setGain,
		"SoapySDRDevice_readSetting":            &l.readSetting,
		"SoapySDRDevice_writeSetting":           &l.writeSetting,
		"SoapySDRDevice_getHardwareTime":        &l.time,
		"SoapySDRDevice_setupStream":            &l.setupStream,
		"SoapySDRDevice_activateStream":         &l.activate,
		"SoapySDRDevice_readStream":             &l.read,
		"SoapySDRDevice_deactivateStream":       &l.deactivate,
		"SoapySDRDevice_closeStream":            &l.closeStream,
	}, nil)
}

// take copies and frees a string that the library has allocated.
func (l *library) take(text *byte) string {
	defer l.free(text)
	return clib.String(text)
}

// each calls visit with a way to look up the properties of each device that the modules find.
func (l *library) each(visit func(property func(key string) string)) {
	var count uintptr
	list := l.enumerate("", &count)
	defer l.freeList(list, count)
	for k := range count {
		visit(func(key string) string { return l.get(&unsafe.Slice(list, count)[k], key) })
	}
}

// check turns the result of a call into an error. The goroutine must have stayed on its thread since the call.
func (l *library) check(action string, code int32) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("cannot %s (%s): see what the radio offers with 'SoapySDRUtil --probe'", action, l.reason(code))
}

// reason returns the module's own words for a failure, on one line.
func (l *library) reason(code int32) string {
	return cmp.Or(strings.Join(strings.Fields(l.lastError()), " "), l.errorName(code))
}
