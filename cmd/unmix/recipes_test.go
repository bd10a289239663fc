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
	"sync"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/sim"
)

// nexus returns the keying of a Nexus thermometer: 36 bits, twelve times, each in the gap after a pulse. unit is the
// frames in its 500 µs.
func nexus(id, tenthsOfDegree uint64, unit int) (keyed []bool) {
	const goodBattery, humidity = 8, 50
	message := id<<28 | goodBattery<<24 | tenthsOfDegree<<12 | 0xf<<8 | humidity
	pulse := func(gap int) {
		keyed = append(append(keyed, slices.Repeat([]bool{true}, unit)...), make([]bool, gap*unit)...)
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

// collision returns two antennas that hear two sensors send at once, at so many Hz from the centre.
func collision(rate float64, offsets [2]float64) *dsp.Block {
	random, lead := rand.New(rand.NewPCG(1, 2)), int(0.3*rate)
	b := new(dsp.Pool).Get(dsp.Layout{Channels: 2}, 0, int(1.5*rate))
	z := b.Samples()
	for i := range z {
		z[i] = complex(float32(0.005*random.NormFloat64()), float32(0.005*random.NormFloat64()))
	}
	for k, steering := range [][2]complex128{{0.3, 0.25i}, {0.25, -0.3i}} {
		for i, on := range nexus(uint64(101+k), uint64(215+100*k), int(rate*(500e-6-9e-6*float64(k)))) {
			if at := lead + 700*k + i; on {
				carrier := cmplx.Rect(1, 2*math.Pi*float64(at)*offsets[k]/rate)
				z[2*at] += complex64(steering[0] * carrier)
				z[2*at+1] += complex64(steering[1] * carrier)
			}
		}
	}
	return b
}

// radiosOf returns a stand-in for each channel of a CF32 block.
func radiosOf(b *dsp.Block, format dsp.Format) (radios []hwtest.Radio) {
	for k := range b.Layout.Channels {
		z, r := make([]complex64, b.Len()), hwtest.Radio{Samples: make([]byte, b.Len()*format.Size())}
		b.Channel(dsp.Bytes(z), k)
		format.Encode(r.Samples, z)
		radios = append(radios, r)
	}
	return radios
}

// recipe returns the commands under a heading of docs/recipes.md, on free ports, with further replacements made.
func recipe(t *testing.T, heading string, replacements ...string) (commands [][]string) {
	text, err := os.ReadFile("../../docs/recipes.md")
	check(t, err)
	_, section, _ := strings.Cut(string(text), "## "+heading)
	section, _, _ = strings.Cut(section, "\n## ")
	replacer := strings.NewReplacer(append(replacements, "--rtl-tcp 1234", "--rtl-tcp 0", "unmix live", "live --listen 127.0.0.1:0")...)
	for _, line := range regexp.MustCompile(`(?m)^(unmix live|rtl_433 -d) .*`).FindAllString(section, -1) {
		commands = append(commands, strings.Fields(replacer.Replace(line)))
	}
	return commands
}

// serveLanes starts a live run, and returns the rtl_tcp addresses of its lanes.
func serveLanes(t *testing.T, args []string) (addresses []string) {
	live := program(t, append(args, "--duration", "30s")...)
	stderr, err := live.StderrPipe()
	check(t, err)
	check(t, live.Start())
	t.Cleanup(func() { _ = live.Wait() })
	for said := bufio.NewScanner(stderr); said.Scan() && !strings.HasPrefix(said.Text(), "The scope is at"); {
		if _, address, ok := strings.Cut(said.Text(), "rtl_tcp at "); ok {
			addresses = append(addresses, address)
		} else {
			t.Log(said.Text())
		}
	}
	return addresses
}

var reading = regexp.MustCompile(`"id" : (101,.*21\.5|102,.*31\.5)`)

func rtl433(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), hwtest.Program(t, "rtl_433"), append([]string{"-c", "0", "-F", "json"}, args...)...)
}

// wantBothSensors runs a recipe's unmix and its two decoders, which must read what no antenna gives.
func wantBothSensors(t *testing.T, commands [][]string, antennas []hwtest.Radio, rate string) {
	for _, antenna := range antennas {
		path := filepath.Join(t.TempDir(), "antenna_"+rate+".cu8")
		check(t, os.WriteFile(path, antenna.Samples, 0o600))
		if said, err := rtl433(t, "-r", path).Output(); err != nil || reading.Match(said) {
			t.Fatalf("an antenna alone gives %q: %v", said, err)
		}
	}
	heard, addresses := make(chan string, 100), serveLanes(t, commands[0])
	var decoders sync.WaitGroup
	for lane, command := range commands[1:] {
		client := rtl433(t, command[1], strings.Replace(command[2], fmt.Sprint("127.0.0.1:", 1234+lane), addresses[lane], 1))
		stdout, err := client.StdoutPipe()
		check(t, err)
		check(t, client.Start())
		decoders.Go(func() {
			for lines := bufio.NewScanner(stdout); lines.Scan() && len(heard) < cap(heard)/2; {
				heard <- reading.FindString(lines.Text())
			}
			_ = client.Wait()
		})
	}
	go func() { decoders.Wait(); close(heard) }()
	sensors := map[string]bool{"": true}
	for message := range heard {
		if sensors[message] = true; len(sensors) == 3 {
			return
		}
	}
	t.Errorf("the decoders read only %v", sensors)
}

func TestRecipeForSensorsWithOneDongle(t *testing.T) {
	hwtest.UseRTLSDR(t, false)
	dongle := radiosOf(collision(1.024e6, [2]float64{20e3, -45e3}), dsp.CU8)[:1]
	hwtest.Plug(t, dongle...)
	wantBothSensors(t, recipe(t, "Sensors, with one dongle"), dongle, "1024k")
}

func TestRecipeForSensorsWithAKraken(t *testing.T) {
	kraken := &hwtest.Kraken{V2: true, Radios: radiosOf(collision(2.4e6, [2]float64{240e3, 240.7e3}), dsp.CU8), Rate: 2.4e6, Length: 1 << 14}
	wantBothSensors(t, recipe(t, "Sensors, with a Kraken", "krakensdr.local", kraken.Serve(t)), kraken.Radios, "2400k")
}

func TestRecipeForAirband(t *testing.T) {
	scene := sim.Scene{Rate: 2.4e6, Samples: 1 << 21, Seed: 1, Stations: []sim.Station{
		{Modulation: sim.AM, SNR: 10, Offset: 220e3, Bandwidth: 6e3}, {Modulation: sim.AM, SNR: 10, Offset: 221e3, Bandwidth: 6e3},
	}}
	kraken := &hwtest.Kraken{V2: true, Radios: radiosOf(sim.Record(scene).Block(0, 1<<21), dsp.CU8), Rate: scene.Rate, Length: 1 << 14}
	dir := t.TempDir()
	var pcm []byte
	for _, command := range recipe(t, "Airband", "krakensdr.local", kraken.Serve(t), "voices", dir) {
		var err error
		pcm, err = program(t, append(command, "--duration", "0.8s")...).Output()
		check(t, err)
	}
	voices, _ := filepath.Glob(filepath.Join(dir, "*.wav"))
	audio := make([]complex64, len(pcm)/dsp.CI16.Size())
	dsp.CI16.Decode(audio, pcm)
	if peak := vec.Peak(dsp.Floats(audio)); len(voices) != 2 || len(pcm) == 0 || peak < 0.2 {
		t.Errorf("the scan wrote %v, and the pipe %d bytes with a peak of %.2f", voices, len(pcm), peak)
	}
}

func TestRecipeForCancellingIntoSDRPlusPlus(t *testing.T) {
	hwtest.UseSoapy(t)
	_, radios := onAir(dsp.CI16, usbFrames, hwtest.Quirks{StreamEach: true}, hwtest.Quirks{})
	desk := hwtest.Plug(t, radios...)
	conn, err := net.Dial("tcp", serveLanes(t, recipe(t, "HF noise", "sdrplay", "standin")[0])[0])
	check(t, err)
	defer conn.Close()
	for _, hz := range []uint32{7.1e6, 14.2e6} { // what SDR++ sends, and then a turn of its dial
		for _, command := range [][2]uint32{{1, hz}, {2, 2.048e6}, {5, 0}, {9, 0}, {8, 0}, {14, 0}, {10, 0}, {3, 1}, {13, 0}} {
			_, err = conn.Write(binary.BigEndian.AppendUint32([]byte{byte(command[0])}, command[1]))
			check(t, err)
		}
		_, err = io.CopyN(io.Discard, conn, 2e6)
		check(t, err)
	}
	desk.WantCalls("0 tune 14200000", "1 tune 14200000")
}
