package web

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
)

func upgrade(r *http.Request) {
	for key, value := range map[string]string{
		"Connection": "Upgrade", "Upgrade": "websocket", "Sec-Websocket-Version": "13", "Sec-Websocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
	} {
		r.Header.Set(key, value)
	}
}

func from(host, origin string) func(*http.Request) {
	return func(r *http.Request) {
		if r.Host = host; origin != "" {
			r.Header.Set("Origin", origin)
		}
	}
}

// wantAccess checks that every kind of request is allowed, or that every one is forbidden.
func wantAccess(t *testing.T, s *Server, prefix, host, origin string, allowed bool) {
	t.Helper()
	for _, request := range []string{"GET /", "GET /frames", "GET /audio?antenna=1&mode=am", "GET /api/state", "PATCH /api/settings"} {
		method, path, _ := strings.Cut(request, " ")
		body := map[string]string{"PATCH": "{}"}[method]
		if status, _ := s.call(t, method, prefix+path, body, upgrade, from(host, origin)); allowed && status >= 300 || !allowed && status != http.StatusForbidden {
			t.Errorf("%s under %q, to %s from %q: %d", request, prefix, host, origin, status)
		}
	}
}

func TestListenSaysWhatIsWrong(t *testing.T) {
	busy, _ := servePair(t)
	for addr, want := range map[string]string{busy.addr(): "in use, perhaps by another unmix", "8669": "HOST:PORT", "127.0.0.1:99999": "invalid port"} {
		if _, err := Listen(addr, busy.scope); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Listen(%q): %v, want a mention of %q", addr, err, want)
		}
	}
}

func TestOnlyTheScopesOwnPageMayWatchOrRetune(t *testing.T) {
	s, _ := servePair(t)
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
		wantAccess(t, s, "", c.host, c.origin, c.allowed)
	}
}

func TestBeyondLoopbackItNeedsATokenThatIsKept(t *testing.T) {
	home := t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, home)
	}
	scope := newScope(t, paced(t, pair()), Controls{})
	var tokens [2]string
	for i := range tokens {
		open, err := Listen(":0", scope)
		check(t, err)
		if tokens[i] = open.token; len(open.token) < 20 || open.token != tokens[0] || !strings.HasSuffix(open.URL(), "/"+open.token+"/") {
			t.Errorf("the tokens %q, at %s", tokens, open.URL())
		}
		check(t, open.Close())
	}
	dir, _ := os.UserConfigDir()
	if info, err := os.Stat(filepath.Join(dir, "unmix", "token")); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the token's file: %v, %v", info, err)
	}

	s, err := Listen(anyPort, scope)
	check(t, err)
	s.token = tokens[0]
	start(t, s)
	wantAccess(t, s, "/"+s.token, "pi.example:8669", "http://pi.example:8669", true)
	wantAccess(t, s, "/"+s.token, "pi.example:8669", "http://other.example", false)
	for _, prefix := range []string{"", "/" + s.token[1:], "/" + s.token + "x", "/x/../" + s.token} {
		wantAccess(t, s, prefix, "localhost", "", false)
	}
}

func TestAStalledViewerMissesFramesAndHoldsUpNothing(t *testing.T) {
	s, stop := servePair(t)
	s.await(t, func(h header) bool { return len(h.Stations) == 2 })
	stall := func(path string) *websocket.Conn {
		conn := s.dial(t, path)
		check(t, conn.NetConn().(*net.TCPConn).SetReadBuffer(backlog))
		return conn
	}
	stalled, eager := stall("/frames"), s.dial(t, "/frames")
	stall("/frames") // these never read, so the server must break off a write to stop
	stall("/audio?station=1&mode=am")

	const frames = 60 // several times what the sockets hold
	var latest header
	for range frames {
		latest = next(t, eager)
	}
	queued := 0
	for next(t, stalled).Samples < latest.Samples {
		queued++
	}
	if queued > frames*2/3 {
		t.Errorf("%d of %d frames were kept for a viewer that was not reading", queued, frames)
	}
	stop()
}

func TestViewersPastTheLimitAreRefused(t *testing.T) {
	s, _ := serve(t, anyPort, newScope(t, paced(t, pair()), Controls{}))
	for range maxSockets {
		s.dial(t, "/frames")
	}
	if status, _ := s.call(t, "GET", "/frames", "", upgrade); status != http.StatusServiceUnavailable {
		t.Errorf("one more got %d", status)
	}
}

func TestServeLeavesNothingBehind(t *testing.T) {
	scope := newScope(t, paced(t, pair()), Controls{})
	before := goleak.IgnoreCurrent()
	s, stop := serve(t, anyPort, scope)
	mute, err := net.Dial("tcp", s.addr()) // as a browser's spare connection is
	check(t, err)
	defer mute.Close()
	viewer := s.dial(t, "/frames")
	next(t, viewer)

	stop()
	goleak.VerifyNone(t, before)
	for err == nil {
		_, _, err = viewer.ReadMessage()
	}
	if !websocket.IsUnexpectedCloseError(err) {
		t.Errorf("the viewer got %v, want a close", err)
	}
	serve(t, s.addr(), scope) // the port is free
}
