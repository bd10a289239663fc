package port

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
)

// listen claims a port for each lane, from that of an address: PORT, which is on loopback, or HOST:PORT. Port 0 picks
// free ones.
func listen(address string, lanes int) (listeners []*net.TCPListener, err error) {
	const loopback, tries = "127.0.0.1", 20
	host, number, err := net.SplitHostPort(address)
	if !strings.Contains(address, ":") {
		host, number, err = "", address, nil
	}
	first, numberErr := strconv.ParseUint(number, 10, 16)
	if cmp.Or(err, numberErr) != nil || int(first)+lanes-1 > math.MaxUint16 {
		return nil, fmt.Errorf("%q is not PORT or HOST:PORT, such as 1234, with room for %d ports from there", address, lanes)
	}
	for range tries {
		if listeners, err = listenFrom(cmp.Or(host, loopback), int(first), lanes); err == nil || first != 0 {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %d lanes need as many free ports in a row, so choose another first one", err, lanes)
	}
	return listeners, nil
}

func listenFrom(host string, port, lanes int) (listeners []*net.TCPListener, err error) {
	for range lanes {
		l, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err != nil {
			closeAll(listeners)
			return nil, err
		}
		listeners, port = append(listeners, l.(*net.TCPListener)), l.Addr().(*net.TCPAddr).Port+1
	}
	return listeners, nil
}

func closeAll(listeners []*net.TCPListener) {
	for _, l := range listeners {
		l.Close()
	}
}
