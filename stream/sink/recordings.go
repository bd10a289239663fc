package sink

import (
	"cmp"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
)

// recordings are the tracks of lanes that come in one block: those of the whole band, or of one channel.
type recordings struct {
	folder          *Folder
	rate, frequency float64
	numbers         []int      // for each lane, that of its file, from 0
	tracks          []track    // for each lane; nil until it has a station
	heard           []activity // for each lane
	past            []*leadIn  // for each lane; nil once it has a track
	lane            laneBuffer
}

// newRecordings begins the first lane's recording. The others lead in with up to the given number of frames.
func newRecordings(f *Folder, rate, frequency float64, numbers []int, leadIn int) (*recordings, error) {
	lanes := len(numbers)
	r := &recordings{
		folder: f, rate: rate, frequency: frequency, numbers: numbers,
		tracks: make([]track, lanes), heard: make([]activity, lanes),
	}
	for range lanes {
		r.past = append(r.past, newLeadIn(lanes, leadIn))
	}
	return r, r.begin(0, 0, nil)
}

func (r *recordings) write(lanes *dsp.Block, spans []ica.Span) error {
	for _, span := range spans {
		for _, station := range span.Stations {
			r.heard[station.Lane].add(station, span.Start, span.End)
		}
	}
	for lane, t := range r.tracks {
		if t == nil {
			r.past[lane].add(lanes, lane)
		} else if err := t.write(lanes.Start, r.lane.take(lanes, lane), spans); err != nil {
			return err
		}
	}
	for _, span := range spans {
		for _, station := range span.Stations {
			if past := r.past[station.Lane]; past != nil {
				if err := r.begin(station.Lane, span.Start-past.frames, spans); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// begin creates a lane's recording, with all that is remembered from the given frame on.
func (r *recordings) begin(lane int, from int64, spans []ica.Span) error {
	t, err := r.newTrack(lane)
	if err != nil {
		return err
	}
	past := r.past[lane]
	r.tracks[lane], r.past[lane] = t, nil
	for _, b := range past.blocks {
		skip := min(max(from-b.Start, 0), int64(b.Len()))
		if err := t.write(b.Start+skip, b.Samples()[skip:], spans); err != nil {
			return err
		}
	}
	return nil
}

func (r *recordings) close() (err error) {
	for lane, t := range r.tracks {
		if t != nil {
			err = cmp.Or(err, t.close(r.heard[lane]))
		}
	}
	return err
}
