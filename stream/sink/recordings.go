package sink

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
)

// recordings are the files of lanes that come in one block: those of the whole band, or of one channel.
type recordings struct {
	dir     string
	header  sigmf.Header
	numbers []int           // for each lane, that of its file, from 0
	files   []*sigmf.Writer // for each lane; nil until it has a station
	heard   []activity      // for each lane
	unused  int             // lanes without a file
	past    *leadIn         // nil once all lanes have a file
	lane    laneBuffer
}

// newRecordings begins the first lane's recording. The others lead in with up to the given number of frames.
func newRecordings(dir string, rate, frequency float64, numbers []int, leadIn int) (*recordings, error) {
	lanes := len(numbers)
	r := &recordings{
		dir:     dir,
		header:  sigmf.Header{Layout: dsp.Layout{Format: dsp.CF32, Channels: 1}, Rate: rate, Frequency: frequency},
		numbers: numbers,
		files:   make([]*sigmf.Writer, lanes), heard: make([]activity, lanes), unused: lanes, past: newLeadIn(lanes, leadIn),
	}
	return r, r.begin(0, 0)
}

func (r *recordings) write(lanes *dsp.Block, spans ...ica.Span) error {
	for _, span := range spans {
		for _, station := range span.Stations {
			r.heard[station.Lane].add(station, span.Start, span.End)
		}
	}
	for lane, file := range r.files {
		if file != nil {
			if err := file.Write(lanes.Start, r.lane.take(lanes, lane)); err != nil {
				return err
			}
		}
	}
	if r.unused == 0 {
		r.past = nil
		return nil
	}

	r.past.add(lanes)
	for _, span := range spans {
		for _, station := range span.Stations {
			if r.files[station.Lane] == nil {
				if err := r.begin(station.Lane, span.Start-r.past.frames); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// begin creates a lane's recording, with all that is remembered from the given frame on.
func (r *recordings) begin(lane int, from int64) error {
	file, err := sigmf.Create(filepath.Join(r.dir, fmt.Sprintf("source-%d", r.numbers[lane]+1)), r.header, false)
	if err != nil {
		return err
	}
	r.files[lane] = file
	r.unused--
	for _, b := range r.past.blocks {
		skip := min(max(from-b.Start, 0), int64(b.Len()))
		if err := file.Write(b.Start+skip, r.lane.take(b, lane)[int(skip)*dsp.CF32.Size():]); err != nil {
			return err
		}
	}
	return nil
}

func (r *recordings) close() (err error) {
	for lane, file := range r.files {
		if file != nil {
			r.heard[lane].annotate(file)
			err = cmp.Or(err, file.Close())
		}
	}
	return err
}
