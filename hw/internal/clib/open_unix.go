//go:build unix

package clib

import "github.com/ebitengine/purego"

// open makes symbols local, so that two builds of one library can be told apart.
func open(file string) (uintptr, error) {
	return purego.Dlopen(file, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func symbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }
