package port

import (
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"math"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/unmix-sdr/unmix/hw"
)

// greeting announces an R820T tuner, with its 29 gains.
const greeting = "RTL0\x00\x00\x00\x05\x00\x00\x00\x1d"

// The commands that are heeded. Gains are not: the radio's are shared by all, and the lane's level is automatic.
const (
	setFrequency = 0x01
	setRate      = 0x02
)

const (
	leastRate, mostRate = 48e3, 20e6

	// A client hears noise while the source stalls, since rtl_433 gives up after 1.5 s without a full buffer.
	stall  = 700 * time.Millisecond
	filler = 50 * time.Millisecond
)

// request matches the start of HTTP, by which any web page could have a browser send commands to a loopback port.
var request = regexp.MustCompile(`^(GET /|POST |HEAD |OPTIO|\x16\x03)`)

// RTLTCP serves each lane as rtl_tcp serves a dongle, at the rate and frequency that each client asks for. When the only
// client tunes outside the lanes' band, follow is called, unless it is nil.
func RTLTCP(address string, lanes int, info hw.Info, follow func(hz float64) error) (*Ports, error) {
	return open(address, lanes, info, func(c *client) error { return (&dongle{client: c, follow: follow}).serve() })
}

// dongle is what one client takes a lane for.
type dongle struct {
	*client
	follow          func(hz float64) error
	rate, frequency atomic.Uint32 // as asked for; 0 for the lane's own
	warn            sync.Once
}

func (d *dongle) serve() error {
	if err := d.send([]byte(greeting)); err != nil {
		return err
	}
	d.listen(d.obey)
	var front frontEnd
	for timer := time.NewTimer(stall); ; {
		part, err := d.next(timer.C)
		if err != nil {
			return err
		}
		var data []byte
		if part.Block == nil {
			lanes, _ := d.ports.state()
			timer.Reset(filler)
			data = front.hiss(d.wanted(lanes).width * filler.Seconds())
		} else {
			timer.Reset(stall)
			data = front.receive(part, d.wanted(part.band))
			part.Release()
		}
		if err := d.send(data); err != nil {
			return err
		}
	}
}

// wanted returns the band that the client has asked for. Of lanes at an unknown frequency, it gets the middle.
func (d *dongle) wanted(lanes band) band {
	if rate := d.rate.Load(); rate > 0 {
		lanes.width = float64(rate)
	}
	if hz := d.frequency.Load(); hz > 0 && lanes.centre != 0 {
		lanes.centre = float64(hz)
	}
	return lanes
}

// obey reads commands until there are no more.
func (d *dongle) obey() error {
	for command := make([]byte, 5); ; {
		if _, err := io.ReadFull(d.conn, command); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || request.Match(command) {
			return io.ErrUnexpectedEOF
		}
		switch value := binary.BigEndian.Uint32(command[1:]); {
		case command[0] == setRate && value >= leastRate && value <= mostRate:
			d.rate.Store(value)
		case command[0] == setFrequency && value > 0:
			d.frequency.Store(value)
			d.tune(float64(value))
		}
	}
}

// tune has the radio follow a client that is alone.
func (d *dongle) tune(hz float64) {
	lanes, clients := d.ports.state()
	if lanes.centre == 0 || math.Abs(hz-lanes.centre) <= lanes.width/2 {
		return
	}
	err := errors.New("others are using the radio")
	if clients == 1 && d.follow != nil {
		err = d.follow(hz)
	}
	if err != nil {
		d.warn.Do(func() {
			slog.Warn("an rtl_tcp client has tuned outside the band, and hears only noise", "Hz", int64(hz), "why", err)
		})
	}
}
