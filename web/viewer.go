package web

import (
	"context"
	"iter"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// backlog is the bytes that the kernel may queue for a viewer: a few frames, so that a slow one skips rather than lags.
	backlog = 3 * frameBudget

	maxSockets = 64
)

func (s *Server) watch(w http.ResponseWriter, r *http.Request) { s.push(w, r, s.feed.frames) }

// push sends messages over a websocket until the viewer leaves, stops reading, or the server ends.
func (s *Server) push(w http.ResponseWriter, r *http.Request, messages func(context.Context) iter.Seq[[]byte]) {
	s.clients.Add(1)
	defer s.clients.Done()
	defer s.sockets.Add(-1)
	if s.sockets.Add(1) > maxSockets {
		http.Error(w, "too many are watching already", http.StatusServiceUnavailable)
		return
	}

	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has replied
	}
	if tcp, ok := conn.NetConn().(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(backlog) // the default is bounded too, only larger
	}

	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	s.clients.Go(func() {
		<-ctx.Done()
		_ = conn.Close() // also frees a blocked read or write
	})
	s.clients.Go(func() {
		// Viewers have nothing to say, so any message ends the visit as a close does. Pings are answered meanwhile.
		_, _, _ = conn.NextReader()
		hangUp()
	})

	for frame := range messages(ctx) {
		_ = conn.SetWriteDeadline(time.Now().Add(patience)) // any failure shows in the write
		if conn.WriteMessage(websocket.BinaryMessage, frame) != nil {
			return
		}
	}
}
