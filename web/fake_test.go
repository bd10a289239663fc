package web

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/unmix-sdr/unmix/dsp/align"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fake is a pipeline whose stations send 4-, 8- and 2-PSK by turns. Each snapshot is one excerpt later than the last.
type fake struct {
	name     string
	antennas int
	stations atomic.Int32
	calls    atomic.Int64
}

const excerptLen = 2048

func newFake(antennas int, stations int32) *fake {
	f := &fake{name: "rooftop.sigmf-meta", antennas: antennas}
	f.stations.Store(stations)
	return f
}

func (f *fake) Snapshot() *stream.State {
	call := f.calls.Add(1)
	random := rand.New(rand.NewPCG(1, uint64(call)))
	e := &stream.Excerpt{Start: call * excerptLen}
	for lane := range int(f.stations.Load()) {
		e.Stations = append(e.Stations, ica.Station{
			ID: lane + 1, Lane: lane, SINR: 20.04, Verdict: ica.Separated, Steering: slices.Repeat([]complex128{0.5i}, f.antennas),
		})
		e.Lanes = append(e.Lanes, psk(random, []int{4, 8, 2}[lane%3]))
	}
	for antenna := range f.antennas {
		heard := make([]complex64, excerptLen)
		for lane, sent := range e.Lanes {
			path := complex64(cmplx.Rect(0.7, float64(antenna*lane+lane*lane)))
			for k := range heard {
				heard[k] += path * sent[k]
			}
		}
		e.Antennas = append(e.Antennas, heard)
	}
	return &stream.State{
		Source:   hw.Info{Name: f.name, Kind: "sigmf", Rate: 2.4e6, Frequency: 433.92e6},
		Counts:   stream.Counts{In: e.Start + excerptLen, Flaws: ica.Flaws{Clipped: 12}},
		Stations: e.Stations,
		Excerpt:  e,
		Alignment: &align.Status{
			State: align.Locked, Receivers: []align.Offset{{State: align.Locked}, {State: align.Locked, Lag: -1234.5, PPM: 31, Slips: 2}},
		},
	}
}

// psk returns symbols at −20 dBFS, 20 dB over their noise, with one cluster at 45°.
func psk(random *rand.Rand, order int) []complex64 {
	z := make([]complex64, excerptLen)
	for k := range z {
		symbol := cmplx.Rect(0.1, math.Pi/4+2*math.Pi*float64(random.IntN(order))/float64(order))
		z[k] = complex64(symbol + complex(random.NormFloat64(), random.NormFloat64())*0.01/math.Sqrt2)
	}
	return z
}

// serve runs a server until stop is called or the test ends.
func serve(t *testing.T, addr string, scope Snapshotter) (s *Server, stop func()) {
	t.Helper()
	s, err := Listen(addr, scope)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	t.Cleanup(stop)
	return s, stop
}

const anyPort = "127.0.0.1:0"

func (s *Server) addr() string { return s.listener.Addr().String() }

// decode reads a frame, and returns the points of its antennas and then its stations.
func decode(t *testing.T, frame []byte) (h header, traces [][]complex128) {
	t.Helper()
	end := 4 + binary.LittleEndian.Uint32(frame)
	if err := json.Unmarshal(frame[4:end], &h); err != nil {
		t.Fatal(err)
	}
	iq := frame[end:]
	for _, trace := range append(h.Antennas, h.Stations...) {
		z := make([]complex128, h.Points)
		for k := range z {
			z[k] = complex(float64(int8(iq[0])), float64(int8(iq[1]))) * complex(float64(trace.Peak)/127, 0)
			iq = iq[2:]
		}
		traces = append(traces, z)
	}
	if len(iq) > 0 {
		t.Fatalf("%d bytes follow the last trace", len(iq))
	}
	return h, traces
}
