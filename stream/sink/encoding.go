package sink

import (
	"slices"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/audio"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica"
)

// Encoding says in what form lanes are written. The zero value leaves them as CF32.
type Encoding struct {
	Format dsp.Format // of the samples; WAV wants CI16
	WAV    bool
	Demod  audio.Mode // unless empty, each lane becomes 16-bit audio, which in a folder is always WAV
	Blind  bool       // the spans do not say when a station is on, so the audio's squelch is left to itself
}

// encoder turns samples into bytes, which are valid until its next call.
type encoder struct {
	Encoding
	clipped atomic.Int64
	bytes   []byte
	pairs   []complex64
}

// Clipped returns how many I or Q values have been too large for the sample type. Any goroutine may call it.
func (e *encoder) Clipped() int64 { return e.clipped.Load() }

func (e *encoder) encode(z []complex64) []byte {
	if e.Format == dsp.CF32 {
		return dsp.Bytes(z)
	}
	e.clipped.Add(int64(vec.CountOver(dsp.Floats(z), e.Format.Limit())))
	e.Format.Encode(resize(&e.bytes, len(z)*e.Format.Size()), z)
	return e.bytes
}

// pcm gives audio as 16-bit words. Two of them are encoded as I and Q are.
func (e *encoder) pcm(sound []float32) []byte {
	pairs := resize(&e.pairs, (len(sound)+1)/2)
	copy(dsp.Floats(pairs), sound)
	dsp.CI16.Encode(resize(&e.bytes, len(pairs)*dsp.CI16.Size()), pairs)
	return e.bytes[:len(sound)*wordSize]
}

// demodulate appends the audio of a lane's samples, of which the first is the frame start. Outside the spans it is taken
// to have no station.
func (e *encoder) demodulate(dst []float32, d *audio.Demodulator, lane int, start int64, z []complex64, spans []ica.Span) []float32 {
	done := 0
	until := func(frame int64, stations []ica.Station) {
		end := int(min(max(frame-start, int64(done)), int64(len(z))))
		d.SetSquelch(e.squelch(lane, stations))
		dst, done = d.Append(dst, z[done:end]), end
	}
	for _, span := range spans {
		until(span.Start, nil)
		until(span.End, span.Stations)
	}
	until(start+int64(len(z)), nil)
	return dst
}

// squelch says how to listen to a lane while the given stations are on.
func (e *encoder) squelch(lane int, stations []ica.Station) audio.Squelch {
	switch {
	case e.Blind && (e.Demod == audio.USB || e.Demod == audio.LSB):
		return audio.Open
	case e.Blind, lane == 0 && len(stations) == 0: // a narrow station may be clear, yet too weak to show in a wide lane
		return audio.Auto
	case slices.ContainsFunc(stations, func(s ica.Station) bool { return s.Lane == lane }):
		return audio.Open
	}
	return audio.Shut
}

// laneBuffer is room for one lane of a block.
type laneBuffer []complex64

// take returns a lane's samples, which are valid until the next call.
func (buf *laneBuffer) take(lanes *dsp.Block, lane int) []complex64 {
	if lanes.Layout.Channels == 1 {
		return lanes.Samples()
	}
	lanes.Channel(dsp.Bytes(resize(buf, lanes.Len())), lane)
	return *buf
}

// resize gives a buffer a new length and arbitrary contents, and returns it.
func resize[S ~[]E, E any](buf *S, n int) S {
	*buf = slices.Grow((*buf)[:0], n)[:n]
	return *buf
}
