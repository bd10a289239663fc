package sink

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

func TestFolderGivesEachChannelItsOwnLanes(t *testing.T) {
	dir := t.TempDir()
	folder, err := NewFolder(dir, FolderOptions{Lanes: 3, Rate: 1e6, Scan: true})
	must(t, err)
	low := &stream.Channel{Frequency: 100e6, Rate: 62500, Decimation: 16}
	high := &stream.Channel{Frequency: 101e6, Rate: 125e3, Decimation: 8}
	for _, p := range []stream.Part{
		{Channel: low, Lanes: ramp(3, 50, 100), Numbers: []int{0, -1, -1}},
		{Channel: high, Lanes: ramp(3, 400, 100), Numbers: []int{1, -1, -1}},
		{Channel: low, Lanes: ramp(3, 900, 100), Numbers: []int{0, -1, 2}, Stations: []ica.Station{{ID: 1, Lane: 2}}},
	} {
		must(t, folder.WritePart(&p))
	}
	must(t, folder.Forget(high))
	if len(folder.channels) != 1 {
		t.Errorf("%d channels are still open", len(folder.channels))
	}
	must(t, folder.Close())

	for name, want := range map[string]struct {
		channel *stream.Channel
		lane    int
		held    [][2]int64
	}{
		"source-1": {low, 0, [][2]int64{{50, 150}, {900, 1000}}},
		"source-2": {high, 0, [][2]int64{{400, 500}}},
		"source-3": {low, 2, [][2]int64{{50, 150}, {900, 1000}}},
	} {
		stem := filepath.Join(dir, name)
		meta, err := sigmf.ReadMetadata(stem + sigmf.MetaSuffix)
		must(t, err)
		held, rate, frequency := stretches(t, stem, want.lane), meta.Global.SampleRate, meta.Captures[0].Frequency
		if !reflect.DeepEqual(held, want.held) || rate != want.channel.Rate || frequency != want.channel.Frequency {
			t.Errorf("%s holds the frames %v, at %g a second and %g Hz", name, held, rate, frequency)
		}
	}
	if files := contents(t, dir); len(files) != 6 {
		t.Errorf("the folder holds %d files, want three recordings", len(files))
	}
}
