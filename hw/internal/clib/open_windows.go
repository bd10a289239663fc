package clib

import "golang.org/x/sys/windows"

// open looks for the library's own dependencies, such as libusb, beside it.
func open(file string) (uintptr, error) {
	handle, err := windows.LoadLibraryEx(file, 0, windows.LOAD_WITH_ALTERED_SEARCH_PATH)
	return uintptr(handle), err
}

func symbol(handle uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(handle), name)
}
