// Package web is the scope: a page that shows and works a running receiver, and the server that feeds it.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// DefaultAddr is where the scope listens unless told otherwise.
const DefaultAddr = "127.0.0.1:8669"

// patience is how long a client may take to send a request or to accept a frame.
const patience = 10 * time.Second

// errWindowsAddrInUse is WSAEADDRINUSE, which package syscall does not name.
const errWindowsAddrInUse = syscall.Errno(10048)

// Server serves the scope on one address.
type Server struct {
	listener net.Listener
	token    string // empty on loopback
	scope    *Scope
	feed     feed
	clients  sync.WaitGroup
	sockets  atomic.Int32
}

// Listen claims addr, a HOST:PORT in which port 0 means any free one. Serve or Close gives it up. Beyond loopback, the
// scope is behind the user's token.
func Listen(addr string, scope *Scope) (*Server, error) {
	host, _, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("the scope's address %q is not HOST:PORT, such as %s", addr, DefaultAddr)
	}
	var token string
	if !isLoopback(host) {
		if token, err = keptToken(); err != nil {
			return nil, fmt.Errorf("keeping the scope's token: %w", err)
		}
	}
	listener, err := net.Listen("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, errWindowsAddrInUse) {
		return nil, fmt.Errorf("the scope's address %s is in use, perhaps by another unmix: "+
			"stop that program or choose another port (0 picks a free one)", addr)
	}
	if err != nil {
		return nil, fmt.Errorf("starting the scope: %w", err)
	}
	return &Server{listener: listener, token: token, scope: scope, feed: feed{encode: scope.encode, epoch: time.Now()}}, nil
}

// IsLocal reports whether only this machine can reach the scope.
func (s *Server) IsLocal() bool { return s.token == "" }

// URL returns the page's address.
func (s *Server) URL() string {
	addr := s.listener.Addr().(*net.TCPAddr)
	page := url.URL{Scheme: "http", Host: addr.String(), Path: "/"}
	if name, err := os.Hostname(); err == nil && addr.IP.IsUnspecified() {
		page.Host = net.JoinHostPort(name, strconv.Itoa(addr.Port))
	}
	return page.JoinPath(s.token + "/").String()
}

// Close gives up the address of a server that is not going to Serve.
func (s *Server) Close() error { return s.listener.Close() }

// Serve answers browsers until ctx ends, which is no error. It returns when every connection is closed.
func (s *Server) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.Handle("GET /", page())
	routes.HandleFunc("GET /frames", s.watch)
	routes.HandleFunc("GET /audio", s.listen)
	s.routeAPI(routes)

	ctx, cancel := context.WithCancel(ctx)
	server := &http.Server{
		Handler:        guard(s.token, routes),
		ReadTimeout:    patience,
		WriteTimeout:   patience,
		MaxHeaderBytes: 4 * maxRequest,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ConnState:      s.count,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	err := server.Serve(s.listener)
	cancel()
	s.clients.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return fmt.Errorf("serving the scope: %w", err)
}

// count tracks the connections that net/http owns. One that becomes a websocket is counted on by push.
func (s *Server) count(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.clients.Add(1)
	case http.StateClosed, http.StateHijacked:
		s.clients.Done()
	}
}
