// Package web is the scope: a page that shows a running pipeline, and the server that feeds it.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"github.com/unmix-sdr/unmix/stream"
)

// DefaultAddr is where the scope listens unless told otherwise.
const DefaultAddr = "127.0.0.1:8669"

// patience is how long a client may take to send a request or to accept a frame.
const patience = 10 * time.Second

// errWindowsAddrInUse is WSAEADDRINUSE, which package syscall does not name.
const errWindowsAddrInUse = syscall.Errno(10048)

// Snapshotter is what the scope watches, such as a [stream.Runner].
type Snapshotter interface {
	Snapshot() *stream.State
}

// Server serves the scope on one address.
type Server struct {
	listener net.Listener
	feed     feed
	clients  sync.WaitGroup
}

// Listen claims addr, a loopback HOST:PORT in which port 0 means any free one. Serve or Close gives it up.
func Listen(addr string, scope Snapshotter) (*Server, error) {
	host, _, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("the scope's address %q is not HOST:PORT, such as %s", addr, DefaultAddr)
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("the scope has no access control, so it will not listen on %q: "+
			"use a loopback address such as %s, and an SSH tunnel to watch from elsewhere", addr, DefaultAddr)
	}
	listener, err := net.Listen("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, errWindowsAddrInUse) {
		return nil, fmt.Errorf("the scope's address %s is in use, perhaps by another unmix: "+
			"stop that program or choose another port (0 picks a free one)", addr)
	}
	if err != nil {
		return nil, fmt.Errorf("starting the scope: %w", err)
	}
	return &Server{listener: listener, feed: feed{scope: scope, epoch: time.Now()}}, nil
}

// URL returns the page's address.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Close gives up the address of a server that is not going to Serve.
func (s *Server) Close() error { return s.listener.Close() }

// Serve answers browsers until ctx ends, which is no error. It returns when every connection is closed.
func (s *Server) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.Handle("GET /", page())
	routes.HandleFunc("GET /frames", s.watch)

	ctx, cancel := context.WithCancel(ctx)
	server := &http.Server{
		Handler:           guard(routes),
		ReadHeaderTimeout: patience,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnState:         s.count,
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

// count tracks the connections that net/http owns. One that becomes a websocket is counted on by watch.
func (s *Server) count(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.clients.Add(1)
	case http.StateClosed, http.StateHijacked:
		s.clients.Done()
	}
}
