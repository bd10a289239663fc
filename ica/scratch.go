package ica

import "github.com/unmix-sdr/unmix/dsp"

// Scratch is the several megabytes that a Learner needs only during a call. Learners that take turns on one goroutine
// may share it. The zero value is ready.
type Scratch struct{ tiles [11]dsp.Tile }

// swap exchanges the tiles with a Learner's own, none of which keeps anything from one step to the next.
func (s *Scratch) swap(l *Learner) {
	sample, fitter := &l.run.sample, &l.run.fitter
	for i, tile := range [len(s.tiles)]*dsp.Tile{
		&l.series.y, &l.reader.y, &l.reader.x, &l.run.y, &sample.x, &sample.snippets, &sample.spectrogram,
		&fitter.z, &fitter.subset, &fitter.fader.z, &fitter.fader.out,
	} {
		*tile, s.tiles[i] = s.tiles[i], *tile
	}
}
