package sink

import (
	"fmt"

	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// maxTurns bounds the memory of a lane's annotations.
const maxTurns = 1 << 14

// turn is an unbroken stretch of frames in which a lane carries one station.
type turn struct {
	id         int
	start, end int64
	quality    stream.Quality
}

// activity is the turns of one lane. The one after maxTurns stands for all the rest.
type activity []turn

func (a *activity) add(station ica.Station, start, end int64) {
	n := len(*a)
	if n == 0 || n <= maxTurns && ((*a)[n-1].id != station.ID || (*a)[n-1].end != start) {
		*a = append(*a, turn{id: station.ID, start: start})
	}
	last := &(*a)[len(*a)-1]
	last.end = end
	last.quality.Add(station, end-start)
}

func (a *activity) annotate(file *sigmf.Writer) {
	for i, t := range *a {
		note := sigmf.Annotation{
			SampleStart: sigmf.Integer(t.start),
			SampleCount: sigmf.Integer(t.end - t.start),
			Label:       fmt.Sprint("station ", t.id),
			Comment:     fmt.Sprintf("%s, SINR %.1f dB", t.quality.Verdict(), t.quality.SINR()),
		}
		if i == maxTurns {
			note.Label, note.Comment = "more stations", "too many to annotate one by one: see "+reportName
		}
		file.Annotate(note)
	}
}
