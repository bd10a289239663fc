package sink

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"

	"github.com/unmix-sdr/unmix/stream/disk"
)

const (
	wordSize   = 2
	headerSize = 44

	wavLimit   = 4_000_000_000 // bytes of samples in a file: sizes have 32 bits, and so have those of FAT32
	endless    = 0x7FFFF000    // the size by which sox, and those who follow it, know a stream
	longestGap = 10            // seconds that are filled with silence
)

// wavFormat describes 16-bit PCM.
type wavFormat struct {
	channels int
	rate     float64
}

func (f wavFormat) frameSize() int64 { return int64(f.channels * wordSize) }

// appendHeader appends the plain header, which is the only one that SDR++ reads, for so many bytes of samples.
func (f wavFormat) appendHeader(b []byte, size uint32) []byte {
	const pcm, formatSize = 1, 16
	le, rate := binary.LittleEndian, uint32(math.Round(f.rate))
	b = le.AppendUint32(append(b, "RIFF"...), size+headerSize-8)
	b = le.AppendUint32(append(b, "WAVEfmt "...), formatSize)
	b = le.AppendUint16(le.AppendUint16(b, pcm), uint16(f.channels))
	b = le.AppendUint32(le.AppendUint32(b, rate), rate*uint32(f.frameSize()))
	b = le.AppendUint16(le.AppendUint16(b, uint16(f.frameSize())), 8*wordSize)
	return le.AppendUint32(append(b, "data"...), size)
}

// wavSeries writes a stream as WAV files, which keep its time. A short gap is silence. After a long one, or when a file is
// full, the stream goes on in another, which has its starting time in its name. The header is brought up to date after
// every write, so a file is whole even if the process is killed.
type wavSeries struct {
	wavFormat
	stem  string
	limit int64 // bytes of samples in a file
	room  *disk.Guard

	file       *os.File // nil until there are samples
	first, end int64    // the frames of the stream that it holds
	header     []byte
}

// write adds whole frames, of which the first has the index start.
func (w *wavSeries) write(start int64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	start = max(start, w.end) // audio's time is rounded
	end := start + int64(len(data))/w.frameSize()
	if float64(start-w.end) > longestGap*w.rate || (end-w.first)*w.frameSize() > w.limit {
		if err := w.closeFile(); err != nil {
			return err
		}
		w.first, w.end = start, start
	}
	if err := w.room.Claim((end - w.end) * w.frameSize()); err != nil {
		return err
	}
	if w.file == nil {
		if err := w.create(); err != nil {
			return err
		}
	}
	if _, err := w.file.WriteAt(data, w.offset(start)); err != nil { // what it skips reads as zeros
		_ = w.file.Truncate(w.offset(w.end)) // to what the header says
		return err
	}
	w.end = end
	return w.writeHeader()
}

func (w *wavSeries) offset(frame int64) int64 { return headerSize + (frame-w.first)*w.frameSize() }

func (w *wavSeries) create() (err error) {
	name := w.stem
	if w.first > 0 {
		name += fmt.Sprintf("_%09.3fs", float64(w.first)/w.rate)
	}
	if w.file, err = os.OpenFile(name+".wav", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return err
	}
	return w.writeHeader()
}

func (w *wavSeries) writeHeader() error {
	w.header = w.appendHeader(w.header[:0], uint32(w.offset(w.end)-headerSize))
	_, err := w.file.WriteAt(w.header, 0)
	return err
}

func (w *wavSeries) closeFile() (err error) {
	if w.file != nil {
		err, w.file = w.file.Close(), nil
	}
	return err
}

// close leaves an empty file if there were no samples.
func (w *wavSeries) close() (err error) {
	if w.end == 0 && w.file == nil {
		err = w.create()
	}
	return cmp.Or(err, w.closeFile())
}
