package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/disk"
	"github.com/unmix-sdr/unmix/stream/report"
	"github.com/unmix-sdr/unmix/stream/sink"
)

// recorder is a sink that writes a live stream to the folder of -o while it is switched on. The first recording goes into
// that folder, and each later one into a new folder within it.
type recorder struct {
	cmd    *cobra.Command
	flags  *outputFlags
	inputs []string
	on     atomic.Bool

	switching sync.Mutex    // guards the next three
	take      stream.Runner // nil between takes
	begun     bool
	written   report.Output // of this take

	mu      sync.Mutex
	current *recording // nil unless one is being written
}

// recording is one folder's worth.
type recording struct {
	folder *sink.Folder
	queue  *sink.Queue
	log    *report.Log
	full   bool // read only once the queue is closed
}

// attach goes on with the next take, whose sink the recorder then is.
func (r *recorder) attach(take stream.Runner) error {
	r.switching.Lock()
	defer r.switching.Unlock()
	if r.take, r.written = take, (report.Output{}); r.on.Load() {
		return r.start()
	}
	return nil
}

// Recording reports whether the recorder is switched on.
func (r *recorder) Recording() bool { return r.on.Load() }

// Record switches the recorder.
func (r *recorder) Record(on bool) (err error) {
	r.switching.Lock()
	defer r.switching.Unlock()
	if r.on.Swap(on) == on || r.take == nil {
		return nil
	}
	if err = r.stop(); err == nil && on {
		err = r.start()
	}
	r.on.Store(on && err == nil)
	return err
}

func (r *recorder) start() (err error) {
	dir, next := r.flags.path, &recording{log: report.NewLog(r.take.Info(), r.take.Method(), r.take.Lanes())}
	if r.begun {
		if dir, err = timedFolder(dir); err != nil {
			return err
		}
		say(r.cmd, "Recording goes on in %s", dir)
	}
	if next.folder, err = r.flags.newFolder(dir, r.take, r.inputs); err != nil {
		return err
	}
	next.queue = sink.NewQueue(next.folder, sink.QueueOptions{Bytes: sink.MaxQueue, Failed: func(err error) error {
		if next.full = disk.IsFull(err); !next.full {
			return err
		}
		r.on.Store(false)
		say(r.cmd, "The disk is nearly full, so recording has stopped. The files in %s are whole, and all else goes on.", dir)
		return nil
	}})
	r.begun = true
	r.swap(next)
	return nil
}

// timedFolder makes a new folder within another, named by the time.
func timedFolder(within string) (string, error) {
	for now := time.Now().UTC(); ; now = now.Add(time.Millisecond) {
		dir := filepath.Join(within, now.Format("2006-01-02_15-04-05.000Z"))
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

func (r *recorder) stop() error {
	last := r.swap(nil)
	if last == nil {
		return nil
	}
	err := cmp.Or(last.queue.Close(), last.log.Close())
	own := report.Output{Lost: last.queue.Lost(), Clipped: last.folder.Clipped(), Full: last.full}
	r.written = report.Output{Lost: r.written.Lost + own.Lost, Clipped: r.written.Clipped + own.Clipped, Full: r.written.Full || own.Full}
	return cmp.Or(err, summarize(last.log, r.take, func() report.Output { return own }).Save(last.folder.ReportPath()))
}

func (r *recorder) swap(next *recording) (last *recording) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last, r.current = r.current, next
	return last
}

func (r *recorder) each(do func(stream.PartSink) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil {
		return nil
	}
	return cmp.Or(do(r.current.queue.Sink().(stream.PartSink)), do(r.current.log))
}

func (r *recorder) Write(lanes *dsp.Block, spans []ica.Span) error {
	return r.each(func(s stream.PartSink) error { return s.Write(lanes, spans) })
}

func (r *recorder) WritePart(p *stream.Part) error {
	return r.each(func(s stream.PartSink) error { return s.WritePart(p) })
}

func (r *recorder) Forget(c *stream.Channel) error {
	return r.each(func(s stream.PartSink) error { return s.Forget(c) })
}

// Close ends the take.
func (r *recorder) Close() error {
	r.switching.Lock()
	defer r.switching.Unlock()
	err := r.stop()
	r.take = nil
	return err
}

// output says how the last take was written.
func (r *recorder) output() report.Output {
	r.switching.Lock()
	defer r.switching.Unlock()
	return r.written
}
