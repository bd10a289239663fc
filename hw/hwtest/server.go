package hwtest

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"time"
)

// Serve listens on loopback for the length of the test, on as many consecutive ports as there are handlers, and returns
// the first address. A handler is told how many clients came before its own. Its connection closes when it returns.
func Serve(tb testing.TB, handlers ...func(conn net.Conn, earlier int)) string {
	tb.Helper()
	var listeners []net.Listener
	for port := 0; len(listeners) < len(handlers); {
		l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			listeners, port = append(listeners, l), l.Addr().(*net.TCPAddr).Port+1
			continue
		} else if port == 0 {
			tb.Fatal(err)
		}
		for _, l := range listeners { // the next port is taken
			_ = l.Close()
		}
		listeners, port = nil, 0
	}

	var group sync.WaitGroup
	for k, l := range listeners {
		closeAtEnd(tb, l)
		group.Go(func() {
			for earlier := 0; ; earlier++ {
				conn, err := l.Accept()
				if err != nil {
					return
				}
				closeAtEnd(tb, conn)
				group.Go(func() {
					defer conn.Close()
					handlers[k](conn, earlier)
				})
			}
		})
	}
	tb.Cleanup(group.Wait)
	return listeners[0].Addr().String()
}

func closeAtEnd(tb testing.TB, c io.Closer) {
	go func() {
		<-tb.Context().Done()
		_ = c.Close()
	}()
}

// Commands is what a server has been told.
type Commands struct {
	mu   sync.Mutex
	list []string
}

func (c *Commands) add(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = append(c.list, fmt.Sprintf(format, args...))
}

// Await fails the test unless the server is told just these within a few seconds, and then forgets them.
func (c *Commands) Await(tb testing.TB, want ...string) {
	tb.Helper()
	for patience := time.Now().Add(5 * time.Second); ; time.Sleep(time.Millisecond) {
		c.mu.Lock()
		got, done := c.list, len(c.list) >= len(want) || time.Now().After(patience)
		if done {
			c.list = nil
		}
		c.mu.Unlock()
		if done {
			if !slices.Equal(got, want) {
				tb.Errorf("the server was told %q, want %q", got, want)
			}
			return
		}
	}
}

// wire sends a radio's frames at their rate, with its quirks. Over the network, unplugging is hanging up on the first client.
type wire struct {
	conn   net.Conn
	quirks Quirks
	rate   float64
	began  time.Time
}

func newWire(conn net.Conn, quirks Quirks, rate float64, earlier int) wire {
	if earlier > 0 {
		quirks = Quirks{}
	}
	return wire{conn, quirks, rate, time.Now()}
}

// send sends the bytes that hold n frames from the given one on, and reports whether the connection goes on.
func (w wire) send(data []byte, frame, n int) bool {
	within := func(at int) bool { return at > 0 && frame <= at && at < frame+n }
	time.Sleep(time.Until(w.began.Add(time.Duration(float64(frame+n) / w.rate * float64(time.Second)))))
	if within(w.quirks.StallAt) {
		time.Sleep(300 * time.Millisecond)
	}
	if within(w.quirks.ShortAt) || within(w.quirks.UnplugAt) {
		const odd = 13 // within a header, or a sample
		if _, err := w.conn.Write(data[:odd]); err != nil || within(w.quirks.UnplugAt) {
			return false
		}
		data = data[odd:]
		time.Sleep(10 * time.Millisecond)
	}
	_, err := w.conn.Write(data)
	return err == nil
}

// overruns reports whether the n frames from the given one on are lost.
func (w wire) overruns(frame, n int) bool {
	return w.quirks.OverrunAt > 0 && frame <= w.quirks.OverrunAt && w.quirks.OverrunAt < frame+n
}

// appendFrames appends n of the radio's frames, of the given size, from a frame on.
func (r Radio) appendFrames(data []byte, size, frame, n int) []byte {
	for from, left := (frame+r.Offset)*size%len(r.Samples), n*size; left > 0; from = 0 {
		part := r.Samples[from:min(from+left, len(r.Samples))]
		data, left = append(data, part...), left-len(part)
	}
	return data
}

// ServeRTLTCP serves a radio of cu8 samples as rtl_tcp does, after a mebibyte that was taken with the old settings.
func ServeRTLTCP(tb testing.TB, rate float64, r Radio) (address string, told *Commands) {
	const transfer, r820t, gains = 4096, 5, 29
	told = new(Commands)
	return Serve(tb, func(conn net.Conn, earlier int) {
		go func() {
			var command [5]byte
			for _, err := io.ReadFull(conn, command[:]); err == nil; _, err = io.ReadFull(conn, command[:]) {
				told.add("%02x %d", command[0], int32(binary.BigEndian.Uint32(command[1:])))
			}
		}()
		data := append([]byte{'R', 'T', 'L', '0', 0, 0, 0, r820t, 0, 0, 0, gains}, make([]byte, 1<<20)...)
		if _, err := conn.Write(data); err != nil {
			return
		}
		w := newWire(conn, r.Quirks, rate, earlier)
		for frame := 0; w.overruns(frame, transfer) || w.send(r.appendFrames(data[:0], 2, frame, transfer), frame, transfer); {
			frame += transfer
		}
	}), told
}
