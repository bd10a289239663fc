package ica

import (
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	runMemory    = 1 << 20 // samples learned from, after which a run begins to forget
	fewestToStep = 1 << 11 // samples under one step of a run
	sparsest     = 512     // a run learns from at least one frame in this many
)

// run is all that is kept of a stretch over which the channel has stood still. It begins with a full fit, and goes on
// by single Newton steps, each averaged into the past.
type run struct {
	frames frames
	offset *offset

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
	s.white, s.stride = r.observe(piece.thin(stride, 1, 0)), stride
	if s.rank() == 0 || piece.len() < fewestToFit {
		r.W, r.findings = cmat.New(0, s.R.Cols), nil
		r.offset.update(s.R)
		return
	}
	s.mean = s.V.MulVec(r.mean)
	s.noise = s.ofNoise(s.noiseBound())
	mix(&s.x, s.V, r.y)
	centre(r.frames.gather(&r.y, piece.snippets(mostSpectra, dsp.Bins)))
	r.spectrogram.Transform(&s.spectrogram, mix(&s.snippets, s.V, r.y))

	theta, findings := r.fitter.fit(s, r.W)
	r.W, r.findings = s.weights(theta), findings
	steps := min(int(r.needed())/s.x.Len()+1, stride, DefaultLookAhead/mostToFit)
	if stride > 1 && dense(steps, stride) {
		r.whitener.samples = fewestToStep // the steps meet the fit's frames again
		r.stepThrough(piece, stride, 0, steps)
	} else {
		r.stepThrough(piece, stride, 1, steps)
	}
}

// needed returns the number of samples that bring the most demanding station's error of estimation to 0.3% of its
// noise, for each dimension.
func (r *run) needed() float64 {
	const tolerated, leastError = 0.003, 0.5
	most := float64(mostToFit)
	for _, f := range r.findings {
		variance := 1.0 // of a correlation, which is all that a Gaussian station has to go by
		if f.information > gaussianInformation {
			variance = max(1/f.information, leastError)
		}
		most = max(most, variance*f.snr/tolerated)
	}
	return min(most, runMemory/4)
}

// extend learns from the frames from oldest up to end, if enough have come, and reports whether it did. Once it has the
// samples that it needs, it takes ever fewer.
func (r *run) extend(oldest, end int64) bool {
	one := int(min(1+math.Pow(r.whitener.samples/r.needed(), 12), sparsest))
	wanted := int(end-r.span.to) / one
	if wanted < fewestToStep {
		return false
	}
	piece := stretch{max(r.span.to, oldest), end}
	r.span.to = end
	steps := (wanted + mostToFit - 1) / mostToFit
	r.stepThrough(piece, max(piece.len()*steps/wanted, 1), 0, steps)
	return true
}

// dense reports whether so many phases of a stride are taken that runs of frames, which are far cheaper to fetch, tell
// about as much as single ones.
func dense(phases, stride int) bool { return 4*phases >= stride }

// stepThrough takes a step on each of the given phases of a piece, thinned by stride.
func (r *run) stepThrough(piece stretch, stride, firstPhase, endPhase int) {
	width := 1
	if firstPhase == 0 && dense(endPhase, stride) {
		width = 256
	}
	for phase := firstPhase; phase < endPhase; phase++ {
		space := r.observe(piece.thin(stride, width, phase))
		x, share := mix(&r.sample.x, space.V, r.y), float64(r.y.Len())/r.whitener.samples
		if r.fitter.method.automatic() {
			r.stepFreely(x, space, share)
		} else if r.W.Rows > 0 && r.W.Rows <= space.rank() {
			r.stepByMethod(x, space, share)
		}
	}
	r.offset.update(r.whitener.Covariance())
}

// stepFreely moves the rows that have a score by their share of one Newton step on the white samples x.
func (r *run) stepFreely(x dsp.Tile, space white, share float64) {
	shaped := indices(r.W.Rows, func(k int) bool { return r.findings[k].information > gaussianInformation })
	theta := space.rows(r.W.Pick(shaped))
	steps, information := newton(theta, x, &r.fitter.z)
	for i, k := range shaped {
		known := &r.findings[k].information
		*known += share * (information[i] - *known)
		cmat.AddScaled(theta.Row(i), complex(share*information[i] / *known, 0), steps.Row(i))
	}
	r.W.Put(shaped, space.weights(theta))
}

// stepByMethod moves the rows by their share of the way to where a named method takes them on the white samples x.
func (r *run) stepByMethod(x dsp.Tile, space white, share float64) {
	orthogonalize := r.fitter.method.Orthogonalization.Apply
	theta := orthogonalize(space.rows(r.W))
	reached := r.fitter.climb(x, r.fitter.method, theta).Theta
	for k := range theta.Rows {
		// It may have turned the row's phase. A row that it took elsewhere counts for little.
		c := cmat.Dot(theta.Row(k), reached.Row(k))
		cmat.Scale(theta.Row(k), complex(1-share*cmat.Power(c), 0))
		cmat.AddScaled(theta.Row(k), complex(share, 0)*c, reached.Row(k))
	}
	r.W = space.weights(orthogonalize(theta))
}

// observe gathers frames into r.y, mean-free, and returns the covariance that they bring the run to.
func (r *run) observe(c comb) white {
	y := r.frames.gather(&r.y, c)
	r.offset.note(y)
	r.mean = centre(y)
	r.whitener.Observe(y)
	return newWhite(r.whitener.Covariance())
}

// weights returns the stations' weights, for outputs of unit power, and the covariance that they hold under.
func (r *run) weights() (cmat.Matrix, white) {
	space := newWhite(r.whitener.Covariance())
	if !r.fitter.method.automatic() {
		return r.W, space
	}
	information := make([]float64, len(r.findings))
	for k, f := range r.findings {
		information[k] = f.information
	}
	theta := blend(space.rows(r.W), information, func(i, j int) float64 {
		return min(r.whitener.samples, float64(r.span.len())/r.findings[i].spectrum.overlap(r.findings[j].spectrum))
	})
	return space.weights(theta), space
}
