package hw_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

// counter is a source of 10 kS/s whose samples are their own index.
type counter struct {
	blocks [][2]int // start and length
	out    int      // blocks not yet released
}

func (c *counter) Info() hw.Info { return hw.Info{Layout: dsp.Layout{Channels: 1}, Rate: 10e3} }
func (c *counter) Close() error  { return nil }

func (c *counter) Read(context.Context) (*dsp.Block, error) {
	if len(c.blocks) == 0 {
		return nil, io.EOF
	}
	start, z := c.blocks[0][0], make([]complex64, c.blocks[0][1])
	for i := range z {
		z[i] = complex(float32(start+i), 0)
	}
	c.blocks = c.blocks[1:]
	c.out++
	return &dsp.Block{Start: int64(start), Layout: c.Info().Layout, Data: dsp.Bytes(z), Recycle: func(*dsp.Block) { c.out-- }}, nil
}

func TestPacedKeepsTimeGapsAndTheTail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		src := &counter{blocks: [][2]int{{0, 20}, {20, 100}, {1000, 10}, {1010, 60}}}
		paced, began := hw.Paced(src), time.Now()
		var got [][3]int64 // start, end and milliseconds
		for {
			b, err := paced.Read(t.Context())
			if errors.Is(err, io.EOF) {
				break
			}
			for i, v := range b.Samples() {
				if int64(real(v)) != b.Start+int64(i) {
					t.Fatalf("frame %d holds %v", b.Start+int64(i), v)
				}
			}
			got = append(got, [3]int64{b.Start, b.End(), time.Since(began).Round(time.Millisecond).Milliseconds()})
			b.Release()
			time.Sleep(time.Millisecond) // the reader's own work must not add up
		}
		want := [][3]int64{{0, 50, 5}, {50, 100, 10}, {100, 120, 12}, {1000, 1050, 17}, {1050, 1070, 19}}
		if !slices.Equal(got, want) || src.out != 0 || !paced.Info().Live {
			t.Errorf("got %v with %d blocks held, want %v", got, src.out, want)
		}
	})
}

func TestPacedStopsWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		src := &counter{blocks: [][2]int{{0, 1000}}}
		paced := hw.Paced(src)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := paced.Read(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		if paced.Close(); src.out != 0 {
			t.Error("Close keeps a block")
		}
	})
}
