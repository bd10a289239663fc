package zmq

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

// The flags of a ZMTP frame.
const (
	more = 1 << iota
	long
	isCommand
)

// greeting offers ZMTP 3.0 without security.
var greeting = [64]byte{0: 0xff, 9: 0x7f, 10: 3, 12: 'N', 'U', 'L', 'L'}

var errShort = errors.New("a message ends within its header: check the sink's pass_tags")

// frame is the unread part of a ZMTP frame.
type frame struct {
	conn  *redial.Conn
	flags byte
	left  int   // bytes
	err   error // the first; after it, every read gives zeros
}

func nextFrame(conn *redial.Conn) (frame, error) {
	const longestHeader = 9
	f := frame{conn: conn, left: longestHeader}
	f.flags = byte(f.number(1))
	width := 1
	if f.flags&long != 0 {
		width = 8
	}
	size := f.number(width)
	if size > redial.MaxPayload {
		return f, fmt.Errorf("a message announces %d bytes, and the limit is %d MiB: send shorter ones", size, redial.MaxPayload>>20)
	}
	f.left = int(size)
	return f, f.err
}

// nextMessage returns the last frame of the next message. Any before it are keys.
func nextMessage(conn *redial.Conn) (frame, error) {
	for {
		f, err := nextFrame(conn)
		if err != nil || f.flags&(more|isCommand) == 0 {
			return f, err
		}
		if f.skip(uint64(f.left)); f.err != nil {
			return f, f.err
		}
	}
}

// claim reports whether the frame has n more bytes, and counts them as read.
func (f *frame) claim(n uint64) bool {
	if f.err == nil && n > uint64(f.left) {
		f.err = errShort
	}
	if f.err == nil {
		f.left -= int(n)
	}
	return f.err == nil
}

func (f *frame) skip(n uint64) {
	if f.claim(n) {
		_, f.err = f.conn.Discard(int(n))
	}
}

// take returns the next few bytes, which are valid until the next read, or fewer after an error.
func (f *frame) take(n uint64) (data []byte) {
	if f.claim(n) {
		data, f.err = f.conn.Take(int(n))
	}
	return data
}

// number reads a big-endian integer of so many bytes.
func (f *frame) number(width int) uint64 {
	var word [8]byte
	if data := f.take(uint64(width)); f.err == nil {
		copy(word[8-width:], data)
	}
	return binary.BigEndian.Uint64(word[:])
}

// greet exchanges greetings, sends any command, and returns the type of the peer's socket. libzmq says that without waiting
// to hear ours.
func greet(conn *redial.Conn, command []byte) (kind string, err error) {
	if err := conn.Send(slices.Concat(greeting[:], command)); err != nil {
		return "", err
	}
	theirs, err := conn.Take(len(greeting))
	switch {
	case err != nil:
		return "", err
	case theirs[0] != greeting[0] || theirs[10] < greeting[10]:
		return "", errors.New("this is not a socket of ZeroMQ 4 or later: check the port")
	case string(theirs[12:32]) != string(greeting[12:32]):
		return "", errors.New("the socket asks for a password or a key: use one without")
	}
	return socketType(conn)
}

// handshake answers a PUB socket as a SUB that takes everything, and a PUSH socket as a PULL.
func handshake(conn *redial.Conn) error {
	kind, err := greet(conn, nil)
	switch {
	case err != nil:
		return err
	case kind == "PUB" || kind == "XPUB":
		const subscribeToAll = "\x00\x01\x01"
		return conn.Send(append(ready("SUB"), subscribeToAll...))
	case kind == "PUSH":
		return conn.Send(ready("PULL"))
	}
	return fmt.Errorf("the socket's type is %q: use a ZMQ PUB Sink or a ZMQ PUSH Sink", kind)
}

func ready(kind string) []byte {
	body := binary.BigEndian.AppendUint32([]byte("\x05READY\x0bSocket-Type"), uint32(len(kind)))
	body = append(body, kind...)
	return append([]byte{isCommand, byte(len(body))}, body...)
}

// socketType reads the peer's READY command.
func socketType(conn *redial.Conn) (kind string, err error) {
	f, err := nextFrame(conn)
	if err != nil {
		return "", err
	}
	isReady := string(f.take(f.number(1))) == "READY"
	for isReady && f.left > 0 && f.err == nil {
		isType := strings.EqualFold(string(f.take(f.number(1))), "Socket-Type")
		if size := f.number(4); isType && size <= uint64(len("DEALER")) {
			kind = string(f.take(size))
		} else {
			f.skip(size)
		}
	}
	if !redial.IsLinkError(f.err) && (!isReady || f.err != nil) {
		return "", errors.New("the socket refused the ZeroMQ handshake: check the port")
	}
	return kind, f.err
}
