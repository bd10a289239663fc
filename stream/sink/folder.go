package sink

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
)

// Folder writes a SigMF recording for each lane: source-1 always, and any other from its first station on. Such a
// recording begins with a lead-in, so that a decoder has heard the noise before the station comes. Its annotations say
// which station is on when.
type Folder struct {
	dir     string
	options FolderOptions
	files   []*sigmf.Writer // for each lane; nil until it has a station
	heard   []activity      // for each lane
	unused  int             // lanes without a file
	past    *leadIn         // nil once all lanes have a file
	lane    laneBuffer
}

// FolderOptions configure a Folder.
type FolderOptions struct {
	Lanes     int
	Rate      float64  // frames a second
	Frequency float64  // Hz at the centre
	Force     bool     // remove the results of an earlier run, rather than refuse
	Inputs    []string // files that must survive, even with Force
}

// NewFolder makes the folder if need be, and begins the first lane's recording.
func NewFolder(dir string, o FolderOptions) (*Folder, error) {
	if err := prepare(dir, o); err != nil {
		return nil, err
	}
	f := &Folder{
		dir: dir, options: o,
		files: make([]*sigmf.Writer, o.Lanes), heard: make([]activity, o.Lanes), unused: o.Lanes, past: newLeadIn(o.Lanes),
	}
	if err := f.begin(0, 0); err != nil {
		return nil, err
	}
	return f, nil
}

// ReportPath returns where the run's report belongs.
func (f *Folder) ReportPath() string { return filepath.Join(f.dir, reportName) }

// Write appends a block to the recordings.
func (f *Folder) Write(lanes *dsp.Block, spans []ica.Span) error {
	for _, span := range spans {
		for _, station := range span.Stations {
			f.heard[station.Lane].add(station, span.Start, span.End)
		}
	}
	for lane, file := range f.files {
		if file != nil {
			if err := file.Write(lanes.Start, f.lane.take(lanes, lane)); err != nil {
				return err
			}
		}
	}
	if f.unused == 0 {
		f.past = nil
		return nil
	}

	f.past.add(lanes)
	for _, span := range spans {
		for _, station := range span.Stations {
			if f.files[station.Lane] == nil {
				if err := f.begin(station.Lane, span.Start-f.past.frames); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// begin creates a lane's recording, with all that is remembered from the given frame on.
func (f *Folder) begin(lane int, from int64) error {
	file, err := sigmf.Create(filepath.Join(f.dir, fmt.Sprintf("source-%d", lane+1)), sigmf.Header{
		Layout:    dsp.Layout{Format: dsp.CF32, Channels: 1},
		Rate:      f.options.Rate,
		Frequency: f.options.Frequency,
	}, false)
	if err != nil {
		return err
	}
	f.files[lane] = file
	f.unused--
	for _, b := range f.past.blocks {
		skip := min(max(from-b.Start, 0), int64(b.Len()))
		if err := file.Write(b.Start+skip, f.lane.take(b, lane)[int(skip)*dsp.CF32.Size():]); err != nil {
			return err
		}
	}
	return nil
}

// Close completes the recordings.
func (f *Folder) Close() (err error) {
	for lane, file := range f.files {
		if file != nil {
			f.heard[lane].annotate(file)
			err = cmp.Or(err, file.Close())
		}
	}
	return err
}
