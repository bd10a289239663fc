package stream

import (
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
)

// Voice is some consecutive frames of one station, whether of the whole band or of a scan's channel.
type Voice struct {
	ica.Station // its Lane is the output on which it is to be found
	Channel     *Channel
	Start, End  int64 // in the channel's frames

	lanes *dsp.Block
	lane  int
}

// Append appends the samples to dst.
func (v *Voice) Append(dst []complex64) []complex64 {
	frames := dsp.Block{Layout: v.lanes.Layout, Data: v.lanes.Frames(int(v.Start-v.lanes.Start), int(v.End-v.lanes.Start))}
	had := len(dst)
	dst = slices.Grow(dst, frames.Len())[:had+frames.Len()]
	frames.Channel(dsp.Bytes(dst[had:]), v.lane)
	return dst
}

// ByStation returns a sink for lanes of the given rate and frequency, which calls hear for each station in each stretch.
// The Voice is lent for the call only.
func ByStation(lanes hw.Info, hear func(*Voice)) PartSink {
	return &byStation{whole: Channel{Frequency: lanes.Frequency, Bandwidth: lanes.Rate, Rate: lanes.Rate, Decimation: 1}, hear: hear}
}

type byStation struct {
	whole Channel
	hear  func(*Voice)
	voice Voice
}

func (s *byStation) Write(lanes *dsp.Block, spans []ica.Span) error {
	for _, span := range spans {
		for _, station := range span.Stations {
			s.voice = Voice{station, &s.whole, span.Start, span.End, lanes, station.Lane}
			s.hear(&s.voice)
		}
	}
	return nil
}

func (s *byStation) WritePart(p *Part) error {
	for _, station := range p.Stations {
		s.voice = Voice{station, p.Channel, p.Lanes.Start, p.Lanes.End(), p.Lanes, station.Lane}
		s.voice.Lane = p.Lane(station)
		s.hear(&s.voice)
	}
	return nil
}

func (*byStation) Forget(*Channel) error { return nil }
func (*byStation) Close() error          { return nil }
