package sink

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/disk"
)

// Folder writes a recording for each lane: source-1 always, and any other from its first station on. Such a recording
// begins with a lead-in, so that a decoder has heard the noise before the station comes. It is SigMF, whose annotations
// say which station is on when, unless the Encoding asks for WAV. Writing fails with disk.ErrFull while there is still
// room to complete the files.
//
// From a scan, each channel has lanes of its own, at its own rate and frequency, which skip the time that it is closed.
type Folder struct {
	encoder
	dir      string
	lock     io.Closer
	options  FolderOptions
	room     *disk.Guard
	whole    *recordings // nil in a scan
	channels map[*stream.Channel]*recordings
	span     [1]ica.Span // of a part
	begun    bool        // source-1 exists
}

// FolderOptions configure a Folder.
type FolderOptions struct {
	Encoding
	Lanes     int
	Rate      float64  // frames a second
	Frequency float64  // Hz at the centre
	Scan      bool     // it is to get parts, not blocks of the whole band
	Force     bool     // remove the results of an earlier run, rather than refuse
	Inputs    []string // files that must survive, even with Force
}

// NewFolder makes the folder if need be and, unless it is for a scan, begins the first lane's recording.
func NewFolder(dir string, o FolderOptions) (*Folder, error) {
	lock, err := occupy(dir, o)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, lock: lock, options: o, room: disk.NewGuard(dir), channels: map[*stream.Channel]*recordings{}}
	if f.Encoding = o.Encoding; !o.Scan {
		if err := f.beginWhole(); err != nil {
			lock.Close()
			return nil, err
		}
	}
	return f, nil
}

func (f *Folder) beginWhole() (err error) {
	numbers := make([]int, f.options.Lanes)
	for lane := range numbers {
		numbers[lane] = lane
	}
	f.begun = true
	f.whole, err = newRecordings(f, f.options.Rate, f.options.Frequency, numbers, leadInFrames)
	return err
}

// ReportPath returns where the run's report belongs.
func (f *Folder) ReportPath() string { return filepath.Join(f.dir, reportName) }

// Write appends a block to the recordings.
func (f *Folder) Write(lanes *dsp.Block, spans []ica.Span) error {
	return f.whole.write(lanes, spans)
}

// WritePart appends a part to its channel's recordings.
func (f *Folder) WritePart(p *stream.Part) (err error) {
	c, r := p.Channel, f.channels[p.Channel]
	if r == nil {
		if r, err = newRecordings(f, c.Rate, c.Frequency, p.Numbers, min(leadInFrames/c.Decimation, narrowLeadIn)); err != nil {
			return err
		}
		f.channels[c], f.begun = r, true
	}
	r.numbers = p.Numbers
	f.span[0] = ica.Span{Start: p.Lanes.Start, End: p.Lanes.End(), Stations: p.Stations}
	return r.write(p.Lanes, f.span[:])
}

// Forget completes a channel's recordings.
func (f *Folder) Forget(c *stream.Channel) error {
	r := f.channels[c]
	if delete(f.channels, c); r == nil {
		return nil
	}
	return r.close()
}

// Close completes the recordings. A scan that found nothing leaves an empty source-1.
func (f *Folder) Close() (err error) {
	defer f.lock.Close()
	if !f.begun {
		err = f.beginWhole()
	}
	if f.whole != nil {
		err = cmp.Or(err, f.whole.close())
	}
	for c := range f.channels {
		err = cmp.Or(err, f.Forget(c))
	}
	return err
}
