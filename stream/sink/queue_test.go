package sink

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// stalled is a Folder on a disk that stands still until it is let go.
type stalled struct {
	*Folder
	letGo chan struct{}
}

func (s stalled) Write(b *dsp.Block, spans []ica.Span) error {
	<-s.letGo
	return s.Folder.Write(b, spans)
}

func (s stalled) WritePart(p *stream.Part) error {
	<-s.letGo
	return s.Folder.WritePart(p)
}

func TestStalledDiskLeavesAGap(t *testing.T) {
	for _, scan := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			dir, channel := t.TempDir(), &stream.Channel{Rate: 1e6, Decimation: 1}
			folder, err := NewFolder(dir, FolderOptions{Lanes: 1, Rate: 1e6, Scan: scan})
			must(t, err)
			slow := stalled{folder, make(chan struct{})}
			q := NewQueue(slow, QueueOptions{Bytes: 3 * 8000})
			out := q.Sink().(stream.PartSink)
			for start := int64(0); start < 10_000; start += 1000 {
				if start == 8000 {
					close(slow.letGo)
					synctest.Wait()
				}
				b := ramp(1, start, 1000)
				if scan {
					must(t, out.WritePart(&stream.Part{Channel: channel, Start: start, End: b.End(), Lanes: b, Numbers: []int{0}}))
				} else {
					must(t, out.Write(b, nil))
				}
				clear(b.Data) // it was only lent
			}
			must(t, errors.Join(out.Forget(channel), out.Close()))
			if held := stretches(t, filepath.Join(dir, "source-1"), 0); !reflect.DeepEqual(held, [][2]int64{{0, 3000}, {8000, 10_000}}) || q.Lost() != 5000 {
				t.Errorf("scan %v: the file holds %v, and %d frames are counted as lost", scan, held, q.Lost())
			}
		})
	}
}

func TestStuckReaderIsGivenUp(t *testing.T) {
	for interrupted, want := range map[bool]time.Duration{true: farewell, false: patience} {
		synctest.Test(t, func(t *testing.T) {
			r, w := io.Pipe()
			defer r.Close()
			pipe, err := NewPipe(w, PipeOptions{Lanes: 1})
			must(t, err)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			q := NewQueue(pipe, QueueOptions{Bytes: 1000, Hurry: ctx, Failed: func(err error) error { return err }})
			for start := range int64(10) {
				must(t, q.Write(ramp(1, 100*start, 100), nil))
			}
			if interrupted {
				interrupt()
			}
			began := time.Now()
			must(t, q.Close())
			if waited := time.Since(began); waited != want || q.Lost() != 1000 {
				t.Errorf("it waited %v, and lost %d frames", waited, q.Lost())
			}
		})
	}
}

type failing struct{ error }

func (f failing) Write([]byte) (int, error) { return 0, f.error }

func TestFailureEndsTheStreamOrOnlyTheSink(t *testing.T) {
	for _, c := range []struct {
		cause, passed, closing error
		lost                   int64
	}{
		{stream.ErrEnough, stream.ErrEnough, nil, 0},
		{stream.ErrEnough, nil, nil, 0},
		{io.ErrShortWrite, nil, nil, 200},
		{io.ErrShortWrite, io.ErrShortWrite, io.ErrShortWrite, 200},
	} {
		synctest.Test(t, func(t *testing.T) {
			pipe, err := NewPipe(failing{c.cause}, PipeOptions{Lanes: 1})
			must(t, err)
			q := NewQueue(pipe, QueueOptions{Bytes: MaxQueue, Failed: func(error) error { return c.passed }})
			must(t, q.Write(ramp(1, 0, 100), nil))
			synctest.Wait()
			err = q.Write(ramp(1, 100, 100), nil)
			if closing := q.Close(); !errors.Is(err, c.passed) || !errors.Is(closing, c.closing) || q.Lost() != c.lost {
				t.Errorf("%+v: got %v, then %v, and lost %d", c, err, closing, q.Lost())
			}
		})
	}
}

func TestQueuedPipeAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe, err := NewPipe(io.Discard, PipeOptions{Encoding: Encoding{Demod: "am"}, Lanes: 2, Rate: 8000})
		must(t, err)
		q, b := NewQueue(pipe, QueueOptions{Bytes: MaxQueue}), filled(2, 0, 1000, tones)
		spans := []ica.Span{{End: 1000, Stations: []ica.Station{{}}}}
		write := func() { must(t, q.Write(b, spans)); synctest.Wait() }
		for range 10 {
			write()
		}
		if n := testing.AllocsPerRun(20, write); n > 0 {
			t.Errorf("%g allocations a block", n)
		}
		must(t, q.Close())
	})
}
