package soapy

import (
	"fmt"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/internal/feed"
)

const (
	blockDuration        = 5 * time.Millisecond
	minFrames, maxFrames = 256, 1 << 18
	readTimeout          = 100 * time.Millisecond
	startDelay           = 100 * time.Millisecond // of a timed start
)

func (r *radio) start() error {
	if err := r.setupStreams(); err != nil {
		return err
	}
	r.info.Coherent = len(r.streams) == 1
	for _, stream := range r.streams {
		code := r.lib.activate(r.dev, stream, 0, 0, 0)
		if code != 0 { // a USRP starts several channels only at a stated time
			code = r.lib.activate(r.dev, stream, flagHasTime, r.lib.time(r.dev, "")+startDelay.Nanoseconds(), 0)
		}
		if err := r.lib.check("start receiving", code); err != nil {
			return err
		}
	}
	frames := int(min(max(r.info.Rate*blockDuration.Seconds(), minFrames), maxFrames))
	r.queue = feed.NewQueue(r.info, frames)
	r.receiving.Go(func() { r.queue.End(feed.Named(r.info.Name, r.receive(frames))) })
	return nil
}

// setupStreams asks for one stream of all channels, and failing that for one of each.
func (r *radio) setupStreams() error {
	format, channels := formats[r.info.Layout.Format], make([]uintptr, r.info.Layout.Channels)
	for k := range channels {
		channels[k] = uintptr(k)
	}
	if stream := r.lib.setupStream(r.dev, rx, format, &channels[0], uintptr(len(channels)), nil); stream != 0 {
		r.streams = []uintptr{stream}
		return nil
	}
	for k := range channels {
		stream := r.lib.setupStream(r.dev, rx, format, &channels[k], 1, nil)
		if stream == 0 {
			return r.lib.check("set up a stream", -1)
		}
		r.streams = append(r.streams, stream)
	}
	return nil
}

// receive fills the queue until a read fails or the radio is closed. The first stream sets each block's length.
func (r *radio) receive(frames int) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var pool dsp.Pool
	layout := r.info.Layout
	in := reader{radio: r, pointers: make([]*byte, layout.Channels/len(r.streams))}
	rows, pitch := pool.Get(layout, 0, frames).Data, frames*layout.Format.Size()
	pinner.Pin(&rows[0])
	in.rows = slices.Collect(slices.Chunk(rows, pitch))

	var last moment // just after the previous block
	for {
		n, err := in.read(0, 0, frames)
		begin := moment{host: time.Now().Add(-r.duration(n)), ns: in.ns, stamped: in.flags&flagHasTime != 0}
		for stream := 1; stream < len(r.streams) && err == nil; stream++ {
			err = in.fill(stream, n)
		}
		if err != nil {
			return err
		}
		if in.overflowed && !last.host.IsZero() {
			r.queue.Skip(max(1, int64(math.Round(begin.sub(last).Seconds()*r.info.Rate))))
		}
		in.overflowed, last = false, begin.add(r.duration(n))

		b := pool.Get(layout, 0, n)
		b.SetChannels(rows, pitch)
		r.queue.Push(b.Data)
		b.Release()
	}
}

func (r *radio) duration(frames int) time.Duration {
	return time.Duration(math.Round(float64(frames) / r.info.Rate * float64(time.Second)))
}

// moment is a time by the computer's clock and, if stamped, by the radio's.
type moment struct {
	host    time.Time
	ns      int64
	stamped bool
}

func (m moment) add(d time.Duration) moment {
	return moment{m.host.Add(d), m.ns + d.Nanoseconds(), m.stamped}
}

func (m moment) sub(earlier moment) time.Duration {
	if m.stamped && earlier.stamped {
		return time.Duration(m.ns - earlier.ns)
	}
	return m.host.Sub(earlier.host)
}

// reader holds the arguments and results of readStream.
type reader struct {
	*radio
	rows       [][]byte // a buffer for each channel, pinned
	pointers   []*byte  // into the rows of one stream
	flags      int32
	ns         int64
	overflowed bool
}

// fill waits for so many of a stream's frames.
func (r *reader) fill(stream, frames int) error {
	for filled := 0; filled < frames; {
		n, err := r.read(stream, filled, frames)
		if err != nil {
			return err
		}
		filled += n
	}
	return nil
}

// read waits for some of a stream's frames from up to to, and returns how many came.
func (r *reader) read(stream, from, to int) (int, error) {
	for k := range r.pointers {
		r.pointers[k] = &r.rows[stream+k][from*r.info.Layout.Format.Size()]
	}
	for !r.closing.Load() {
		r.flags = 0
		n := r.lib.read(r.dev, r.streams[stream], &r.pointers[0], uintptr(to-from), &r.flags, &r.ns, int(readTimeout.Microseconds()))
		switch {
		case n > 0:
			return int(n), nil
		case n == codeOverflow, n == codeCorruption:
			r.overflowed = true
		case n != 0 && n != codeTimeout:
			return 0, fmt.Errorf("%w (%s)", feed.ErrUnplugged, r.lib.reason(n))
		}
	}
	return 0, fs.ErrClosed
}
