package clib

import (
	"runtime"
	"strings"
	"testing"
)

func TestLoad(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the names are those of Linux")
	}
	var (
		cos    func(float64) float64
		absent func()
	)
	libm := Library{Name: "libm", Versions: []string{"99", "6"}, Debian: "libc6"}
	if err := libm.Load(Functions{"cos": &cos}, Functions{"absent": &absent}); err != nil || cos(0) != 1 || absent != nil {
		t.Fatalf("loading gives %v", err)
	}
	if err := libm.Load(Functions{"absent": &absent}, nil); err == nil || !strings.Contains(err.Error(), "lacks absent") {
		t.Errorf("a missing symbol gives %v", err)
	}
	const want = "libabsent is not installed: install it (sudo apt install absent0), or set UNMIX_LIBABSENT to its path"
	if err := (Library{Name: "libabsent", Debian: "absent0"}).Load(nil, nil); err == nil || err.Error() != want {
		t.Errorf("a missing library gives %v", err)
	}
}
