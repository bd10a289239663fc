package web

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
)

// backlog is the bytes that the kernel may queue for a viewer: a few frames, so that a slow one skips rather than lags.
const backlog = 4 * sampleBudget

// watch sends frames over a websocket until the viewer leaves, stops reading, or the server ends.
func (s *Server) watch(w http.ResponseWriter, r *http.Request) {
	s.clients.Add(1)
	defer s.clients.Done()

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

	for frame := range s.feed.frames(ctx) {
		_ = conn.SetWriteDeadline(time.Now().Add(patience)) // any failure shows in the write
		if conn.WriteMessage(websocket.BinaryMessage, frame) != nil {
			return
		}
	}
}
