package ica

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Two real-valued stations on one carrier, such as BPSK or AM, defeat ICA unless the receiver is tuned exactly to it.
// Their noncircularity turns and averages away, so that b₁ ± j·b₂ passes for two QPSK stations; and two AM carriers a
// few hertz apart are not independent at all. Learning from the frames turned back by that carrier, and with the
// carriers notched out, mends both. The same is done to every antenna, so the mixture and its weights stay as they are.

const (
	notchLength     = 16 * grain // frames over which carriers count as constant
	leastCarrier    = 0.2        // share of some direction's power
	twinShare       = 0.5        // squared noncircularity from which a station counts as real-valued
	fewestUnderMean = 32         // samples
)

// turn is what is done to the frames that are learned from.
type turn struct {
	on        bool
	frequency float64 // cycles a frame
	notched   bool
}

// tune turns the frames y that c picked, and returns the covariance of what the notch took out of them.
func (r *reader) tune(t turn, y dsp.Tile, c comb) cmat.Matrix {
	r.phasor.Resize(1, y.Len())
	cos, sin := r.phasor.IQ(0)
	for k := range c.teeth {
		start := float64(c.tooth(k) - c.from)
		for i := range c.width {
			cycles := t.frequency * (start + float64(i))
			cos[k*c.width+i] = float32(-2 * math.Pi * (cycles - math.Floor(cycles)))
		}
	}
	vec.Sincos(sin, cos, cos)
	for k := range y.Channels() {
		re, im := y.IQ(k)
		vec.Rotate(re, im, cos, sin)
	}
	if !t.notched {
		return cmat.New(y.Channels(), y.Channels())
	}
	means := localMeans(y, max(notchLength*c.width/c.pitch, fewestUnderMean), centre).T()
	return means.MulH(means).Times(1 / float64(means.Cols))
}

// localMeans returns what measure makes of each stretch of about the given number of samples, a row each.
func localMeans(y dsp.Tile, size int, measure func(dsp.Tile) []complex128) cmat.Matrix {
	means := cmat.New(max(y.Len()/size, 1), y.Channels())
	for k := range means.Rows {
		copy(means.Row(k), measure(y.Slice(k*y.Len()/means.Rows, (k+1)*y.Len()/means.Rows)))
	}
	return means
}

// findCarrier sets the turn for a span. A real-valued station makes a line at twice its carrier in the spectrum of the
// products xᵢ·xⱼ, and two make the pseudo-covariance E[x·xᵀ] there of rank two.
func (r *reader) findCarrier(span stretch) {
	r.turn.on, r.turn.notched = false, false
	if span.len() < notchLength {
		return
	}
	c := span.middle(notchLength).whole()
	y, V := r.readWhite(c)
	if V.Rows < 2 {
		return
	}
	lines, carried := r.squareLines(mix(&r.x, V, y)), hasLine(r.x)
	for _, line := range lines {
		r.tune(turn{frequency: line / 2}, mix(&r.x, V, y), c)
		miss, P := r.spin(r.x, 2)
		if twinned(P, notchLength, twinShare) {
			r.lockCarrier(span, line/2+miss/notchLength)
			break
		}
	}
	if carried {
		r.avoidMirror(span)
	}
}

// readWhite returns the frames that c picks, and their whitening.
func (r *reader) readWhite(c comb) (y dsp.Tile, V cmat.Matrix) {
	y = r.read(&r.y, c)
	return y, whitening(covariance(y))
}

// spin measures how fast the pseudo-covariance of x turns, from those of the given number of equal slots. It returns
// the cycles of carrier that this stands for over all of x, and the pseudo-covariance with the turning taken out.
func (r *reader) spin(x dsp.Tile, slots int) (cycles float64, P cmat.Matrix) {
	each, perSlot := make([]cmat.Matrix, slots), 0.0
	for k := range each {
		each[k] = r.pseudoCovariance(x.Slice(k*x.Len()/slots, (k+1)*x.Len()/slots))
	}
	for lag := 1; lag <= slots/2; lag *= 4 { // each finer than the last, and unambiguous thanks to it
		var sum complex128
		for k := lag; k < slots; k++ {
			sum += cmat.Dot(each[k].Data, each[k-lag].Data)
		}
		perSlot += cmplx.Phase(sum*cmplx.Rect(1, -perSlot*float64(lag))) / float64(lag)
	}
	P = cmat.New(x.Channels(), x.Channels())
	for k, slot := range each {
		cmat.AddScaled(P.Data, cmplx.Rect(1/float64(slots), -perSlot*float64(k)), slot.Data)
	}
	return perSlot * float64(slots) / (4 * math.Pi), P
}

// squareLines returns the frequencies of the few strongest lines in the products of white channels.
func (r *reader) squareLines(x dsp.Tile) (lines []float64) {
	const most, standsOut = 3, 8
	// Each channel times one blend of all holds every product.
	blend := mix(&r.u, askew(x.Channels()).Slice(0, 1), x)
	fft, power, product := dsp.NewFFT(x.Len()), make([]float32, x.Len()), dsp.Tile{}
	product.Resize(1, x.Len())
	for k := range x.Channels() {
		copy(product.Row(0), x.Row(2*k))
		copy(product.Row(1), x.Row(2*k+1))
		vec.Rotate(product.Row(0), product.Row(1), blend.Row(0), blend.Row(1))
		fft.AddPowers(power, product)
	}
	level := float32(vec.Sum(power) / float64(len(power)))
	for len(lines) < most && slices.Max(power) > standsOut*level {
		peak := slices.Index(power, slices.Max(power))
		lines = append(lines, math.Remainder(float64(peak)/float64(len(power)), 1))
		for bin := peak - 2; bin <= peak+2; bin++ {
			power[(bin+len(power))%len(power)] = 0
		}
	}
	return lines
}

// pseudoCovariance returns E[x·xᵀ].
func (r *reader) pseudoCovariance(x dsp.Tile) cmat.Matrix {
	r.u.Resize(x.Channels(), x.Len())
	for i := range x.Rows {
		vec.Affine(r.u.Row(i), x.Row(i), float32(1-2*(i%2)), 0)
	}
	return correlation(x, r.u)
}

// twinned reports whether the pseudo-covariance of n white samples shows two stations whose squared
// noncircularity passes least.
func twinned(P cmat.Matrix, n int, least float64) bool {
	return cmat.CountEigenvaluesOver(P.MulH(P), max(least, 30*float64(P.Rows)/float64(n))) > 1
}

// lockCarrier refines a carrier until it holds over the whole span, and turns by it if that is needed.
func (r *reader) lockCarrier(span stretch, coarse float64) {
	const samples = 4096
	c := span.thin(min(max(span.len()/samples, 1), notchLength/fewestUnderMean), 1, 0)
	y, V := r.readWhite(c)
	if V.Rows < 2 {
		return
	}
	r.tune(turn{frequency: coarse}, mix(&r.x, V, y), c)
	miss, P := r.spin(r.x, 2*span.len()/notchLength)
	frequency := coarse + miss/float64(c.teeth*c.pitch)

	// The line does not tell the carrier from its image half the band away; a carrier's own power does. A few slow pulses
	// may have passed for twins, so the notch needs either two carriers, or twins over the whole span.
	for _, image := range []float64{0, 0.5} {
		trial := turn{on: true, frequency: frequency + image, notched: true}
		carriers := cmat.CountEigenvaluesOver(r.tune(trial, mix(&r.x, V, y), c), leastCarrier)
		if carriers > 1 || carriers == 1 && twinned(P, y.Len(), twinShare/4) {
			r.turn = trial
			return
		}
	}
	atRest := math.Abs(frequency)*float64(span.len()) < 0.05
	r.turn.on, r.turn.frequency = !atRest && twinned(P, y.Len(), twinShare), frequency
}
