package hwtest

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"net"
	"sync"
	"testing"
)

// Kraken is a stand-in for either of the KrakenSDR's servers. It starts at 700 MHz and 0 dB.
type Kraken struct {
	V2          bool    // Heimdall v2, whose samples are cu8, rather than Heimdall DAQ, whose are cf32
	Radios      []Radio // the first one's quirks hold for all
	Rate        float64
	Length      int // samples of each channel in a frame
	CalibrateAt int // unless 0, two frames from this sample on carry the noise source

	Told Commands

	mu        sync.Mutex
	frequency float64
	gain      float64 // dB
	unsettled int     // frames of calibration still to come
}

// Serve serves the data port and the control port, and returns the former's address.
func (k *Kraken) Serve(tb testing.TB) string {
	k.frequency = 700e6
	if k.V2 {
		return Serve(tb, k.serveData, k.controlV2)
	}
	return Serve(tb, k.serveData, k.controlDAQ)
}

func (k *Kraken) serveData(conn net.Conn, earlier int) {
	w, request, size := newWire(conn, k.Radios[0].Quirks, k.Rate, earlier), "streaming", 8
	if k.V2 {
		size = 2
	}
	var data []byte
	for index := 0; ; index++ {
		frame := index * k.Length
		if w.overruns(frame, k.Length) {
			continue
		}
		if !k.V2 { // it compares a request with a single read
			var got [64]byte
			if n, _ := conn.Read(got[:]); string(got[:n]) != request {
				return
			}
			request = "IQDownload"
		}
		var calibrating bool
		data, calibrating = k.appendHeader(data[:0], index)
		for _, r := range k.Radios {
			if data = r.appendFrames(data, size, frame, k.Length); calibrating {
				clear(data[len(data)-size*k.Length:])
			}
		}
		if !w.send(data, frame, k.Length) {
			return
		}
	}
}

func (k *Kraken) appendHeader(data []byte, index int) (_ []byte, calibrating bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.CalibrateAt > 0 && index == k.CalibrateAt/k.Length {
		k.unsettled = 2
	}
	var noise uint32
	if calibrating = k.unsettled > 0; calibrating {
		k.unsettled, noise = k.unsettled-1, 1
	}
	channels, length := uint32(len(k.Radios)), uint32(k.Length)

	if k.V2 {
		data, _ = binary.Append(append(data, "MCHQ"...), binary.BigEndian, [7]uint32{channels, length, 4 - 3*noise, noise})
		for range channels {
			data, _ = binary.Append(data, binary.LittleEndian, [2]float32{float32(k.frequency), float32(k.gain)})
		}
		return data, calibrating
	}
	h := DAQHeader{
		Sync: 0x2bf7b95a, Type: 3 * noise, Channels: channels, Frequency: uint64(k.frequency), ADCRate: uint64(k.Rate), Rate: uint64(k.Rate),
		Length: length, Index: uint32(index), DataType: 3, Depth: 32, DelaySync: 1, IQSync: 1, SyncState: 6, NoiseSource: noise, Version: 7,
	}
	for i := range channels {
		h.Gains[i] = uint32(math.Round(10 * k.gain))
	}
	data, _ = binary.Append(data, binary.LittleEndian, &h)
	return data, calibrating
}

// DAQHeader has the fields of Heimdall DAQ's iq_header.h, with C's padding.
type DAQHeader struct {
	Sync, Type                                uint32
	Hardware                                  [16]byte
	Unit, Channels, IOOType, _                uint32
	Frequency, ADCRate, Rate                  uint64
	Length, _                                 uint32
	Time                                      uint64
	Block, Index                              uint32
	Integration                               uint64
	DataType, Depth, Overdrive                uint32
	Gains                                     [32]uint32
	DelaySync, IQSync, SyncState, NoiseSource uint32
	_                                         [192]uint32
	Version                                   uint32
}

// set changes a setting, which takes three frames of calibration.
func (k *Kraken) set(name string, setting *float64, value float64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	*setting, k.unsettled = value, 3
	k.Told.add("%s %.1f", name, value)
}

func (k *Kraken) controlDAQ(conn net.Conn, _ int) {
	var message [128]byte
	for {
		if _, err := io.ReadFull(conn, message[:]); err != nil {
			return
		}
		switch string(message[:4]) {
		case "FREQ":
			k.set("frequency", &k.frequency, float64(binary.LittleEndian.Uint64(message[4:])))
		case "GAIN":
			k.set("gain", &k.gain, float64(binary.LittleEndian.Uint32(message[4*len(k.Radios):]))/10)
		case "EXIT":
			return
		}
		reply := [len(message)]byte{'F', 'N', 'S', 'D'}
		_, _ = conn.Write(reply[:]) // if it fails, so does the next read
	}
}

func (k *Kraken) controlV2(conn net.Conn, _ int) {
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		var command map[string]map[string]float64
		if json.Unmarshal(lines.Bytes(), &command) != nil {
			return
		}
		if hz, ok := command["set_frequency"]["frequency"]; ok {
			k.set("frequency", &k.frequency, hz)
		}
		if dB, ok := command["set_gain"]["gain"]; ok {
			k.set("gain", &k.gain, dB)
		}
	}
}
