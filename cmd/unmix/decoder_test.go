//go:build unix

package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/sigmf"
)

const sensorRate = 1e6

// nexus returns the keying of a Nexus thermometer: 36 bits, twelve times, each in the gap after a pulse. unit is the
// frames in its 500 µs.
func nexus(id, tenthsOfDegree uint64, unit int) (keyed []bool) {
	const goodBattery, humidity = 8, 50
	message := id<<28 | goodBattery<<24 | tenthsOfDegree<<12 | 0xf<<8 | humidity
	pulse := func(gap int) {
		keyed = slices.Concat(keyed, slices.Repeat([]bool{true}, unit), make([]bool, gap*unit))
	}
	for range 12 {
		pulse(8)
		for bit := 35; bit >= 0; bit-- {
			pulse(2 + 2*int(message>>bit&1))
		}
	}
	pulse(0)
	return keyed
}

// collision records two antennas that hear two sensors send at once, on one frequency. It also returns each antenna alone.
func collision(t *testing.T) (array string, antennas [2]string) {
	const frames, lead = 1_500_000, 300_000
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	b := new(dsp.Pool).Get(dsp.Layout{Channels: 2}, 0, frames)
	z := b.Samples()
	for i := range z {
		z[i] = complex(float32(0.005*random.NormFloat64()), float32(0.005*random.NormFloat64()))
	}
	for k, steering := range [][2]complex128{{0.3, 0.25i}, {0.25, -0.3i}} {
		for i, on := range nexus(uint64(101+k), uint64(215+100*k), 500-9*k) {
			if at := lead + 700*k + i; on {
				carrier := cmplx.Rect(1, 2*math.Pi*float64(at)*(20e3+700*float64(k))/sensorRate)
				z[2*at] += complex64(steering[0] * carrier)
				z[2*at+1] += complex64(steering[1] * carrier)
			}
		}
	}
	w, err := sigmf.Create(filepath.Join(dir, "array"), sigmf.Header{Layout: b.Layout, Rate: sensorRate, Frequency: 433.92e6}, false)
	check(t, err)
	check(t, w.Write(0, b.Data))
	check(t, w.Close())
	for k := range antennas {
		alone := make([]byte, len(b.Data)/2)
		b.Channel(alone, k)
		antennas[k] = filepath.Join(dir, fmt.Sprint("antenna", k, "_1000k.cf32"))
		check(t, os.WriteFile(antennas[k], alone, 0o600))
	}
	return filepath.Join(dir, "array"), antennas
}

// serveLanes starts a live run of two lanes, and returns their rtl_tcp addresses.
func serveLanes(t *testing.T, input ...string) (addresses [2]string) {
	live := program(t, append([]string{"live", "--duration", "30s", "--rtl-tcp", "0", "--listen", "127.0.0.1:0"}, input...)...)
	stderr, err := live.StderrPipe()
	check(t, err)
	check(t, live.Start())
	t.Cleanup(func() { _ = live.Wait() })
	said := bufio.NewScanner(stderr)
	for lane := 0; lane < len(addresses) && said.Scan(); {
		if _, address, ok := strings.Cut(said.Text(), "rtl_tcp at "); ok {
			addresses[lane], lane = address, lane+1
		}
	}
	return addresses
}

func TestTheRadioFollowsAClientsDial(t *testing.T) {
	t.Parallel()
	_, radios := onAir(dsp.CU8, usbFrames, hwtest.Quirks{}, hwtest.Quirks{})
	kraken := &hwtest.Kraken{V2: true, Radios: radios, Rate: networkRate, Length: 4096}
	conn, err := net.Dial("tcp", serveLanes(t, "kraken://"+kraken.Serve(t), "-s", "300k")[0])
	check(t, err)
	defer conn.Close()
	_, err = conn.Write(binary.BigEndian.AppendUint32([]byte{1}, 145e6))
	check(t, err)
	kraken.Told.Await(t, "frequency 145000000.0")
	_, err = io.CopyN(io.Discard, conn, 2*networkRate)
	check(t, err)
}

var reading = regexp.MustCompile(`"id" : (101,.*21\.5|102,.*31\.5)`)

func TestRTL433DecodesSensorsThatCollide(t *testing.T) {
	t.Parallel()
	rtl433 := hwtest.Program(t, "rtl_433")
	decoder := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), rtl433, append([]string{"-c", "0", "-F", "json"}, args...)...)
	}
	array, antennas := collision(t)
	for _, antenna := range antennas {
		if said, err := decoder("-r", antenna).Output(); err != nil || reading.Match(said) {
			t.Fatalf("an antenna alone gives %q: %v", said, err)
		}
	}

	heard := make(chan string, 2)
	for _, address := range serveLanes(t, array, "--loop") {
		client := decoder("-d", "rtl_tcp:"+address)
		stdout, err := client.StdoutPipe()
		check(t, err)
		check(t, client.Start())
		t.Cleanup(func() { _ = client.Wait() })
		go func() {
			lines := bufio.NewScanner(stdout)
			for lines.Scan() && !reading.MatchString(lines.Text()) {
				t.Log("garbled:", lines.Text())
			}
			heard <- reading.FindString(lines.Text())
		}()
	}
	if first, second := <-heard, <-heard; first == "" || second == "" || first == second {
		t.Errorf("the lanes gave %q and %q", first, second)
	}
}
