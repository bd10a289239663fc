package clib

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func open(file string) (uintptr, error) {
	var flags uintptr
	if filepath.IsAbs(file) {
		flags = windows.LOAD_WITH_ALTERED_SEARCH_PATH // its own dependencies, such as libusb, lie beside it
	}
	handle, err := windows.LoadLibraryEx(file, 0, flags)
	return uintptr(handle), err
}

func symbol(handle uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(handle), name)
}
