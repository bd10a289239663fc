package web

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
)

// view opens a websocket to s.
func view(t *testing.T, s *Server) *websocket.Conn {
	t.Helper()
	conn, reply, err := new(websocket.Dialer).DialContext(t.Context(), "ws://"+s.addr()+"/frames", nil)
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	t.Cleanup(func() { conn.Close() })
	return conn
}

// next reads a frame of a fake, and returns which of its snapshots that shows.
func next(t *testing.T, conn *websocket.Conn) int64 {
	t.Helper()
	kind, frame, err := conn.ReadMessage()
	if err != nil || kind != websocket.BinaryMessage {
		t.Fatalf("message of type %d, error %v", kind, err)
	}
	h, _ := decode(t, frame)
	return h.Start / excerptLen
}

func TestListenSaysWhatIsWrong(t *testing.T) {
	busy, _ := serve(t, anyPort, newFake(1, 0))
	for addr, want := range map[string]string{
		busy.addr():       "in use, perhaps by another unmix",
		"8669":            "HOST:PORT",
		"127.0.0.1:99999": "invalid port",
		":0":              "loopback",
		"0.0.0.0:0":       "loopback",
		"[::]:0":          "loopback",
	} {
		s, err := Listen(addr, nil)
		if err == nil {
			s.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Listen(%q): %v, want a mention of %q", addr, err, want)
		}
	}
}

func TestOnlyTheScopesOwnPageMayWatch(t *testing.T) {
	s, _ := serve(t, anyPort, newFake(1, 0))
	transport := &http.Transport{DisableKeepAlives: true}
	for _, c := range []struct {
		host, origin string
		allowed      bool
	}{
		{s.addr(), "", true},
		{s.addr(), "http://" + s.addr(), true},
		{"localhost:9000", "http://localhost:9000", true}, // through a tunnel
		{"[::1]", "http://[::1]", true},
		{s.addr(), "http://other.example", false},
		{s.addr(), "null", false},
		{"localhost:9000", "http://localhost:9001", false},
		{"other.example", "", false},
		{"other.example", "http://other.example", false},
		{"localhost.other.example", "http://localhost.other.example", false},
	} {
		for path, want := range map[string]int{"": http.StatusOK, "frames": http.StatusSwitchingProtocols} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL()+path, nil)
			if err != nil {
				t.Fatal(err)
			}
			request.Host = c.host
			request.Header = http.Header{
				"Connection": {"Upgrade"}, "Upgrade": {"websocket"},
				"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
			}
			if c.origin != "" {
				request.Header.Set("Origin", c.origin)
			}
			reply, err := transport.RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			reply.Body.Close()
			if !c.allowed {
				want = http.StatusForbidden
			}
			if reply.StatusCode != want {
				t.Errorf("/%s with %+v: %s", path, c, reply.Status)
			}
		}
	}
}

func TestStalledViewerMissesFramesAndHoldsUpNothing(t *testing.T) {
	s, stop := serve(t, anyPort, newFake(4, 2))
	stall := func() *websocket.Conn {
		conn := view(t, s)
		if err := conn.NetConn().(*net.TCPConn).SetReadBuffer(backlog); err != nil {
			t.Fatal(err)
		}
		return conn
	}
	stalled, eager := stall(), view(t, s)
	stall() // this one never reads, so the server must break off a write to stop

	const frames = 50 // several times what the sockets hold
	var latest int64
	for range frames {
		latest = next(t, eager)
	}
	queued := 0
	for next(t, stalled) < latest {
		queued++
	}
	if queued > frames*2/3 {
		t.Errorf("%d of %d frames were kept for a viewer that was not reading", queued, frames)
	}
	stop()
}

func TestServeLeavesNothingBehind(t *testing.T) {
	before := goleak.IgnoreCurrent()
	s, stop := serve(t, anyPort, newFake(1, 0))
	mute, err := net.Dial("tcp", s.addr()) // as a browser's spare connection is
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	viewer := view(t, s)
	next(t, viewer)

	stop()
	goleak.VerifyNone(t, before)
	for err == nil {
		_, _, err = viewer.ReadMessage()
	}
	if !websocket.IsUnexpectedCloseError(err) {
		t.Errorf("the viewer got %v, want a close", err)
	}
	serve(t, s.addr(), nil) // the port is free
}
