package hwtest

import (
	"encoding/binary"
	"io"
	"net"
	"testing"
)

// PushHandshake is what a ZeroMQ PUSH socket sends before its first message.
var PushHandshake = string((&[64]byte{0: 0xff, 9: 0x7f, 10: 3, 11: 1, 12: 'N', 'U', 'L', 'L'})[:]) +
	"\x04\x1a\x05READY\x0bSocket-Type\x00\x00\x00\x04PUSH"

// ServeZMQ serves radios of cf32 samples as one vector, as GNU Radio's PUSH sink does with pass_tags on. The first
// radio's quirks hold for all.
func ServeZMQ(tb testing.TB, rate float64, radios []Radio) (address string) {
	const items, size, long = 2048, 8, 2
	return Serve(tb, func(conn net.Conn, earlier int) {
		if _, err := io.WriteString(conn, PushHandshake); err != nil {
			return
		}
		w := newWire(conn, radios[0].Quirks, rate, earlier)
		for frame := 0; ; frame += items {
			body, _ := binary.Append([]byte{0xf0, 0x5f, 1}, binary.LittleEndian, [2]uint64{uint64(frame), 0})
			for i := range items {
				for _, r := range radios {
					body = r.appendFrames(body, size, frame+i, 1)
				}
			}
			message := append(binary.BigEndian.AppendUint64([]byte{long}, uint64(len(body))), body...)
			if !w.overruns(frame, items) && !w.send(message, frame, items) {
				return
			}
		}
	})
}
