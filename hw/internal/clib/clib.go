// Package clib loads C libraries at run time, so that one binary serves every radio and needs none to be built.
//
// No compiler checks the signatures: C's int is int32, and its size_t is uintptr.
package clib

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Library says where a C library is found, and how to get it.
type Library struct {
	Name     string // such as "libhackrf"; the variable UNMIX_LIBHACKRF then overrides the search with a path
	Versions []string
	DLL      string
	Debian   string // the packages to install
	Homebrew string
}

// Functions maps C symbols to pointers to the Go variables that will call them.
type Functions map[string]any

// Load opens the library for good, and binds its functions. An optional one that it lacks stays nil.
func (l Library) Load(required, optional Functions) error {
	handle, err := l.open()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(required)) {
		if !bind(handle, name, required[name]) {
			return fmt.Errorf("this %s lacks %s, so it is too old or another library: %s", l.Name, name, l.Remedy())
		}
	}
	for name, function := range optional {
		bind(handle, name, function)
	}
	return nil
}

func bind(handle uintptr, name string, function any) bool {
	address, err := symbol(handle, name)
	if err == nil {
		purego.RegisterFunc(function, address)
	}
	return err == nil
}

func (l Library) variable() string { return "UNMIX_" + strings.ToUpper(l.Name) }

func (l Library) open() (uintptr, error) {
	if path := os.Getenv(l.variable()); path != "" {
		handle, err := open(path)
		if err != nil {
			return 0, fmt.Errorf("cannot load %s from %s (%w): %s", l.Name, l.variable(), err, l.Remedy())
		}
		return handle, nil
	}
	for _, file := range l.files() {
		if handle, err := open(file); err == nil {
			return handle, nil
		}
	}
	return 0, fmt.Errorf("%s is not installed: %s", l.Name, l.Remedy())
}

func (l Library) files() (files []string) {
	switch runtime.GOOS {
	case "windows":
		return []string{l.DLL, "lib" + l.DLL}
	case "darwin":
		for _, dir := range []string{"/opt/homebrew/lib/", "/usr/local/lib/", "/opt/local/lib/"} {
			files = append(files, dir+l.Name+".dylib")
		}
		return files
	}
	for _, version := range l.Versions {
		files = append(files, l.Name+".so."+version)
	}
	return append(files, l.Name+".so")
}

// Remedy tells a user how to get the library.
func (l Library) Remedy() string {
	install := "install it (sudo apt install " + l.Debian + ")"
	switch runtime.GOOS {
	case "windows":
		install = "put " + l.DLL + " beside unmix.exe"
	case "darwin":
		install = "install it (brew install " + l.Homebrew + ")"
	}
	return install + ", or set " + l.variable() + " to its path"
}

// String copies a C string. NULL is empty.
func String(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
