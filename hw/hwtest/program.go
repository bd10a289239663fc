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

func missing(tb testing.TB, what string) {
	tb.Helper()
	stop := tb.Skipf
	if os.Getenv("CI") != "" {
		stop = tb.Fatalf
	}
	stop("this test needs %s, which is not installed", what)
}
