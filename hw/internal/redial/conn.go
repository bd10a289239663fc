package redial

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

const (
	// Patience is how long a server may be silent before its connection is taken for dead.
	Patience = 3 * time.Second

	readBuffer = 64 << 10 // longer reads bypass it
)

// Conn is a TCP connection on which nothing waits for ever.
type Conn struct {
	*bufio.Reader
	Patience time.Duration // for each read

	tcp     *net.TCPConn
	unwatch func() bool
}

// LinkError is a failure of the connection, which another connection may cure.
type LinkError struct{ Err error }

func (e *LinkError) Unwrap() error { return e.Err }

func (e *LinkError) Error() string {
	switch {
	case errors.Is(e.Err, io.EOF):
		return "the server closed the connection"
	case errors.Is(e.Err, os.ErrDeadlineExceeded):
		return "the server is silent"
	}
	return e.Err.Error()
}

// Dial connects to HOST:PORT. The connection closes when the context ends.
func Dial(ctx context.Context, address string) (*Conn, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("the address must be HOST:PORT, not %q", address)
	}
	dialer := net.Dialer{Timeout: Patience}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, &LinkError{err}
	}
	return Adopt(ctx, conn.(*net.TCPConn)), nil
}

// Adopt is Dial for a connection that is made already.
func Adopt(ctx context.Context, tcp *net.TCPConn) *Conn {
	c := &Conn{Patience: Patience, tcp: tcp}
	c.Reader = bufio.NewReaderSize(patientReader{c}, readBuffer)
	c.watch(ctx)
	return c
}

// watch ties the connection to a context, in place of the one before.
func (c *Conn) watch(ctx context.Context) {
	if c.unwatch != nil {
		c.unwatch()
	}
	c.unwatch = context.AfterFunc(ctx, func() { c.tcp.Close() })
}

// Send writes a message in one piece.
func (c *Conn) Send(message []byte) error {
	if err := c.tcp.SetWriteDeadline(time.Now().Add(Patience)); err != nil {
		return &LinkError{err}
	}
	_, err := c.tcp.Write(message)
	return asLinkError(err)
}

// Take returns the next few bytes, which are valid until the next read.
func (c *Conn) Take(n int) ([]byte, error) {
	data, err := c.Peek(n)
	if err == nil {
		_, err = c.Discard(n)
	}
	return data, err
}

// Linger gives the server a moment to read what was sent and hang up. Closing with its replies unread resets the
// connection, which may take the last message with it.
func (c *Conn) Linger() {
	if c.tcp.CloseWrite() == nil && c.tcp.SetReadDeadline(time.Now().Add(time.Second)) == nil {
		_, _ = io.Copy(io.Discard, c.tcp) // the hang-up and the deadline end it equally well
	}
}

// Close hangs up.
func (c *Conn) Close() error {
	c.unwatch()
	return c.tcp.Close()
}

type patientReader struct{ *Conn }

func (r patientReader) Read(p []byte) (int, error) {
	if err := r.tcp.SetReadDeadline(time.Now().Add(r.Patience)); err != nil {
		return 0, &LinkError{err}
	}
	n, err := r.tcp.Read(p)
	return n, asLinkError(err)
}

func asLinkError(err error) error {
	if err == nil {
		return nil
	}
	return &LinkError{err}
}

// IsLinkError reports whether the connection failed, rather than what was said on it.
func IsLinkError(err error) bool {
	_, ok := errors.AsType[*LinkError](err)
	return ok
}
