package hwtest

import (
	"os"
	"testing"
)

// verdict records how a test was stopped.
type verdict struct {
	testing.TB
	stopped string
}

func (v *verdict) Skipf(string, ...any)  { v.stopped = "skipped" }
func (v *verdict) Fatalf(string, ...any) { v.stopped = "failed" }

func TestProgram(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	const missing = "no-such-program"
	for _, c := range []struct{ ci, name, path, stopped string }{
		{ci: "true", name: self, path: self},
		{ci: "", name: missing, stopped: "skipped"},
		{ci: "true", name: missing, stopped: "failed"},
	} {
		t.Setenv("CI", c.ci)
		v := &verdict{TB: t}
		if path := Program(v, missing, c.name); path != c.path || v.stopped != c.stopped {
			t.Errorf("%+v: got path %q, stopped %q", c, path, v.stopped)
		}
	}
}
