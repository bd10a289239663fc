package rtltcp_test

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/rtltcp"
)

func TestSettingsOutlastAHangUp(t *testing.T) {
	const rate, hangUp = 1.024e6, 200_000
	said := hwtest.Warnings(t)
	radio := hwtest.Radio{Samples: hwtest.Pattern(1), Quirks: hwtest.Quirks{ShortAt: 10_000, UnplugAt: hangUp}}
	address, told := hwtest.ServeRTLTCP(t, rate, radio)
	source, err := rtltcp.Open(t.Context(), address, hw.Settings{Rate: rate, Frequency: 433.92e6, Gains: []float64{20.7}, PPM: -3, BiasTee: true})
	if err != nil {
		t.Fatal(err)
	}
	told.Await(t, "02 1024000", "05 -3", "01 433920000", "0e 1", "08 0", "03 1", "04 207")
	if err := source.(hw.Tuner).Tune(868e6); err != nil {
		t.Fatal(err)
	}
	told.Await(t, "01 868000000")
	if _, lost, err := hwtest.Follow(t, source, hangUp/2, radio); err != nil || lost != 0 {
		t.Errorf("%d frames lost: %v", lost, err)
	}

	for next, gap := int64(0), false; !gap; {
		b, err := source.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		next, gap = b.End(), next > 0 && b.Start > next
		b.Release()
	}
	told.Await(t, "02 1024000", "05 -3", "01 868000000", "0e 1", "08 0", "03 1", "04 207")
	if _ = source.Close(); !strings.Contains(said.String(), "reconnecting") {
		t.Errorf("it said %q", said)
	}
}

func TestSilentServerIsDialledAgain(t *testing.T) {
	hwtest.Warnings(t)
	address := hwtest.Serve(t, func(conn net.Conn, earlier int) {
		_, _ = conn.Write(append([]byte("RTL0"), make([]byte, 8+earlier<<21)...))
		_, _ = io.Copy(io.Discard, conn)
	})
	source, err := rtltcp.Open(t.Context(), address, hw.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	if _, lost, err := hwtest.Follow(t, source, 100_000); err != nil || lost != 0 {
		t.Errorf("%d frames lost: %v", lost, err)
	}
}

func TestRefusals(t *testing.T) {
	other := hwtest.Serve(t, func(conn net.Conn, _ int) { _, _ = io.WriteString(conn, "SSH-2.0-OpenSSH\r\n") })
	busy := hwtest.Serve(t, func(net.Conn, int) {})
	for words, c := range map[string]struct {
		address string
		hw.Settings
	}{
		"not an rtl_tcp server":  {address: other},
		"close any other client": {address: busy},
		"give 226k to 300k":      {other, hw.Settings{Rate: 500e3}},
		"give one gain":          {other, hw.Settings{Gains: []float64{1, 2}}},
	} {
		if _, err := rtltcp.Open(t.Context(), c.address, c.Settings); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func FuzzGreeting(f *testing.F) {
	hwtest.FuzzServer(f, func(ctx context.Context, address string) (hw.Source, error) {
		return rtltcp.Open(ctx, address, hw.Settings{Frequency: 433e6, Gains: []float64{20}})
	}, "RTL0\x00\x00\x00\x05\x00\x00\x00\x1diqiqi")
}
