//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/stream/report"
)

// scopeClient works a running program through its scope's API.
type scopeClient struct {
	t   *testing.T
	url string
}

// replayInto loops a short recording of two stations into an output. stop interrupts it, and waits.
func replayInto(t *testing.T, output string) (c scopeClient, stop func()) {
	stem := filepath.Join(t.TempDir(), "pair")
	check(t, program(t, "synth", "-o", stem, "-s", "200k").Run())
	live := program(t, "live", stem, "--loop", "-o", output, "--listen", "127.0.0.1:0")
	stderr, err := live.StderrPipe()
	check(t, err)
	check(t, live.Start())
	said := bufio.NewReader(stderr)
	line, _ := said.ReadString('\n')
	return scopeClient{t, regexp.MustCompile(`http://\S+`).FindString(line)}, func() {
		check(t, live.Process.Signal(os.Interrupt))
		if rest, _ := io.ReadAll(said); live.Wait() != nil {
			t.Fatalf("it failed, after saying\n%s", rest)
		}
	}
}

func (c scopeClient) call(method, path, body string, answer any) (status int) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+"api/"+path, strings.NewReader(body))
	check(c.t, err)
	reply, err := http.DefaultClient.Do(request)
	check(c.t, err)
	defer reply.Body.Close()
	if answer != nil {
		check(c.t, json.NewDecoder(reply.Body).Decode(answer))
	}
	return reply.StatusCode
}

// change sends some settings, and waits until a take has had a quarter of a second under them.
func (c scopeClient) change(settings string, take int) {
	if status := c.call("PATCH", "settings", settings, nil); status != http.StatusNoContent {
		c.t.Fatalf("%s: %d", settings, status)
	}
	var state struct{ Take, Samples, Rate float64 }
	for first := -1.0; first < 0 || state.Samples-first < state.Rate/4; time.Sleep(10 * time.Millisecond) {
		if c.call("GET", "state", "", &state); first < 0 && int(state.Take) == take && state.Samples > 0 {
			first = state.Samples
		}
	}
}

func TestEachRecordingFromTheScopeHasAFolderOfItsOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c, stop := replayInto(t, dir)
	c.change(`{}`, 1)
	c.change(`{"recording": false}`, 1)
	c.change(`{"position": 0.5}`, 2)
	c.change(`{"recording": true}`, 2)
	c.change(`{"offset": 1000, "bandwidth": 100000}`, 3)
	stop()

	later, _ := filepath.Glob(filepath.Join(dir, "*Z"))
	if len(later) != 2 {
		t.Fatalf("the later folders are %v", later)
	}
	for k, folder := range append([]string{dir}, later...) {
		var r report.Report
		text, err := os.ReadFile(filepath.Join(folder, "report.json"))
		check(t, err)
		check(t, json.Unmarshal(text, &r))
		if err := program(t, "info", filepath.Join(folder, "source-2")).Run(); err != nil || len(r.Stations) < 2 || (r.Tuned != nil) != (k == 2) {
			t.Errorf("recording %d: %v, with the report\n%s", k+1, err, text)
		}
	}
}

func TestTheScopeCannotChangeAPipesRate(t *testing.T) {
	t.Parallel()
	c, stop := replayInto(t, "-")
	defer stop()
	if status := c.call("PATCH", "settings", `{"bandwidth": 20000}`, nil); status != http.StatusUnprocessableEntity {
		t.Errorf("tuning gave %d", status)
	}
	c.change(`{"scan": true}`, 2)
}
