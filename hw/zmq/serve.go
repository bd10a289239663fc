package zmq

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"time"

	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

// Accept shakes hands, as a PUB socket, with a subscriber that has connected. The connection closes when the context ends.
func Accept(ctx context.Context, tcp *net.TCPConn) error {
	if kind, err := greet(redial.Adopt(ctx, tcp), ready("PUB")); err != nil {
		return err
	} else if kind != "SUB" && kind != "XSUB" {
		return fmt.Errorf("a socket of type %q is no subscriber", kind)
	}
	return tcp.SetReadDeadline(time.Time{})
}

// AppendMessage appends data to dst as one message.
func AppendMessage(dst, data []byte) []byte {
	return append(binary.BigEndian.AppendUint64(append(dst, long), uint64(len(data))), data...)
}
