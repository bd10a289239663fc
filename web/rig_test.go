package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const anyPort = "127.0.0.1:0"

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// pair is two antennas that hear QPSK and FM, at a rate that is light even for the race detector.
func pair() sim.Scene {
	return sim.Scene{Rate: 200e3, Frequency: 433.92e6, Seed: 1, Stations: []sim.Station{
		{Modulation: sim.QPSK, SNR: 25, Offset: 20e3, SymbolRate: 9600},
		{Modulation: sim.FM, SNR: 25, Offset: 21e3, Bandwidth: 12e3, Tune: []sim.Note{{Pitch: 9, Beats: 1}}},
	}}
}

func paced(tb testing.TB, scene sim.Scene) hw.Source {
	source, err := sim.New(scene)
	check(tb, err)
	return hw.Paced(source)
}

func newScope(tb testing.TB, source hw.Source, controls Controls) *Scope {
	receiver, err := stream.NewReceiver(source, stream.Mode{}, 0, false)
	check(tb, err)
	return NewScope(receiver, controls)
}

// play runs a scope's receiver until its source ends or ctx does.
func (s *Scope) play(ctx context.Context) error {
	return s.receiver.Run(func(take stream.Runner) error { return take.Run(ctx, s.Sink(take)) })
}

// running returns the scope, which runs until the test ends.
func running(tb testing.TB, scope *Scope) *Scope {
	var group sync.WaitGroup
	group.Go(func() {
		if err := scope.play(tb.Context()); err != nil && !errors.Is(err, context.Canceled) {
			tb.Error(err)
		}
	})
	tb.Cleanup(group.Wait)
	return scope
}

// serve runs a server until stop is called or the test ends.
func serve(tb testing.TB, addr string, scope *Scope) (s *Server, stop func()) {
	tb.Helper()
	s, err := Listen(addr, scope)
	check(tb, err)
	return s, start(tb, s)
}

func start(tb testing.TB, s *Server) (stop func()) {
	ctx, cancel := context.WithCancel(tb.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			tb.Errorf("Serve: %v", err)
		}
	})
	tb.Cleanup(stop)
	return stop
}

func servePair(tb testing.TB) (s *Server, stop func()) {
	return serve(tb, anyPort, running(tb, newScope(tb, paced(tb, pair()), Controls{})))
}

func (s *Server) addr() string { return s.listener.Addr().String() }

func (s *Server) dial(tb testing.TB, path string) *websocket.Conn {
	tb.Helper()
	conn, reply, err := new(websocket.Dialer).DialContext(tb.Context(), "ws://"+s.addr()+path, nil)
	check(tb, err)
	reply.Body.Close()
	tb.Cleanup(func() { conn.Close() })
	return conn
}

// call makes a request, and returns the answer's status and text.
func (s *Server) call(tb testing.TB, method, path, body string, edits ...func(*http.Request)) (int, string) {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, "http://"+s.addr()+path, strings.NewReader(body))
	check(tb, err)
	for _, edit := range edits {
		edit(request)
	}
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	check(tb, err)
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusSwitchingProtocols {
		return reply.StatusCode, ""
	}
	text, err := io.ReadAll(reply.Body)
	check(tb, err)
	return reply.StatusCode, string(text)
}

func decode(tb testing.TB, frame []byte) (h header) {
	tb.Helper()
	check(tb, json.Unmarshal(headerOf(frame), &h))
	return h
}

func next(tb testing.TB, conn *websocket.Conn) header {
	tb.Helper()
	_, frame, err := conn.ReadMessage()
	check(tb, err)
	return decode(tb, frame)
}

// await returns the first frame of which a condition holds.
func (s *Server) await(tb testing.TB, holds func(header) bool) (h header) {
	tb.Helper()
	conn := s.dial(tb, "/frames")
	defer conn.Close()
	for range 900 {
		if h = next(tb, conn); holds(h) {
			return h
		}
	}
	tb.Fatalf("the last frame was %+v", h)
	return h
}
