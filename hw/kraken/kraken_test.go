package kraken_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/kraken"
)

const length = 8192

func bothProtocols(t *testing.T, quirks hwtest.Quirks, test func(*testing.T, *hwtest.Kraken)) {
	for name, v2 := range map[string]bool{"DAQ": false, "v2": true} {
		t.Run(name, func(t *testing.T) {
			k := &hwtest.Kraken{V2: v2, Rate: 2.4e6, Length: length}
			for seed := range byte(5) {
				k.Radios = append(k.Radios, hwtest.Radio{Samples: bytes.Repeat(hwtest.Pattern(seed), 2), Quirks: quirks})
			}
			test(t, k)
		})
	}
}

func open(t *testing.T, k *hwtest.Kraken, s hw.Settings) hw.Source {
	t.Helper()
	source, err := kraken.Open(t.Context(), k.Serve(t), s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = source.Close() })
	return source
}

func TestSamplesKeepTheirIndexThroughCalibration(t *testing.T) {
	bothProtocols(t, hwtest.Quirks{ShortAt: 2 * length}, func(t *testing.T, k *hwtest.Kraken) {
		k.CalibrateAt = 5 * length
		want := int64(2 * length)
		if !k.V2 { // which does not tell of its losses
			k.Radios[0].OverrunAt, want = 9*length, 3*length
		}
		source := open(t, k, hw.Settings{})
		if info := source.Info(); info.Layout.Channels != 5 || info.Rate != 2.4e6 || info.Frequency != 700e6 || !info.Coherent {
			t.Errorf("%+v", info)
		}
		if _, lost, err := hwtest.Follow(t, source, 12*length, k.Radios...); err != nil || lost != want {
			t.Errorf("%d frames lost, want %d: %v", lost, want, err)
		}
	})
}

func TestWithNoPortBothAreTried(t *testing.T) {
	bothProtocols(t, hwtest.Quirks{}, func(t *testing.T, k *hwtest.Kraken) {
		usual := *kraken.UsualPorts
		defer func() { *kraken.UsualPorts = usual }()
		host, serving, _ := net.SplitHostPort(k.Serve(t))
		_, mute, _ := net.SplitHostPort(hwtest.Serve(t, func(net.Conn, int) {}))
		if *kraken.UsualPorts = [...]string{serving, mute}; k.V2 {
			*kraken.UsualPorts = [...]string{mute, serving}
		}
		source, err := kraken.Open(t.Context(), host, hw.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		defer source.Close()
		if _, lost, err := hwtest.Follow(t, source, 2*length, k.Radios...); err != nil || lost != 0 {
			t.Errorf("%d frames lost: %v", lost, err)
		}
	})
}

func TestTuningOutlastsAHangUp(t *testing.T) {
	bothProtocols(t, hwtest.Quirks{UnplugAt: 200 * length}, func(t *testing.T, k *hwtest.Kraken) {
		said := hwtest.Warnings(t)
		source := open(t, k, hw.Settings{Frequency: 433.92e6, Gains: []float64{30}})
		k.Told.Await(t, "frequency 433920000.0", "gain 29.7")
		if hz := source.Info().Frequency; hz != 433.92e6 {
			t.Errorf("it opened at %.0f Hz", hz)
		}
		if err := source.(hw.Tuner).Tune(868e6); err != nil {
			t.Fatal(err)
		}
		k.Told.Await(t, "frequency 868000000.0")
		_, lost, err := hwtest.Follow(t, source, 260*length)
		if _ = source.Close(); err != nil || lost < 3*length || !strings.Contains(said.String(), "receiving again") {
			t.Errorf("%d frames lost, %v, after saying %q", lost, err, said)
		}
		k.Told.Await(t) // the server had kept its tuning
	})
}

func TestBadSettingsAreNotSent(t *testing.T) {
	bothProtocols(t, hwtest.Quirks{}, func(t *testing.T, k *hwtest.Kraken) {
		address := k.Serve(t)
		for words, s := range map[string]hw.Settings{
			"tunes from 24M":     {Frequency: 7e6},
			"give one gain or 5": {Gains: []float64{1, 2}},
			"from 0 to 49.6":     {Gains: []float64{70}},
		} {
			if _, err := kraken.Open(t.Context(), address, s); err == nil || !strings.Contains(err.Error(), words) {
				t.Errorf("%+v gives %v", s, err)
			}
		}
		k.Told.Await(t)
	})
}

func TestBadHeadersAreRefused(t *testing.T) {
	daq := func(h hwtest.DAQHeader) string {
		h.Sync, h.DelaySync, h.IQSync = 0x2bf7b95a, 1, 1
		data, _ := binary.Append(nil, binary.LittleEndian, &h)
		return string(data)
	}
	for words, header := range map[string]string{
		"5 channels of 4294967295":  daq(hwtest.DAQHeader{Channels: 5, Length: 1<<32 - 1, Depth: 32, Rate: 1e6}),
		"33 channels":               daq(hwtest.DAQHeader{Channels: 33, Length: 1, Depth: 32, Rate: 1e6}),
		"samples of 12 bits":        daq(hwtest.DAQHeader{Channels: 5, Length: 1, Depth: 12, Rate: 1e6}),
		"impossible rate":           daq(hwtest.DAQHeader{Channels: 5, Length: 1, Depth: 32}),
		"16 channels of 4294967295": "MCHQ\x00\x00\x00\x10\xff\xff\xff\xff" + strings.Repeat("\x00", 20),
		"not a KrakenSDR frame":     "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n",
	} {
		address := hwtest.Serve(t, func(conn net.Conn, _ int) {
			_, _ = io.WriteString(conn, header)
			_, _ = io.Copy(io.Discard, conn)
		})
		if _, err := kraken.Open(t.Context(), address, hw.Settings{}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func FuzzProtocols(f *testing.F) {
	daq := func(index, noise uint32) string {
		data, _ := binary.Append(nil, binary.LittleEndian, &hwtest.DAQHeader{
			Sync: 0x2bf7b95a, Channels: 2, Length: 3, Depth: 32, Rate: 1e6, DelaySync: 1, IQSync: 1, Index: index, NoiseSource: noise,
		})
		return string(data) + strings.Repeat("\x00", 2*3*8)
	}
	v2 := func(noise uint32) string {
		data, _ := binary.Append([]byte("MCHQ"), binary.BigEndian, [7]uint32{2, 3, 4, noise})
		return string(data) + strings.Repeat("\x00", 2*8+2*3*2)
	}
	hwtest.FuzzServer(f, func(ctx context.Context, address string) (hw.Source, error) {
		return kraken.Open(ctx, address, hw.Settings{})
	}, daq(0, 0)+daq(1, 1)+daq(7, 0), v2(1)+v2(0)+v2(1)+v2(0))
}
