package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
)

const (
	chunkHeader = 8        // bytes: the id and the size
	maxChunk    = 64 << 10 // bytes that are looked at, of a chunk other than data
	maxChunks   = 1024     // in a row that hold no samples
)

func isWAV(h *head) bool {
	return (h.has(0, "RIFF") || h.has(0, "RF64") || h.has(0, "BW64")) && h.has(8, "WAVE")
}

// A wav is a file whose chunks are being walked. Recorders get the RIFF size and the block align wrong, so those are
// not used, and a data size counts only if the file bears it out.
type wav struct {
	*description
	file     *io.SectionReader
	longSize int64 // of the data, from RF64's ds64 chunk
	frames   int64 // so far
}

type chunk struct {
	id         string
	body, size int64 // bytes: into the file, and as claimed
}

// next returns where the following chunk begins. Chunks are padded to an even size.
func (c chunk) next() int64 { return c.body + c.size + c.size%2 }

func parseWAV(d *description, _ *head, file *io.SectionReader) error {
	w := &wav{description: d, file: file}
	d.frequency = parseName(d.path).frequency // unless there is an auxi chunk, since names are rounded
	for at, idle := int64(12), 0; ; idle++ {
		c, ok := w.chunkAt(at)
		before := w.frames
		var err error
		switch {
		case !ok && w.frames == 0:
			return errors.New("the WAV file holds no samples: its data chunk is empty or missing, so record or copy it again")
		case !ok:
			return nil
		case idle == maxChunks:
			return fmt.Errorf("more than %d WAV chunks in a row hold no samples: save the file again as plain WAV", maxChunks)
		case c.id == "data":
			err = w.addData(&c)
		case c.id == "fmt " && d.stored == nil:
			err = w.setFormat(w.read(c))
		case c.id == "auxi":
			d.frequency = cmp.Or(auxiFrequency(w.read(c)), d.frequency)
		case c.id == "ds64":
			if body := w.read(c); len(body) >= 16 {
				w.longSize = int64(min(le.Uint64(body[8:]), endless))
			}
		}
		if err != nil {
			return err
		}
		if at = c.next(); w.frames > before {
			idle = -1
		}
	}
}

// chunkAt returns the chunk at a byte of the file, if what is there could be one.
func (w *wav) chunkAt(at int64) (c chunk, ok bool) {
	var header [chunkHeader]byte
	if _, err := w.file.ReadAt(header[:], at); err != nil || slices.ContainsFunc(header[:4], func(b byte) bool { return b < ' ' || b > '~' }) {
		return chunk{}, false
	}
	return chunk{id: string(header[:4]), body: at + chunkHeader, size: int64(le.Uint32(header[4:]))}, true
}

// read returns as much of a chunk's beginning as there is.
func (w *wav) read(c chunk) []byte {
	body := make([]byte, min(c.size, maxChunk))
	n, _ := w.file.ReadAt(body, c.body)
	return body[:n]
}

func (w *wav) setFormat(body []byte) error {
	const (
		atChannels, atRate, atBits, atSubformat = 2, 4, 14, 24
		pcm, float, extensible                  = 1, 3, 0xfffe
	)
	if len(body) < atBits+2 {
		return errors.New("the WAV fmt chunk is cut short: copy the file again")
	}
	code, channels, bits := le.Uint16(body), int64(le.Uint16(body[atChannels:])), le.Uint16(body[atBits:])
	if code == extensible && len(body) >= atSubformat+2 {
		code = le.Uint16(body[atSubformat:])
	}
	stored := map[[2]uint16]*SampleType{
		{pcm, 1}: &cu8, {pcm, 2}: &ci16, {pcm, 3}: &ci24, {pcm, 4}: &ci32, {float, 4}: &cf32, {float, 8}: &cf64,
	}[[2]uint16{code, (bits + 7) / 8}] // odd widths fill their bytes from the top
	switch {
	case stored == nil && w.options.Format == nil:
		return fmt.Errorf("WAV format %d of %d bits is neither PCM nor float: if the header is wrong, give --format", code, bits)
	case channels%2 != 0 && w.options.Channels == 0:
		return fmt.Errorf("the WAV channels, %d, are not pairs of I and Q, and unmix needs complex samples: if the header is wrong, give --channels", channels)
	}
	w.rate = float64(le.Uint32(body[atRate:]))
	return w.setLayout(stored, channels/2)
}

// addData adds a chunk of samples, and corrects its size. A KiwiSDR writes many.
func (w *wav) addData(c *chunk) error {
	if w.stored == nil {
		return errors.New("the WAV file has no fmt chunk before its samples: save it again as plain WAV")
	}
	if c.size == 1<<32-1 && w.longSize > 0 {
		c.size = w.longSize
	}
	claimed, rest := c.size, w.file.Size()-c.body
	for c.size <= rest && !w.endsWell(*c) {
		c.size += 1 << 32 // SDR++ lets the size wrap
	}
	if c.size > rest {
		slog.Warn("the WAV header has the wrong length, so the file is read to its end", "file", w.name, "claimed", claimed, "bytes", rest)
		c.size = rest
	}
	start := w.frames
	w.frames += c.size / w.frameSize()
	return w.add(c.body, c.body+c.size, start)
}

var familiarChunks = []string{"data", "kiwi", "auxi", "LIST", "JUNK", "id3 ", "ID3 "}

// endsWell reports whether chunks lead from the end of this one to a familiar one or to the end of the file. Four
// letters alone prove little, since 8-bit samples spell them all the time.
func (w *wav) endsWell(c chunk) bool {
	if left := w.file.Size() - c.body - c.size; left < chunkHeader {
		return c.size > 0 || left == 0
	}
	for range maxChunks {
		var ok bool
		if c, ok = w.chunkAt(c.next()); !ok {
			return false
		}
		if slices.Contains(familiarChunks, c.id) || c.next() == w.file.Size() || c.body+c.size == w.file.Size() {
			return true
		}
	}
	return false
}

var (
	xmlStart     = regexp.MustCompile(`^.{0,3}\s*<[?A-Za-z][A-Za-z]{2}`)
	xmlFrequency = regexp.MustCompile(`\bRadioCenterFreq\s*=\s*["']\s*(\d+(?:[.,]\d+)?)\s*["']`)
)

// auxiFrequency returns the centre frequency in an auxi chunk, or 0. SDR Console writes XML, and the others a structure.
func auxiFrequency(body []byte) float64 {
	const atFrequency = 32
	if text := bytes.ReplaceAll(body, []byte{0}, nil); xmlStart.Match(text) { // without zeros, UTF-16 digits are ASCII
		if m := xmlFrequency.FindSubmatch(text); m != nil {
			return number(string(m[1]), "")
		}
	} else if len(body) >= atFrequency+4 {
		return float64(le.Uint32(body[atFrequency:]))
	}
	return 0
}
