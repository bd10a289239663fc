package sink

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/audio"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
)

// A track is the recording of one lane.
type track interface {
	// write takes samples from the frame start on, and spans that include all in which the lane has a station then.
	write(start int64, z []complex64, spans []ica.Span) error

	// close takes the stations that were heard on the lane.
	close(activity) error
}

// newTrack begins the recording of one of the lanes.
func (r *recordings) newTrack(lane int) (track, error) {
	f := r.folder
	stem := filepath.Join(f.dir, fmt.Sprintf("source-%d", r.numbers[lane]+1))
	series := wavSeries{stem: stem, limit: wavLimit, room: f.room}
	switch {
	case f.Demod != "":
		series.wavFormat = wavFormat{1, audio.Rate}
		return &audioTrack{encoder: &f.encoder, files: series, lane: lane, rate: r.rate}, nil
	case f.WAV:
		series.wavFormat = wavFormat{2, r.rate}
		series.stem += fmt.Sprintf("_%.0fHz", max(r.frequency, 0)) // where SDR++ looks for the frequency
		return &wavTrack{&f.encoder, series}, nil
	}
	file, err := sigmf.Create(stem, sigmf.Header{Layout: dsp.Layout{Format: f.Format, Channels: 1}, Rate: r.rate, Frequency: r.frequency}, false)
	if err != nil {
		return nil, err
	}
	return sigmfTrack{f, file}, nil
}

type sigmfTrack struct {
	folder *Folder
	file   *sigmf.Writer
}

func (t sigmfTrack) write(start int64, z []complex64, _ []ica.Span) error {
	if err := t.folder.room.Claim(int64(len(z) * t.folder.Format.Size())); err != nil {
		return err
	}
	return t.file.Write(start, t.folder.encode(z))
}

func (t sigmfTrack) close(heard activity) error {
	heard.annotate(t.file)
	return t.file.Close()
}

type wavTrack struct {
	*encoder
	files wavSeries
}

func (t *wavTrack) write(start int64, z []complex64, _ []ica.Span) error {
	return t.files.write(start, t.encode(z))
}

func (t *wavTrack) close(activity) error { return t.files.close() }

// audioTrack demodulates each unbroken stretch of a lane by itself, and puts it at its time.
type audioTrack struct {
	*encoder
	files wavSeries
	lane  int
	rate  float64 // of the lane

	voice *audio.Demodulator // nil between stretches
	next  int64              // the frame of the lane that would carry the stretch on
	at    int64              // the sample of audio that comes next
	sound []float32
}

func (t *audioTrack) write(start int64, z []complex64, spans []ica.Span) error {
	if len(z) == 0 {
		return nil
	}
	if t.voice == nil || start != t.next {
		if err := t.flush(); err != nil {
			return err
		}
		t.voice, t.at = audio.New(t.Demod, t.rate), int64(math.Round(float64(start)*audio.Rate/t.rate))
	}
	t.next, t.sound = start+int64(len(z)), t.demodulate(t.sound[:0], t.voice, t.lane, start, z, spans)
	return t.save()
}

func (t *audioTrack) flush() error {
	if t.voice == nil {
		return nil
	}
	t.sound, t.voice = t.voice.Flush(t.sound[:0]), nil
	return t.save()
}

func (t *audioTrack) save() error {
	err := t.files.write(t.at, t.pcm(t.sound))
	if t.at += int64(len(t.sound)); err != nil {
		t.voice = nil // so that closing does not fail in the same way
	}
	return err
}

func (t *audioTrack) close(activity) error { return cmp.Or(t.flush(), t.files.close()) }
