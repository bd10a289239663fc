package hwtest

import (
	"context"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/hw"
)

// FuzzServer has a server say arbitrary bytes to the source that open makes. The source must refuse them in one line, or
// give blocks that are in order and of the layout that it has announced.
func FuzzServer(f *testing.F, open func(ctx context.Context, address string) (hw.Source, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelError))
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		f.Fatal(err)
	}
	defer listener.Close()
	f.Fuzz(func(t *testing.T, said string) {
		ctx, end := context.WithTimeout(t.Context(), 200*time.Millisecond) // a frame may claim to last for years
		defer end()
		go func() {
			defer end()
			if conn, err := listener.AcceptTCP(); err == nil {
				defer conn.Close()
				_, _ = io.WriteString(conn, said) // the client may hang up when it likes
				_ = conn.CloseWrite()
				_, _ = io.Copy(io.Discard, conn)
			}
		}()
		source, err := open(ctx, listener.Addr().String())
		if err == nil {
			defer source.Close()
			err = readInOrder(ctx, t, source)
		}
		if strings.Contains(err.Error(), "\n") {
			t.Errorf("the error takes several lines: %q", err)
		}
	})
}

func readInOrder(ctx context.Context, t *testing.T, source hw.Source) error {
	for next := int64(0); ; {
		b, err := source.Read(ctx)
		if err != nil {
			return err
		}
		if b.Start < next || b.Len() == 0 || b.Layout != source.Info().Layout {
			t.Fatalf("%d frames of %v at %d follow frame %d", b.Len(), b.Layout, b.Start, next)
		}
		next = b.End()
		b.Release()
	}
}
