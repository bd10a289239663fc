// Package hwtest helps tests that depend on what the machine has installed.
package hwtest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Program returns the path of the first of the named programs that is installed. If there is none it skips the test,
// or fails it when the environment variable CI is set, so that CI cannot pass by skipping.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(tb, strings.Join(names, " or "))
	return ""
}

// GNURadio returns a Python that has it. It is too large for CI to install, so the test skips even there.
func GNURadio(tb testing.TB) (python string) {
	tb.Helper()
	python = "/usr/bin/python3" // the distribution's, which has its packages
	if exec.CommandContext(tb.Context(), python, "-c", "import gnuradio.zeromq").Run() != nil {
		tb.Skip("this test needs GNU Radio, which is not installed")
	}
	return python
}

func missing(tb testing.TB, what string) {
	tb.Helper()
	stop := tb.Skipf
	if os.Getenv("CI") != "" {
		stop = tb.Fatalf
	}
	stop("this test needs %s, which is not installed", what)
}
