package symbol

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
)

// Reaches, in symbols on either side.
const (
	levelReach     = 96  // over which fading is levelled
	phaseReach     = 192 // over which the phase is found without decisions; divided by the order, which multiplies its drift
	gainReach      = 32  // over which gain and phase are fitted to the decisions
	equalizerReach = 3
)

const (
	taps          = 4*equalizerReach + 1 // half a symbol apart
	terms         = taps + 1             // the last follows a drift in timing
	leastEqualize = 12 * terms           // symbols: on fewer, the equalizer would flatter the EVM
)

// A receiver turns a matched filter's output into symbols. It works forwards and backwards over the whole snapshot,
// so it has no loops to pull in.
type receiver struct {
	halves  dsp.Tile     // the filter's output, twice a symbol
	raw     []complex128 // the same at the symbols' centres, levelled
	level   []float64    // the gain that levels each
	turn    []complex128 // takes the carrier's offset out of each
	plain   []complex128 // the symbols with that alone taken out
	gain    []complex128 // takes out the rest
	symbols []complex128
	decided []complex128
	sums    []complex128
	weights []float64
	system  dsp.Tile // the equalizer's terms, and the decisions
}

// sample strobes a matched filter's output, and levels it.
func (r *receiver) sample(x dsp.Tile, c clock) {
	n := c.symbols
	r.halves.Resize(1, 2*n)
	re, im := r.halves.IQ(0)
	c.strobe(re, x.Row(0), 2)
	c.strobe(im, x.Row(1), 2)

	raw, level, sums := sized(&r.raw, n), sized(&r.level, n), sized(&r.weights, n+1)
	sums[0] = 0
	for i := range raw {
		raw[i] = complex(float64(re[2*i]), float64(im[2*i]))
		sums[i+1] = sums[i] + norm(raw[i])
	}
	for i := range raw {
		from, to := max(0, i-levelReach), min(n, i+levelReach+1)
		level[i] = math.Sqrt(float64(to-from) / (sums[to] - sums[from] + 1e-6))
		raw[i] = scaled(raw[i], level[i])
	}
}

// receive recovers the symbols of a constellation whose carrier is at an offset, in cycles a symbol.
// It returns their EVM, and whether they are that constellation's.
func (r *receiver) receive(points constellation, offset float64) (evm float64, locked bool) {
	r.turnUpright(points, offset)
	r.follow(points)
	if evm = r.follow(points); evm > 1.2*points.worst {
		return evm, false
	}
	if len(r.symbols) >= leastEqualize && r.equalize() {
		evm = r.follow(points)
	}
	return evm, evm < points.worst && !repeats(r.decided)
}

// repeats reports whether symbols follow a short pattern. A carrier, bare or modulated by a tone, can sit on a
// constellation's points, but does not wander over them as data do.
func repeats(symbols []complex128) bool {
	stride := 1 + len(symbols)/200
	for lag := 1; lag <= min(maxHarmonic, len(symbols)/16); lag++ {
		var sum complex128
		var count float64
		for i := lag; i < len(symbols); i += stride {
			sum, count = sum+symbols[i]*cmplx.Conj(symbols[i-lag]), count+1
		}
		if cmplx.Abs(sum) > 0.6*count {
			return true
		}
	}
	return false
}

// turnUpright takes out the offset, and the phase that wanders about it, without deciding on any symbol.
func (r *receiver) turnUpright(points constellation, offset float64) {
	n := len(r.raw)
	symbols, sums := sized(&r.symbols, n), sized(&r.sums, n+1)
	turns, plain := sized(&r.turn, n), sized(&r.plain, n)
	turn, step := complex(1, 0), phasor(-offset)
	sums[0] = 0
	for i, s := range r.raw {
		turns[i], plain[i] = turn, scaled(s*turn, 1/r.level[i])
		sums[i+1] = sums[i] + points.strip(s*turn)
		turn *= step
	}

	reach := phaseReach / points.order
	const hold = 4    // symbols over which the phase hardly moves
	var phase float64 // cycles, unwrapped
	for i := range symbols {
		if i%hold == 0 {
			change := cmplx.Phase(sums[min(n, i+reach)]-sums[max(0, i-reach)])/(2*math.Pi) - phase
			phase += change - math.Round(change)
			turn = phasor(-phase / float64(points.order))
		}
		symbols[i] = r.raw[i] * turns[i] * turn
	}
}

// follow decides on each symbol, corrects its gain and phase by its neighbours' decisions, and returns the EVM.
// A symbol has no say in its own correction, which would flatter it.
func (r *receiver) follow(points constellation) float64 {
	n := len(r.symbols)
	decided, sums, weights := sized(&r.decided, n), sized(&r.sums, n+1), sized(&r.weights, n+1)
	gain := sized(&r.gain, n)
	sums[0], weights[0] = 0, 0
	for i, s := range r.symbols {
		decided[i] = points.nearest(s)
		sums[i+1], weights[i+1] = sums[i]+r.plain[i]*cmplx.Conj(decided[i]), weights[i]+norm(decided[i])
	}
	var wrong float64
	for i := range r.symbols {
		reach := min(gainReach, gainReach/4+min(i, n-1-i)) // a one-sided mean lags, so it is kept short
		from, to := max(0, i-reach), min(n, i+reach+1)
		seen := sums[to] - sums[i+1] + sums[i] - sums[from]
		gain[i] = scaled(cmplx.Conj(seen), (weights[to]-weights[i+1]+weights[i]-weights[from])/(norm(seen)+1e-6))
		r.symbols[i] = r.plain[i] * gain[i]
		decided[i] = points.nearest(r.symbols[i])
		wrong += norm(r.symbols[i] - decided[i])
	}
	return math.Sqrt(wrong / float64(n))
}

// equalize fits a filter to the decisions by least squares, and reports whether it could. That takes up what the
// matched filter had to guess: the pulse's shape, the band's centre, the timing and its drift, and any short echo.
// The symbols at either end, which lack neighbours, are dropped.
func (r *receiver) equalize() bool {
	n := len(r.symbols) - 2*equalizerReach

	// Channel t of the system is tap t, turned by each symbol's gain; the last is the decisions.
	r.system.Resize(terms+2, n)
	wantRe, wantIm := r.system.IQ(terms)
	gainRe, gainIm := r.system.IQ(terms + 1)
	for i := range n {
		k := i + equalizerReach
		g, d := r.turn[k]*r.gain[k], r.decided[k]
		gainRe[i], gainIm[i], wantRe[i], wantIm[i] = float32(real(g)), float32(imag(g)), float32(real(d)), float32(imag(d))
	}
	for row := range 2 * taps {
		from, to := r.halves.Row(row % 2)[row/2:], r.system.Row(row)
		for i := range to {
			to[i] = from[2*i]
		}
	}
	for tap := range taps {
		re, im := r.system.IQ(tap)
		vec.Rotate(re, im, gainRe, gainIm)
	}
	for part := range 2 {
		at := func(halves int) []float32 { return r.system.Row(2*(taps/2+halves) + part) }
		drift, late, early, later, earlier := r.system.Row(2*taps+part), at(1), at(-1), at(2), at(-2)
		for i := range drift { // the slope, times the time from the middle
			drift[i] = (late[i] - early[i] - (later[i]-earlier[i])/6) * (float32(i)/float32(n) - 0.5)
		}
	}

	filter := leastSquares(r.system.Select(0, terms+1))
	if filter == nil {
		return false
	}
	out := r.system.Select(terms, terms+1)
	vec.Mul(out.Matrix, vec.Dense(filter, 2, 2*terms), r.system.Select(0, terms).Matrix, nil)
	r.symbols, r.plain = r.symbols[:n], r.plain[:n]
	for i := range n {
		r.symbols[i] = complex(float64(wantRe[i]), float64(wantIm[i]))
		r.plain[i] = r.symbols[i] * scaled(cmplx.Conj(r.gain[i+equalizerReach]), 1/(norm(r.gain[i+equalizerReach])+tiny))
	}
	return true
}

// leastSquares returns the complex weights that best make the last channel from the others, as the two rows of a
// real matrix. It returns nil if there are none.
func leastSquares(system dsp.Tile) []float32 {
	rows, size := system.Rows, system.Rows-2
	gram := make([]float64, rows*rows)
	vec.Gram(gram, system.Matrix)
	product := func(j, k int) (re, im float64) { // Σ xⱼ*·xₖ, for the channels that start at rows j and k
		return gram[j*rows+k] + gram[(j+1)*rows+k+1], gram[j*rows+k+1] - gram[(j+1)*rows+k]
	}
	normal, want := mat.NewSymDense(size, nil), mat.NewVecDense(size, nil)
	for j := 0; j < size; j += 2 {
		for k := j; k < size; k += 2 {
			re, im := product(j, k)
			if k == j { // taps half a symbol apart are nearly dependent
				re += 1e-5 * float64(system.Len())
			}
			normal.SetSym(j, k, re)
			normal.SetSym(j+1, k+1, re)
			normal.SetSym(j, k+1, -im)
			normal.SetSym(j+1, k, im)
		}
		re, im := product(j, size)
		want.SetVec(j, re)
		want.SetVec(j+1, im)
	}
	var factors mat.Cholesky
	if !factors.Factorize(normal) || factors.SolveVecTo(want, want) != nil {
		return nil
	}
	filter := make([]float32, 2*size)
	for j := 0; j < size; j += 2 {
		re, im := float32(want.AtVec(j)), float32(want.AtVec(j+1))
		filter[j], filter[j+1], filter[size+j], filter[size+j+1] = re, -im, im, re
	}
	return filter
}

// recovered returns a copy of the symbols.
func (r *receiver) recovered() []complex64 {
	symbols := make([]complex64, len(r.symbols))
	for i, s := range r.symbols {
		symbols[i] = complex64(s)
	}
	return symbols
}
