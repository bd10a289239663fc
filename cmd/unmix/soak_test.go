package main

import (
	"context"
	"flag"
	"io"
	"math"
	"math/cmplx"
	"net"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/web"
)

var soak = flag.Duration("soak", 0, "run TestSoak for this long; ten minutes take it past 2³² frames")

const (
	soakPeriod  = 1 << 21 // frames, after which the traffic repeats
	soakCarrier = 123_456.7
)

// soakWindow is a part of the period in which all stations are on.
var soakWindow = sim.Interval{From: 900_000, To: 1_100_000}

// TestSoak runs a whole band and a tuned one flat out, through all that the live command serves, while clients come and go.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("run by make soak")
	}
	scene := sim.Scene{Antennas: 3, Samples: soakPeriod, Seed: 1, Format: dsp.CI16, Frequency: 433e6}
	for k, on := range [][]sim.Interval{nil, {{From: 300_000, To: 1_200_000}}, {{From: 800_000, To: 1_500_000}, {From: 1_700_000, To: 1_900_000}}} {
		scene.Stations = append(scene.Stations, sim.Station{SNR: 20, Offset: soakCarrier + 900*float64(k), SymbolRate: 50e3 - 3e3*float64(k), On: on})
	}
	traffic := sim.Record(scene)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	runs := []*soaked{
		startSoak(ctx, t, &running, traffic, stream.Mode{}),
		startSoak(ctx, t, &running, traffic, stream.Mode{Offset: soakCarrier, Bandwidth: 125e3}),
	}

	var heap, objects []uint64
	var goroutines []int
	for range 10 {
		for began := time.Now(); time.Since(began) < *soak/10; {
			for _, r := range runs {
				r.visit(t)
			}
		}
		time.Sleep(time.Second) // for the last clients to be seen off
		runtime.GC()
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		heap, objects, goroutines = append(heap, m.HeapAlloc>>20), append(objects, m.HeapObjects), append(goroutines, runtime.NumGoroutine())
	}
	stop()
	running.Wait()

	// The pools keep the most blocks that a slow client ever left waiting, so bytes swing far more than objects do.
	const swing = 64 // MiB
	t.Logf("heap, MiB: %d; objects: %d; goroutines: %d", heap, objects, goroutines)
	if slices.Min(heap[7:]) > slices.Max(heap[:4])+swing || slices.Min(objects[7:]) > slices.Max(objects[:4])*11/10 ||
		slices.Min(goroutines[7:]) > slices.Max(goroutines[:4]) {
		t.Error("memory or goroutines have grown")
	}
	for _, r := range runs {
		frames := r.periods * soakPeriod
		t.Logf("decimated by %d: %.3g frames, %d visits; the worst station's SINR is %.2f dB at first, and %.2f dB at the least of %d",
			r.decimation, float64(frames), r.visits, r.sinr[0], slices.Min(r.sinr), len(r.sinr))
		if slices.Min(r.sinr) < max(r.sinr[0]-0.5, 15) || *soak >= 10*time.Minute && frames <= 1<<32 {
			t.Error("the separation has worsened, or is too slow")
		}
	}
}

// soaked is one run, and the reader of its pipe.
type soaked struct {
	scope   string
	ports   []string
	serving chan struct{}
	visits  int

	decimation int
	truth      [][]complex64 // over soakWindow, as a lane has it
	period     []byte        // of the lanes, so far
	periods    int64
	measured   time.Time
	sinr       []float64
}

func startSoak(ctx context.Context, t *testing.T, running *sync.WaitGroup, traffic *sim.Recording, m stream.Mode) *soaked {
	receiver, err := stream.NewReceiver(traffic.Loop(0), m, 0, false)
	check(t, err)
	r := &soaked{serving: make(chan struct{}), decimation: int(traffic.Scene.Rate / receiver.Runner().Info().Rate)}
	for _, sent := range traffic.Sources {
		var truth []complex64
		for i := soakWindow.From; i < soakWindow.To; i += int64(r.decimation) {
			truth = append(truth, sent[i]*complex64(cmplx.Rect(1, -2*math.Pi*m.Offset/traffic.Scene.Rate*float64(i))))
		}
		r.truth = append(r.truth, truth)
	}
	r.period = make([]byte, 0, soakPeriod/r.decimation*len(r.truth)*dsp.CF32.Size())

	cmd := new(cobra.Command)
	cmd.SetContext(ctx)
	cmd.SetOut(writerFunc(r.take))
	cmd.SetErr(writerFunc(r.hear))
	flags := watchFlags{listen: "127.0.0.1:0", output: outputFlags{path: "-"}, ports: portFlags{rtlTCP: "0", zmq: "0"}}
	running.Go(func() {
		if err := flags.watch(cmd, receiver, web.Controls{}, nil); err != nil {
			panic(err)
		}
	})
	<-r.serving
	return r
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) { f(data); return len(data), nil }

func (r *soaked) hear(line []byte) {
	switch found := regexp.MustCompile(`(http://)?(127\.0\.0\.1:\d+)`).FindStringSubmatch(string(line)); {
	case found == nil:
	case found[1] == "":
		r.ports = append(r.ports, found[2])
	default:
		r.scope = found[2]
		close(r.serving)
	}
}

// take measures a period about once a second. A phase that has lost its precision shows as noise.
func (r *soaked) take(data []byte) {
	for len(data) > 0 {
		n := min(len(data), cap(r.period)-len(r.period))
		if r.period, data = append(r.period, data[:n]...), data[n:]; len(r.period) < cap(r.period) {
			return
		}
		if time.Since(r.measured) > time.Second {
			r.sinr, r.measured = append(r.sinr, r.worstSINR()), time.Now()
		}
		r.period, r.periods = r.period[:0], r.periods+1
	}
}

func (r *soaked) worstSINR() float64 {
	frame := len(r.truth) * dsp.CF32.Size()
	lanes := channelsOf(r.period[int(soakWindow.From)/r.decimation*frame:][:len(r.truth[0])*frame], len(r.truth))
	worst := math.Inf(1)
	for _, sent := range r.truth {
		worst = min(worst, bestSINR(sent, lanes))
	}
	return worst
}

// visit connects to every port and to the scope, reads from some of them for a moment, and hangs up.
func (r *soaked) visit(t *testing.T) {
	r.visits++
	until := time.Now().Add(200 * time.Millisecond)
	var clients sync.WaitGroup
	defer clients.Wait()
	for k, address := range r.ports {
		conn, err := net.Dial("tcp", address)
		check(t, err)
		check(t, conn.SetDeadline(until))
		clients.Go(func() {
			defer conn.Close()
			if _, _ = conn.Write([]byte("\x02\x00\x03\xd0\x90")); (k+r.visits)%3 == 0 { // 250 kS/s, which to ZeroMQ is nonsense
				_, _ = io.Copy(io.Discard, conn)
			}
			time.Sleep(time.Until(until))
		})
	}
	viewer, response, err := websocket.DefaultDialer.Dial("ws://"+r.scope+"/frames", nil)
	check(t, err)
	defer viewer.Close()
	response.Body.Close()
	for err = viewer.SetReadDeadline(until); err == nil; {
		_, _, err = viewer.ReadMessage()
	}
}
