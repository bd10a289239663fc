package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// begin forgets the past, but for a starting point, and fits a piece. louderNext says that a louder one follows.
func (r *run) begin(piece stretch, louderNext bool) {
	r.swings, r.wandered = r.swings && piece.from == r.span.from, false
	r.span, r.fitted, r.whitener, r.trend = piece, piece.len(), Whitener{Memory: runMemory, pair: r.fitter.pair}, trend{}
	if piece.len() >= 2*shortestPiece*grain && !r.fitter.batch { // the grain beside a cut may hold some of the other side
		piece = stretch{piece.from + grain, piece.to - grain}
	} else if louderNext && piece.len() >= shortestPiece*grain { // a short piece cannot spare both
		piece.to -= grain
	}
	s := &r.sample
	if !r.takeSample(piece) {
		r.W, r.findings = cmat.New(0, s.R.Cols), nil
		r.offset.update(s.R)
		return
	}

	theta, tracked := r.track(piece)
	if !tracked {
		theta = r.count(piece)
	}
	r.W = s.weights(theta)
	// With a dimension to spare, the covariance shows any wandering.
	asked := r.paced && piece.len() >= shortestPace/2 || r.fitted >= longPiece
	if asked && theta.Rows == theta.Cols && r.fitter.method.automatic() && !r.fitter.batch {
		r.wandered = r.fitter.wanders(s, theta, r.findings)
	}

	steps := min(int(r.needed())/s.x.Len()+1, s.stride, DefaultLookAhead/mostToFit)
	if s.stride > 1 && dense(steps, s.stride) {
		r.whitener.samples = fewestToStep // the steps meet the fit's frames again
		r.stepThrough(piece, s.stride, 0, steps)
	} else {
		r.stepThrough(piece, s.stride, 1, steps)
	}
	r.trend = trend{}
}

// takeSample reads and whitens a piece, and reports whether there is anything to fit.
func (r *run) takeSample(piece stretch) bool {
	s := &r.sample
	s.stride, s.ghosts, r.offset.mayJump = (piece.len()+mostToFit-1)/mostToFit, cmat.Matrix{}, true
	carriers := r.prepare(piece.thin(s.stride, 1, 0))
	if r.fitter.tracking && s.stride == 1 && piece.len() >= fewestToFit {
		s.ghosts = r.fitter.fader.ghosts(r.y, r.before.W)
		r.fitter.fader.still(r.y, s.ghosts)
	}
	r.whitener.Observe(r.y)
	if s.white = newWhite(r.whitener.Covariance()); s.rank() == 0 || piece.len() < fewestToFit {
		return false
	}

	// With no dimension to spare, the bound on the noise is no use; but its last measurement holds while some station
	// is heard unchanged, which shows that the gains are.
	const margin = 2.5
	noise := s.noiseBound()
	if r.before.noise == nil || r.before.unchanged(s.white).Rows == 0 {
		r.before.noise = nil
	}
	for i, power := range r.before.noise {
		noise[i] = min(noise[i], margin*power)
	}
	s.noise, s.quantization = s.ofNoise(noise), r.reader.quantization()
	s.mean, s.notched, s.carriers = s.V.MulVec(r.mean), r.reader.turn.notched, s.V.Sandwich(carriers)
	r.fitter.pair.mix(&s.x, s.V, r.y)
	return true
}

// count adds spectra to the sample, finds its stations afresh, and returns their rows.
func (r *run) count(piece stretch) cmat.Matrix {
	s := &r.sample
	snippets := piece.snippets(min(max(piece.len()/dsp.Bins&^15, 16), mostSpectra), dsp.Bins) // whole vectors of them
	read := func(c comb) dsp.Tile {
		r.condition(r.reader.read(&r.y, c), c)
		return r.y
	}
	s.phase = func(phase int) dsp.Tile { return read(piece.thin(s.stride, 1, phase)) }
	r.fitter.fader.still(read(snippets), s.ghosts)
	r.spectrogram.Transform(&s.spectrogram, r.fitter.pair.mix(&s.snippets, s.V, r.y))

	theta, findings, noise := r.fitter.fit(s, r.before)
	if r.findings, r.counted = findings, piece.to; noise != nil {
		r.before.noise = noise
	}
	return theta
}
