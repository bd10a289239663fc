//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/hwtest"
)

// documented returns the arguments of each command that the manual shows. The recipes have tests of their own.
func documented(t *testing.T) (commands []string) {
	pages, err := filepath.Glob("../../docs/*.md")
	check(t, err)
	inBlockOrTable := regexp.MustCompile("(?m)(?:^|\\| `?|&& )unmix ((?:live|separate|record|analyze|synth|demo)\\b[^|`>#&\n]*)")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		check(t, err)
		for _, found := range inBlockOrTable.FindAllSubmatch(text, -1) {
			if !strings.HasSuffix(page, "recipes.md") {
				commands = append(commands, string(found[1]))
			}
		}
	}
	return commands
}

func TestTheManualsCommandsRun(t *testing.T) {
	if testing.Short() {
		t.Skip("it shows no race that others do not")
	}
	commands := documented(t)
	hwtest.UseRTLSDR(t, false)
	hwtest.UseHackRF(t, false)
	hwtest.UseSoapy(t)
	truth, radios := onAir(dsp.CU8, usbFrames, hwtest.Quirks{}, hwtest.Quirks{})
	_, floats := onAir(dsp.CF32, usbFrames, hwtest.Quirks{}, hwtest.Quirks{})
	hwtest.Plug(t, radios...)
	first, _ := hwtest.ServeRTLTCP(t, 2.4e6, radios[0])
	second, _ := hwtest.ServeRTLTCP(t, 2.4e6, radios[1])

	t.Chdir(t.TempDir())
	execute(t, "synth", "-o", "rx", "--duration", "200ms")
	execute(t, "separate", "rx", "-o", "lanes", "--out-format", "wav")
	wav, _ := filepath.Glob("lanes/*.wav")
	standIns := strings.NewReplacer(
		"krakensdr.local", (&hwtest.Kraken{V2: true, Radios: radios, Rate: 2.4e6, Length: 4096}).Serve(t),
		"pi.local:1234", first, "pi.local:1235", second, "127.0.0.1:5555", hwtest.ServeZMQ(t, 2e6, floats)+" --zmq-tags",
		"driver=lime", "driver=standin", "--rtl-tcp 1234", "--rtl-tcp 0", "1h30m", "0.1", "separate pair", "separate rx",
		"array.sigmf-meta", "rx", "hf.sigmf-meta", "rx", "pagers.sigmf-meta", "rx", "hf.wav", "rx",
		"left.wav", wav[0], "right.wav", wav[1], "night.wav", wav[0],
	)
	for _, command := range commands {
		args := strings.Fields(standIns.Replace(command))
		if args[0] == "demo" { // which never ends
			continue
		} else if args[0] == "live" {
			args = append(args, "--listen", "127.0.0.1:0")
		}
		cmd := program(t, append(args, "--force", "--duration", "50ms")...)
		var said strings.Builder
		cmd.Stdin, cmd.Stderr = bytes.NewReader(truth.Block(0, usbFrames).Data), &said
		if err := cmd.Run(); err != nil {
			t.Errorf("unmix %s: %v, after saying\n%s", command, err, &said)
		}
	}
	if len(commands) < 30 {
		t.Errorf("only %d commands were found", len(commands))
	}
}
