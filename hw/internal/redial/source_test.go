package redial_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/internal/redial"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const rate, burst = 1e6, 20_000

// planar is a protocol of one byte, the channel count, and then bursts of cu8.
type planar struct{}

func (planar) Greet(_ context.Context, c *redial.Conn) (hw.Info, error) {
	channels, err := c.ReadByte()
	c.Patience = time.Second
	return hw.Info{Layout: dsp.Layout{Format: dsp.CU8, Channels: int(channels)}, Rate: rate}, err
}

func (planar) Receive(c *redial.Conn, out *redial.Output) (err error) {
	for err == nil {
		err = out.Planar(c, burst)
	}
	return err
}

// open connects to a server that sends so many bursts and falls silent. Each client gets the next channel count.
func open(t *testing.T, bursts int, channels ...byte) *redial.Source {
	t.Helper()
	address := hwtest.Serve(t, func(conn net.Conn, earlier int) {
		n := channels[min(earlier, len(channels)-1)]
		_, _ = conn.Write(append([]byte{n}, make([]byte, 2*int(n)*burst*bursts)...))
		_, _ = io.Copy(io.Discard, conn)
	})
	source, err := redial.Open(t.Context(), redial.Server{Address: address, Protocol: planar{}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = source.Close() })
	return source
}

func TestStallIsAGapAsLongAsTheOutage(t *testing.T) {
	hwtest.Warnings(t)
	if _, lost, err := hwtest.Follow(t, open(t, 1, 2), 2*burst); err != nil || lost < rate {
		t.Errorf("%d frames lost: %v", lost, err)
	}
}

func TestChangedServerEndsTheStream(t *testing.T) {
	hwtest.Warnings(t)
	if _, _, err := hwtest.Follow(t, open(t, 1, 5, 4), 2*burst); err == nil || !strings.Contains(err.Error(), "changed from 5 channels") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := open(t, 0, 2).Read(ctx); !errors.Is(err, ctx.Err()) || err == nil {
		t.Errorf("Read gives %v", err)
	}

	silent := hwtest.Serve(t, func(conn net.Conn, _ int) { _, _ = io.Copy(io.Discard, conn) })
	ctx, cancel = context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := redial.Open(ctx, redial.Server{Address: silent, Protocol: planar{}}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Open gives %v", err)
	}
}

func TestBurstsAreCutWithoutAllocating(t *testing.T) {
	const frames = 1000
	source := open(t, 12, 5)
	source.LimitBlocks(frames)
	readBurst := func() {
		for range burst / frames {
			b, err := source.Read(t.Context())
			if err != nil || b.Len() != frames {
				t.Fatalf("no block of %d frames: %v", frames, err)
			}
			b.Release()
		}
	}
	if n := testing.AllocsPerRun(10, readBurst); n > 0 {
		t.Errorf("%v allocations a burst", n)
	}
}
