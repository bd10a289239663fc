package ica

import (
	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	runMemory    = 1 << 20 // samples learned from, after which a run begins to forget
	fewestToStep = 1 << 10 // samples under one step of a run
	sparsest     = 256     // a run learns from at least one frame in this many
)

// run is all that is kept of a stretch over which the channel has stood still. It begins with a full fit, and goes on
// by single Newton steps, each averaged into the past.
type run struct {
	backlog *backlog
	offset  *offset

	span     stretch // learned from
	fitted   int     // frames of it that the stations were counted on
	whitener Whitener
	W        cmat.Matrix // a row for each station
	findings []finding

	fitter      fitter
	sample      sample
	y           dsp.Tile
	mean        []complex128 // that y had
	spectrogram dsp.Spectrogram
}

// begin forgets the past, but for a starting point, and fits a piece.
func (r *run) begin(piece stretch) {
	stride, s := (piece.len()+mostToFit-1)/mostToFit, &r.sample
	r.span, r.fitted, r.whitener = piece, piece.len(), Whitener{Memory: runMemory}
	s.white, s.stride = r.observe(piece.thin(stride, 0)), stride
	if s.rank() == 0 || piece.len() < fewestToFit {
		r.W, r.findings = cmat.New(0, s.R.Cols), nil
		r.offset.update(s.R)
		return
	}
	s.mean = s.V.MulVec(r.mean)
	s.noise = s.ofNoise(s.noiseBound())
	mix(&s.x, s.V, r.y)
	centre(r.backlog.gather(&r.y, piece.snippets(mostSpectra, dsp.Bins)))
	r.spectrogram.Transform(&s.spectrogram, mix(&s.snippets, s.V, r.y))

	theta, findings := r.fitter.fit(s, r.W)
	r.W, r.findings = s.weights(theta), findings
	r.stepThrough(piece, stride, 1, stride)
}

// extend learns from the frames up to end, if enough have come, and reports whether it did. The more it has learned
// from, the fewer it takes.
func (r *run) extend(end int64) bool {
	const plenty = 1 << 17
	piece := stretch{r.span.to, end}
	one := min(1+int(square(r.whitener.samples/plenty)), sparsest)
	piece.from = max(piece.from, r.backlog.blocks[0].from)
	wanted := int(end-r.span.to) / one
	if wanted < fewestToStep {
		return false
	}
	r.span.to = end
	steps := (wanted + mostToFit - 1) / mostToFit
	r.stepThrough(piece, max(piece.len()*steps/wanted, 1), 0, steps)
	return true
}

// stepThrough takes a step on each of the given phases of a piece, thinned by stride.
func (r *run) stepThrough(piece stretch, stride, firstPhase, endPhase int) {
	for phase := firstPhase; phase < endPhase; phase++ {
		space := r.observe(piece.thin(stride, phase))
		share := float64(r.y.Len()) / r.whitener.samples
		shaped := indices(r.W.Rows, func(k int) bool { return r.findings[k].information > gaussianInformation })
		if len(shaped) == 0 {
			continue
		}
		theta := space.rows(r.W.Pick(shaped))
		steps, information := newton(theta, mix(&r.sample.x, space.V, r.y), &r.fitter.z)
		for i, k := range shaped {
			known := &r.findings[k].information
			*known += share * (information[i] - *known)
			cmat.AddScaled(theta.Row(i), complex(share*information[i] / *known, 0), steps.Row(i))
		}
		r.W.Put(shaped, space.weights(theta))
	}
	r.offset.update(r.whitener.Covariance())
}

// observe gathers frames into r.y, mean-free, and returns the covariance that they bring the run to.
func (r *run) observe(c comb) white {
	y := r.backlog.gather(&r.y, c)
	r.offset.note(y)
	r.mean = centre(y)
	r.whitener.Observe(y)
	return newWhite(r.whitener.Covariance())
}

// weights returns the stations' weights, for outputs of unit power, and the covariance that they hold under.
func (r *run) weights() (cmat.Matrix, white) {
	space := newWhite(r.whitener.Covariance())
	information := make([]float64, len(r.findings))
	for k, f := range r.findings {
		information[k] = f.information
	}
	theta := blend(space.rows(r.W), information, func(i, j int) float64 {
		return min(r.whitener.samples, float64(r.span.len())/r.findings[i].spectrum.overlap(r.findings[j].spectrum))
	})
	return space.weights(theta), space
}
