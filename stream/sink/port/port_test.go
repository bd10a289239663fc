package port_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/cmplx"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/zmq"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream/sink/port"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var info = hw.Info{Rate: 1e6, Frequency: 433e6}

// tones are the offsets of what the two lanes carry, 60 dB under full scale.
var tones = [2]float64{100e3, -300e3}

// play writes the tones to the ports until the test ends, some times faster than a radio would.
func play(t *testing.T, p *port.Ports, err error) *port.Ports {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	const frames = 5000 // a whole number of either's cycles
	b := new(dsp.Pool).Get(dsp.Layout{Channels: len(tones)}, 0, frames)
	for i := range b.Samples() {
		b.Samples()[i] = complex64(cmplx.Rect(1e-3, 2*math.Pi*tones[i%2]/info.Rate*float64(i/2)))
	}
	sink, done := p.Sink(info), make(chan struct{})
	go func() {
		defer close(done)
		for ; t.Context().Err() == nil; b.Start += frames {
			_ = sink.Write(b, []ica.Span{{Stations: []ica.Station{{Lane: 0}, {Lane: 1}}}})
			time.Sleep(2 * time.Millisecond)
		}
	}()
	t.Cleanup(func() { <-done; p.Close() })
	return p
}

// dial connects as an rtl_tcp client, and sends pairs of a command and its value.
func dial(t testing.TB, p *port.Ports, lane int, commands ...uint32) net.Conn {
	t.Helper()
	conn, err := net.DialTCP("tcp", nil, p.Addresses()[lane])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	greeting := make([]byte, 12)
	if _, err := io.ReadFull(conn, greeting); err != nil || string(greeting[:4]) != "RTL0" {
		t.Fatalf("greeted with %q: %v", greeting, err)
	}
	for pair := range slices.Chunk(commands, 2) {
		_, _ = conn.Write(binary.BigEndian.AppendUint32([]byte{byte(pair[0])}, pair[1]))
	}
	return conn
}

// hear returns the amplitude of a tone, given in cycles a sample, and the rms of all else. It skips what may have been
// sent before the commands took effect.
func hear(t *testing.T, conn net.Conn, frequency float64) (amplitude, rest float64) {
	t.Helper()
	const skipped, n = 300_000, 10_000
	data, z := make([]byte, 2*(skipped+n)), make([]complex64, n)
	if _, err := io.ReadFull(conn, data); err != nil {
		t.Fatal(err)
	}
	dsp.CU8.Decode(z, data[2*skipped:])
	var tone complex128
	for i, v := range z {
		tone += complex128(v) * cmplx.Rect(1.0/n, -2*math.Pi*frequency*float64(i))
		rest += real(complex128(v)*cmplx.Conj(complex128(v))) / n
	}
	return cmplx.Abs(tone), math.Sqrt(rest - real(tone*cmplx.Conj(tone)))
}

func TestEachClientGetsItsLaneAtItsOwnRateAndFrequency(t *testing.T) {
	p, err := port.RTLTCP("0", 2, info, nil)
	play(t, p, err)
	dial(t, p, 0) // and never reads
	for _, c := range []struct{ lane, rate, hz uint32 }{{0, 0, 0}, {0, 250e3, 433.05e6}, {1, 2.4e6, 432.6e6}, {1, 1.024e6, 433e6}} {
		frequency := tones[c.lane] / info.Rate
		if c.rate > 0 {
			frequency = (info.Frequency + tones[c.lane] - float64(c.hz)) / float64(c.rate)
		}
		conn := dial(t, p, int(c.lane), 2, c.rate, 4, 300, 1, c.hz)
		if amplitude, rest := hear(t, conn, frequency); amplitude < 0.6 || amplitude > 1 || rest > amplitude/100 {
			t.Errorf("%+v: a tone of %.2f over %.4f", c, amplitude, rest)
		}
		conn.Close()
	}
	if a := p.Addresses(); a[1].Port != a[0].Port+1 || !a[0].IP.IsLoopback() {
		t.Errorf("listening on %v", a)
	}
}

func TestTheRadioFollowsTheOnlyClient(t *testing.T) {
	hwtest.Warnings(t)
	followed := make(chan float64, 8)
	p, err := port.RTLTCP("0", 2, info, func(hz float64) error { followed <- hz; return nil })
	play(t, p, err)
	dial(t, p, 0, 1, 433.4e6, 1, 868e6)
	if hz := <-followed; hz != 868e6 {
		t.Errorf("it followed to %g Hz", hz)
	}
	if amplitude, rest := hear(t, dial(t, p, 1, 1, 145e6), 0); len(followed) > 0 || amplitude > 0.01 || rest < 0.05 || rest > 0.1 {
		t.Errorf("a second client moved it %d times, and hears %.3f over %.3f", len(followed), amplitude, rest)
	}
}

func TestNoiseFlowsWhileTheSourceStalls(t *testing.T) {
	p, err := port.RTLTCP("0", 1, hw.Info{Rate: 3.2e6}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if _, rest := hear(t, dial(t, p, 0), 0); rest < 0.05 || rest > 0.1 {
		t.Errorf("noise of %.3f", rest)
	}
}

func TestAWebPageCannotRetune(t *testing.T) {
	p, err := port.RTLTCP("0", 1, info, func(float64) error { t.Error("it followed"); return nil })
	conn := dial(t, play(t, p, err), 0)
	_, _ = io.WriteString(conn, "POST / HTTP/1.1\r\n\r\n.\x01\x33\xbc\xa1\x00")
	if _, err := io.Copy(io.Discard, conn); err != nil && !strings.Contains(err.Error(), "reset") {
		t.Errorf("it did not hang up: %v", err)
	}
}

func TestClientsPastTheLimitAreRefused(t *testing.T) {
	p, err := port.RTLTCP("0", 1, info, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	for range port.MaxClients {
		dial(t, p, 0)
	}
	conn, err := net.DialTCP("tcp", nil, p.Addresses()[0])
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if n, _ := io.CopyN(io.Discard, conn, 1); n > 0 {
		t.Error("one more was greeted")
	}
}

func TestBadAddresses(t *testing.T) {
	busy := hwtest.Serve(t, func(net.Conn, int) {})
	for _, address := range []string{"", "radio", "65535", "-1", "127.0.0.1:", "1:2:3", busy} {
		if p, err := port.RTLTCP(address, 2, info, nil); err == nil {
			p.Close()
			t.Errorf("%q was accepted", address)
		}
	}
}

func TestZMQGivesALaneExactly(t *testing.T) {
	p, err := port.ZMQ("tcp://127.0.0.1:0", 2, info)
	source, err := zmq.Open(t.Context(), play(t, p, err).Addresses()[1].String(), hw.Settings{Rate: info.Rate}, zmq.Options{Layout: dsp.Layout{Channels: 1}})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	b, err := source.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer b.Release()
	wantSecondTone(t, b.Samples())
}

func wantSecondTone(t *testing.T, z []complex64) {
	t.Helper()
	for i := range max(len(z), 2) {
		if want := cmplx.Rect(1e-3, 2*math.Pi*tones[1]/info.Rate*float64(i)); cmplx.Abs(complex128(z[i])-want) > 1e-9 {
			t.Fatalf("sample %d is %v, want %v", i, z[i], want)
		}
	}
}

func TestGNURadioReceives(t *testing.T) {
	python := hwtest.GNURadio(t)
	p, err := port.ZMQ("0", 2, info)
	play(t, p, err)
	data, err := exec.CommandContext(t.Context(), python, "testdata/receive.py", p.Addresses()[1].String()).Output()
	z := make([]complex64, 100_000)
	if n := copy(dsp.Bytes(z), data); err != nil || n != 8*len(z) {
		t.Fatalf("%d bytes: %v", n, err)
	}
	wantSecondTone(t, z)
}

// FuzzCommands says arbitrary bytes to an rtl_tcp port, which must then hang up or go on sending.
func FuzzCommands(f *testing.F) {
	f.Add([]byte("\x02\x00\x03\xd0\x90\x01\x19\xcf\x0e\x40\x04\x00\x00\x00\x00"))
	f.Add([]byte("\x02\x01\x31\x2d\x00\x01\xff\xff\xff\xff\x01"))
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelError))
	f.Fuzz(func(t *testing.T, said []byte) {
		p, err := port.RTLTCP("0", 2, info, nil)
		conn := dial(t, play(t, p, err), 0).(*net.TCPConn)
		_ = conn.SetLinger(0) // or the ports of this machine would run out
		_, _ = conn.Write(said)
		if _, err := io.CopyN(io.Discard, conn, 20_000); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error("the port has fallen silent")
		}
	})
}

// BenchmarkPorts sends one of two lanes to a client on the loopback, half a second at a time.
func BenchmarkPorts(b *testing.B) {
	const frames, blocks, setRate = 15_625, 32, 2
	lanes := new(dsp.Pool).Get(dsp.Layout{Channels: 2}, 0, frames)
	for i := range lanes.Samples() {
		lanes.Samples()[i] = complex64(cmplx.Rect(1e-3, float64(i)))
	}
	timeClient := func(b *testing.B, p *port.Ports, take func(frames int) error) {
		defer p.Close()
		time.Sleep(50 * time.Millisecond) // for the client to be heard
		send := func(n int) {
			for sink := p.Sink(info); n > 0; n-- {
				_ = sink.Write(lanes, nil)
				lanes.Start += frames
			}
		}
		for send(1); b.Loop(); { // the one ahead covers a filter's delay
			if send(blocks); take(blocks*frames) != nil {
				b.Fatal("the client was cut off")
			}
		}
		b.ReportMetric(float64(b.N)*blocks*frames/1e6/b.Elapsed().Seconds(), "MS/s")
	}
	for _, rate := range []float64{info.Rate, 250e3} {
		b.Run(fmt.Sprint("rtl_tcp at ", rate), func(b *testing.B) {
			p, err := port.RTLTCP("127.0.0.1:0", 2, info, nil)
			if err != nil {
				b.Fatal(err)
			}
			conn := dial(b, p, 0, setRate, uint32(rate))
			timeClient(b, p, func(frames int) error {
				_, err := io.CopyN(io.Discard, conn, int64(2*float64(frames)*rate/info.Rate))
				return err
			})
		})
	}
	b.Run("zmq", func(b *testing.B) {
		p, err := port.ZMQ("127.0.0.1:0", 2, info)
		if err != nil {
			b.Fatal(err)
		}
		source, err := zmq.Open(b.Context(), p.Addresses()[0].String(), hw.Settings{Rate: info.Rate}, zmq.Options{Layout: dsp.Layout{Channels: 1}})
		if err != nil {
			b.Fatal(err)
		}
		defer source.Close()
		owed := 0
		timeClient(b, p, func(frames int) error {
			for owed += frames; owed > 0; {
				block, err := source.Read(b.Context())
				if err != nil {
					return err
				}
				owed -= block.Len()
				block.Release()
			}
			return nil
		})
	})
}
