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
	reader *reader
	offset offset

	span     stretch // learned from
	fitted   int     // frames of it that the stations were counted on
	counted  int64   // the frame up to which stations were last counted, in this run or an earlier one
	whitener Whitener
	W        cmat.Matrix // a row for each station
	findings []finding
	trend    trend
	paced    bool // the learner is cutting pieces short for as long as the weights wander
	wandered bool // the weights did, within the piece that was fitted
	swings   bool // its stations' powers have, with the channel unchanged
	before   precedent

	fitter      fitter
	sample      sample
	y           dsp.Tile
	mean        []complex128 // taken out of y
	spectrogram dsp.Spectrogram
}

// needed returns the number of samples that bring the most demanding station's error of estimation to 0.3% of its
// noise, for each dimension.
func (r *run) needed() float64 {
	const tolerated, leastError = 0.003, 0.5
	most := float64(mostToFit)
	for _, f := range r.findings {
		most = max(most, max(f.variance(), leastError)*(1/f.noise-1)/tolerated)
	}
	return min(most, runMemory/4)
}

// extend learns from the frames from oldest up to end, if a step is due, and reports whether it did. Once it has the
// samples that it needs it takes ever fewer, but it steps every sixth of its age, to see a slow drift in time.
func (r *run) extend(oldest, end int64) bool {
	// It takes one frame in (samples/needed)¹², and the ratio grows as it does.
	waited, needed := int(end-r.span.to), r.needed()
	had := r.whitener.samples / needed
	due := needed * (math.Pow(math.Pow(had, 13)+13*float64(waited)/needed, 1.0/13) - had)
	one := int(min(max(float64(waited)/(due+1), 1), sparsest))
	if r.reader.turn.on {
		one = min(one, notchLength/fewestUnderMean)
	}
	if waited < fewestToStep || waited/one < fewestToStep && waited < r.span.len()/6 {
		return false
	}
	piece, wanted := stretch{max(r.span.to, oldest), end}, max(waited/one, fewestToStep)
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
		r.prepare(piece.thin(stride, width, phase))
		before := r.whitener
		share, space := r.whitener.Observe(r.y), newWhite(r.whitener.Covariance())
		if swamped(space, before.Covariance(), share) {
			r.whitener = before
			continue
		}
		if r.fitter.method.automatic() {
			r.stepFreely(r.y, space, share, float64(piece.len())/float64(endPhase))
		} else if r.W.Rows > 0 && r.W.Rows <= space.rank() {
			r.stepByMethod(mix(&r.sample.x, space.V, r.y), space, share)
		}
	}
	r.offset.update(r.whitener.Covariance())
}

// swamped reports whether new samples, which have the given share in a covariance, are far louder in some direction
// than those before. They are then damaged, or of a change that the watch will see.
func swamped(now white, before cmat.Matrix, share float64) bool {
	old := now.V.Sandwich(before)
	for i := range old.Rows {
		if real(old.At(i, i))*(1+8*share) < 1 {
			return true
		}
	}
	return false
}

// stepFreely moves the rows that have a score by their share of one Newton step on the samples y, which stand
// for the given number of frames.
func (r *run) stepFreely(y dsp.Tile, space white, share, frames float64) {
	shaped := indices(r.W.Rows, func(k int) bool { return r.findings[k].shaped() })
	theta := space.rows(r.W.Pick(shaped))
	steps, information := r.fitter.newtonUnder(space.V, theta, y)
	variances := make([]float64, len(shaped))
	for i, k := range shaped {
		own := r.findings[k].spectrum
		variances[i] = 1 / information[i] / min(float64(y.Len()), frames/own.overlap(own))
		known := &r.findings[k].information
		*known += share * (information[i] - *known)
		cmat.AddScaled(theta.Row(i), complex(share*information[i] / *known, 0), steps.Row(i))
	}
	r.W.Put(shaped, space.weights(theta))
	r.trend.add(steps, variances, space)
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

// prepare reads frames into r.y, ready to learn from, and returns the covariance of the carriers that it took out.
func (r *run) prepare(c comb) cmat.Matrix {
	y := r.reader.read(&r.y, c)
	r.offset.note(y)
	if c.teeth*c.pitch > mostToFit {
		r.mean = mean(y)
	} else { // over so few frames the stations have a mean of their own by chance, and losing it would blur them
		r.offset.update(covariance(y.Slice(0, min(y.Len(), grain*y.Channels())))) // it needs only a rough one
		r.mean = r.offset.sure()
	}
	return r.condition(y, c)
}

// condition takes the mean out of frames, and turns them if need be. It returns the covariance of the carriers that it
// took out.
func (r *run) condition(y dsp.Tile, c comb) cmat.Matrix {
	subtract(y, r.mean)
	if !r.reader.turn.on {
		return cmat.New(y.Channels(), y.Channels())
	}
	return r.reader.tune(r.reader.turn, y, c)
}

// independent returns the number of independent samples behind the correlation of stations i and j.
func (r *run) independent(i, j int) float64 {
	return min(r.whitener.samples, float64(r.span.len())/r.findings[i].spectrum.overlap(r.findings[j].spectrum))
}

// weights returns the stations' weights, for outputs of unit power, and the covariance that they hold under.
func (r *run) weights() (cmat.Matrix, white) {
	space := newWhite(r.whitener.Covariance())
	W := r.W
	if r.fitter.method.automatic() {
		information := make([]float64, len(r.findings))
		for k, f := range r.findings {
			information[k] = f.information
		}
		W = space.weights(r.shunNoise(blend(space.rows(W), information, r.independent), space))
	}
	r.before = precedent{r.W, space.steering(W), r.findings, r.whitener.samples, r.before.noise}
	return W, space
}

// settled reports whether the run's stations were counted on so many frames that more would show no others.
func (r *run) settled() bool { return r.fitted >= settled }
