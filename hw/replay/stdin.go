package replay

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// stdin is the path that stands for standard input.
const stdin = "-"

func describeStdin(o Options) (*description, error) {
	var missing []string
	if o.Format == nil {
		missing = append(missing, "--format")
	}
	if o.Channels == 0 {
		missing = append(missing, "--channels")
	}
	if o.Rate == 0 {
		missing = append(missing, "--rate")
	}
	if missing != nil {
		return nil, fmt.Errorf("standard input has no header: say what it holds with %s", strings.Join(missing, ", "))
	}
	d := &description{options: o, name: "standard input", kind: "raw", path: stdin, pipe: true, files: []string{os.Stdin.Name()}}
	if err := d.setLayout(nil, 0); err != nil {
		return nil, about(d.name, err)
	}
	return d, d.add(0, endless, 0)
}

// openStdin relays standard input through a pipe of our own, since a read of an inherited one cannot be interrupted.
func openStdin(string) (*os.File, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, errors.New("standard input is a terminal: pipe the samples in")
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer w.Close()
		if _, err := io.Copy(w, os.Stdin); err != nil && !errors.Is(err, syscall.EPIPE) {
			slog.Warn("standard input broke off", "cause", err)
		}
	}()
	return r, nil
}
